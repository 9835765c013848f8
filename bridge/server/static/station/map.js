// The station from above. It is drawn once; `show` only sets attributes, and the style sheet moves things.

import { svg } from "../dom.js";
import { tree } from "./photos.js";
import { s } from "./story.js";

/** Labels are never drawn smaller than this share of their size in the style sheet. */
const SMALLEST_LABEL_SCALE = 0.88;

const rect = (kind, x, y, width, height, rx = 0) => svg("rect", { class: kind, x, y, width, height, rx });
const circle = (kind, cx, cy, r) => svg("circle", { class: kind, cx, cy, r });
const path = (kind, d) => svg("path", { class: kind, d });
const group = (attributes, ...children) => svg("g", attributes, children);
/** Words centred on a point. The style sheet enlarges them about that point when the map is drawn small. */
const label = (x, y, ...children) => group({ transform: `translate(${x} ${y})` }, group({ class: "label" }, children));
const text = (kind, words) => svg("text", { class: kind, y: 4.5 }, words);
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

const paints = () => svg("defs", {},
  svg("radialGradient", { id: "lamp", r: 0.75 },
    svg("stop", { offset: 0, "stop-color": "#ffe3a8", "stop-opacity": 0.62 }),
    svg("stop", { offset: 1, "stop-color": "#ffb257", "stop-opacity": 0.16 })),
  svg("radialGradient", { id: "spill" },
    svg("stop", { offset: 0.3, "stop-color": "#ffb257", "stop-opacity": 0.4 }),
    svg("stop", { offset: 1, "stop-color": "#ffb257", "stop-opacity": 0 })),
  svg("linearGradient", { id: "cells", x2: 1, y2: 1 },
    svg("stop", { offset: 0, "stop-color": "#24508f" }), svg("stop", { offset: 1, "stop-color": "#101f45" })),
  svg("pattern", { id: "tiles", width: 20, height: 20, patternUnits: "userSpaceOnUse" },
    rect("tile-floor", 0, 0, 20, 20), path("tile-seam", "M0 20V0h20")));

const wing = (x, y) => [
  rect("solar", x, y, 48, 150, 3),
  path("solar-seam", `M${x + 24} ${y}v150${times(5, (row) => `M${x} ${y + 25 * (row + 1)}h48`).join("")}`),
];

function room(name, x, y, width, height, labelY, furniture) {
  return group({ class: "room", "data-room": name },
    rect("halo", x - width * 0.4, y - height * 0.45, width * 1.8, height * 1.9),
    rect("hull", x - 7, y - 7, width + 14, height + 14, 26),
    rect("floor", x, y, width, height, 20),
    rect("glow", x, y, width, height, 20),
    group({ class: "furniture" }, furniture),
    label(x + width / 2, labelY, text("room-name", s(name))));
}

const lab = () => room("lab", 190, 22, 220, 120, 118, [
  rect("desk", 206, 34, 132, 26, 5), times(3, (n) => rect("monitor", 215 + n * 41, 41, 32, 11, 2)),
  circle("seat", 240, 75, 8), circle("seat", 304, 75, 8),
  times(3, (n) => [circle("desk", 382, 48 + n * 33, 13), circle("plant", 382, 48 + n * 33, 7)]),
  rect("desk", 202, 90, 22, 38, 5),
]);

const galley = () => room("galley", 190, 378, 220, 120, 402, [
  circle("desk", 252, 452, 20), [[-30, 0], [30, 0], [0, -29], [0, 29]].map(([x, y]) => circle("seat", 252 + x, 452 + y, 7)),
  circle("dish", 245, 448, 4), circle("dish", 260, 457, 4),
  path("desk", "M372 402h26v84h-84v-26h58z"), circle("hob", 332, 473, 6), circle("hob", 352, 473, 6), rect("monitor", 379, 414, 12, 22, 2),
]);

const dock = () => room("dock", 452, 170, 180, 180, 196, [
  circle("pad", 542, 268, 50), path("stripes", "M622 226v68"), rect("desk", 466, 312, 22, 24, 4), rect("monitor", 471, 318, 12, 12, 2),
]);

const crate = (x, y, size) => group({ class: "crate" },
  rect("crate-box", x, y, size, size, 3), path("crate-strap", `M${x + 5} ${y + 5}l${size - 10} ${size - 10}m0 ${10 - size}l${10 - size} ${size - 10}`));

function door(id, x, y, turn, tagX, tagY) {
  return group({ class: "door", "data-door": id },
    group({ transform: `translate(${x} ${y}) rotate(${turn})` },
      rect("way", -20, -26, 40, 52), rect("leaf first", -20, -4, 20, 8), rect("leaf second", 0, -4, 20, 8),
      rect("jamb", -30, -9, 10, 18, 3), rect("jamb", 20, -9, 10, 18, 3)),
    label(tagX, tagY, circle("tag", 0, 0, 10), text("tag-number", id)),
    group({ class: "padlock", transform: `translate(${tagX} ${y + 46})` }, path("shackle", "M-4-2v-3a4 4 0 0 1 8 0v3"), rect("lock", -6.5, -2, 13, 10, 2)));
}

export function createMap() {
  const probeName = text("probe-name", "");
  const element = svg("svg", { class: "map", viewBox: "20 0 700 520", role: "img" },
    paints(),
    path("truss", "M40 253h196M40 267h196"), path("brace", `M40 253${"l14 14l14-14".repeat(7)}`), path("truss", "M68 240v40M128 240v40"),
    wing(44, 90), wing(104, 90), wing(44, 280), wing(104, 280), circle("beacon", 34, 260, 4),
    rect("hull", 273, 140, 54, 240), rect("hull", 300, 233, 160, 54), rect("hull airlock", 630, 222, 28, 76, 6),
    circle("hull", 300, 260, 71), lab(), galley(), dock(),
    rect("floor", 280, 141, 40, 238), rect("floor", 300, 240, 153, 40), circle("floor", 300, 260, 64),
    circle("ring", 300, 260, 46), circle("ping", 300, 260, 9), circle("player", 300, 260, 7), label(300, 288, text("player-name", s("you"))),
    door(1, 300, 170, 0, 350, 170), door(2, 300, 350, 0, 350, 350), door(3, 408, 260, 90, 408, 212),
    group({ class: "cargo" }, crate(510, 240, 32), crate(547, 248, 26), crate(526, 277, 24)),
    group({ class: "pip", transform: "translate(348 134)" }, circle("grow-lamp", 0, -20, 26), group({ class: "tree", transform: "scale(0.7)" }, tree())),
    path("truss", "M566 163v-10h28v10"),
    group({ class: "probe" },
      path("flame", "M-4 10l4 24 4-24z"), rect("solar", -25, -4, 16, 10, 1), rect("solar", 9, -4, 16, 10, 1),
      path("probe-body", "M-7 10V-5l7-9 7 9v15z"), label(0, -28, probeName)));

  function show({ doors = {}, lights = {}, inventory = {}, cargo, probe }, photos = []) {
    const told = [];
    for (const part of element.querySelectorAll("[data-door]")) {
      const id = part.dataset.door;
      part.dataset.state = doors[id] === "open" ? "open" : id === "3" && !inventory.key ? "locked" : "closed";
      told.push(s(`door.${part.dataset.state}`, { id }));
    }
    for (const part of element.querySelectorAll("[data-room]")) {
      part.dataset.state = lights[part.dataset.room] === "on" ? "on" : "off";
      told.push(s(`light.${part.dataset.state}`, { room: s(part.dataset.room) }));
    }
    element.classList.toggle("jettisoned", Boolean(cargo));
    element.classList.toggle("launched", Boolean(probe));
    element.classList.toggle("dawn", ["dawn", "pip", "keeper"].some((asset) => photos.includes(asset)));
    element.classList.toggle("solved", photos.includes("keeper"));
    if (photos.includes("keeper")) told.push(s("pip"));
    probeName.textContent = [...String(probe?.name ?? "")].slice(0, 14).join("");
    element.setAttribute("aria-label", [`${s("map")}.`, ...told].join(" "));
  }

  new ResizeObserver(([{ contentRect }]) => {
    const scale = Math.min(contentRect.width / element.viewBox.baseVal.width, contentRect.height / element.viewBox.baseVal.height);
    if (scale > 0) element.style.setProperty("--label-scale", Math.max(SMALLEST_LABEL_SCALE / scale, 1));
  }).observe(element);
  show({});
  return { element, show };
}

export function stars() {
  // The same sky on every visit.
  let seed = 7;
  const random = () => (seed = (seed * 16807) % 2147483647) / 2147483647;
  return svg("svg", { class: "stars", viewBox: "0 0 1600 1000", preserveAspectRatio: "xMidYMid slice", "aria-hidden": "true" },
    times(220, () => svg("circle", { cx: random() * 1600, cy: random() * 1000, r: 0.5 + random() ** 4 * 1.3, opacity: 0.15 + random() * 0.6 })));
}
