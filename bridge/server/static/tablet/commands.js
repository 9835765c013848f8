// Draws the command parts of a bubble: as a card, a chip, or a folded run of chips.

import { action } from "../actions.js";
import { h } from "../dom.js";
import { icon } from "./icons.js";
import { t } from "./words.js";

const MARKS = { running: "spinner", ok: "check", failed: "cross", refused: "cross", unknown: "question", cancelled: "dash" };

export const command = (part, tablet) => (part.card ? card(part, tablet) : chip(part, tablet.game));

export function run(parts, game, open) {
  const trouble = parts.find((part) => part.status !== "ok");
  const status = trouble?.status ?? "ok";
  const count = parts.filter((part) => part.status === status).length;
  return h("details", { class: "fold", "data-block": "run", open },
    h("summary", { "data-status": status }, mark(status), t("commands", { n: parts.length }),
      trouble && h("span", { class: "verdict" }, `${trouble.status_text} × ${count}`)),
    parts.map((part) => chip(part, game)));
}

const mark = (status) => h("span", { class: "mark" }, icon(Object.hasOwn(MARKS, status) ? MARKS[status] : "question"));

function chip(part, game) {
  const label = game.label?.(part) || part.label;
  return h("div", { class: "chip", "data-block": "chip", "data-status": part.status, title: label },
    mark(part.status),
    h("span", { class: "label" }, label),
    h("span", { class: part.status === "ok" && !part.repeat ? "unseen" : "verdict" }, part.status_text));
}

function card(part, { game, ask, readOnly }) {
  const { kind, header, title, count, rows } = part.card;
  const asks = part.status === "confirm";
  const tile = kind === "item" && { icon: icon("item"), ...game.item?.(title) };
  const name = (asks ? game.label?.(part) : tile.name) || title;
  const counter = count && h("span", { class: "count" }, count);
  const answer = (allow) => action(`confirm:${part.call}`, () => ask("confirm", { call: part.call, allow }));
  return h("div", { class: `card ${kind}`, "data-block": kind, role: "group", "aria-label": header },
    tile && h("span", { class: "tile" }, tile.icon),
    h("div", { class: "lines" },
      h("header", {}, tile ? header : [icon(asks ? "warning" : kind), header, counter]),
      name && h("strong", {}, name),
      rows.length > 0 && h("ul", {}, rows.map((each) => row(each, game))),
      asks && !readOnly && h("div", { class: "buttons" },
        h("button", { class: "primary", ...answer(true) }, t("allow")),
        h("button", answer(false), t("deny")))),
    tile && counter);
}

const row = ({ label, text, done }, game) => h("li", { class: done ? "done" : null },
  done != null && h("span", { class: "box", role: "img", "aria-label": t(done ? "call.ok" : "todo") }, icon("check")),
  label != null && h("span", { class: "muted" }, game.argument?.(label) || label),
  h("span", {}, text));
