// The mystery's pictures. The bridge passes on only an attachment's `asset`, and the game draws it.

import { svg } from "../dom.js";

const shape = (d, fill, more = {}) => svg("path", { d, fill, ...more });
const stroke = (d, colour, width) => shape(d, "none", { stroke: colour, "stroke-width": width, "stroke-linecap": "round" });
const oval = (cx, cy, rx, ry, fill, turn = 0) => svg("ellipse", { cx, cy, rx, ry, fill, transform: `rotate(${turn} ${cx} ${cy})` });

/** Pip in its pot, standing on the origin. */
export const tree = () => [
  stroke("M0-18v-32M0-32l-13-10M0-38l13-9", "#8a6a3c", 3),
  [[-19, -47, 35], [19, -52, -35], [-7, -58, 65], [7, -61, -60], [12, -32, -15]].map(([x, y, turn]) => oval(x, y, 10, 5, "#5fd08a", turn)),
  oval(-14, -33, 4.5, 6, "#ffe14d", 15),
  shape("M-15-20h30l-4 20h-22z", "#c9744a"),
];

const PHOTOS = {
  bench: () => [
    shape("M0 0h280v120H0z", "#1b2a44"), shape("M0 82h280v38H0z", "#101a2d"),
    shape("M30 52h150v8H30zM38 60h6v30h-6zM166 60h6v30h-6z", "#5d7499"),
    stroke("M105 0v16a5 5 0 1 1-5 5", "#a9bad6", 2), oval(105, 53, 17, 2.5, "#2c2118"),
    shape("M146 40h16l-2 12h-12z", "#c9744a"), oval(150, 35, 6, 3, "#5fd08a", 50), oval(158, 34, 6, 3, "#5fd08a", -50),
    [[258, 113], [236, 102], [212, 108], [190, 97], [164, 102]].map(([x, y]) => [oval(x, y, 7, 3, "#f1ead8", 10), oval(x + 11, y + 2, 3, 2.5, "#f1ead8")]),
  ],
  letter: () => [
    shape("M0 0h280v120H0z", "#1b2a44"),
    svg("g", { transform: "rotate(-5 140 60)" },
      shape("M82 10h116v120H82z", "#ece6d6"), oval(101, 27, 7, 7, "#33507e"), stroke("M116 27h46", "#33507e", 4),
      stroke("M95 48h90M95 59h78M95 81h90M95 92h84M95 103h40", "#8b93a3", 2.5), stroke("M95 70h62", "#b5443c", 2.5),
      [[166, 72, 10], [124, 90, 7], [178, 99, 5]].map(([x, y, size]) => oval(x, y, size, size * 0.85, "#8fa6c99c"))),
  ],
  dawn: () => [
    shape("M0 0h280v120H0z", "#0a1226"), [70, 42, 24].map((size) => oval(170, 76, size * 1.6, size, "#ffb25726")), oval(170, 74, 12, 12, "#fff3d0"),
    shape("M0 104Q140 52 280 92v28H0z", "#12345c"), stroke("M0 104Q140 52 280 92", "#7cc8ea", 2),
  ],
  keeper: () => [
    shape("M0 0h280v120H0z", "#3a4c6e"), shape("M122 10h36l52 90H70z", "#ffe3a833"), shape("M118 2h44v8h-44z", "#fff3d0"),
    shape("M40 100h200v8H40zM52 108h6v12h-6zM222 108h6v12h-6z", "#8ea4c8"), svg("g", { transform: "translate(140 100) scale(1.15)" }, tree()),
  ],
  pip: () => [
    shape("M0 0h280v120H0z", "#1d1433"), shape("M122 14h36l56 96H66z", "#d98cff38"), shape("M0 108h280v12H0z", "#34264f"),
    shape("M118 6h44v8h-44z", "#f0ccff"), svg("g", { transform: "translate(140 109) scale(1.25)" }, tree()),
  ],
};

export const photo = (asset) =>
  Object.hasOwn(PHOTOS, asset) ? svg("svg", { viewBox: "0 0 280 120", "aria-hidden": "true" }, PHOTOS[asset]()) : null;
