// Draws the command parts of a bubble: as a question, a card, a chip, or a folded run of chips.

import { action } from "../actions.js";
import { h } from "../dom.js";
import { icon } from "./icons.js";
import { t } from "./words.js";

const MARKS = { running: "spinner", ok: "check", failed: "cross", refused: "cross", unknown: "question", cancelled: "dash" };
/** By `part.show`. A card that cannot be made from the result gives way to a chip. */
const CARDS = new Map([["item", itemCard], ["document", documentCard], ["tasks", tasksCard]]);

const plain = (value) => (typeof value === "string" ? value : JSON.stringify(value));
const spaced = (name) => name.replace(/([a-z\d])([A-Z])/g, "$1 $2").replaceAll("_", " ");

export const isChip = (part) => part.status !== "confirm" && !(part.status === "ok" && CARDS.has(part.show));

export function command(part, tablet) {
  if (part.status === "confirm") return question(part, tablet);
  const card = !isChip(part) && CARDS.get(part.show)(part, tablet.game);
  if (card && part.repeat) card.querySelector("header").append(` · ${t("call.repeat")}`);
  return card || chip(part, tablet.game);
}

export function run(parts, game, open) {
  const trouble = parts.filter((part) => part.status !== "ok");
  const status = trouble[0]?.status ?? "ok";
  const count = trouble.filter((part) => part.status === status).length;
  return h("details", { class: "fold", "data-block": "run", open },
    h("summary", { "data-status": status }, mark(status), t("commands", { n: parts.length }),
      count > 0 && h("span", { class: "verdict" }, `${t(`call.${status}`)} × ${count}`)),
    parts.map((part) => chip(part, game)));
}

const mark = (status) => h("span", { class: "mark" }, icon(Object.hasOwn(MARKS, status) ? MARKS[status] : "question"));

function label(part, game) {
  return game.label?.(part) || [spaced(part.name), ...Object.values(part.args).map(plain)].join(" · ");
}

function chip(part, game) {
  const verdict = part.repeat && part.status === "ok" ? "repeat" : part.status;
  return h("div", { class: "chip", "data-block": "chip", "data-status": part.status, title: label(part, game) },
    mark(part.status),
    h("span", { class: "label" }, label(part, game)),
    h("span", { class: verdict === "ok" ? "unseen" : "verdict" }, t(`call.${verdict}`)));
}

function question(part, { game, ask, readOnly }) {
  const answer = (allow) => action(`confirm:${part.call}`, () => ask("confirm", { call: part.call, allow }));
  const args = Object.entries(part.args);
  return h("div", { class: "card question", "data-block": "confirm", role: "group", "aria-label": t("call.confirm") },
    h("header", {}, icon("warning"), t("call.confirm")),
    h("strong", {}, game.label?.(part) || spaced(part.name)),
    args.length > 0 && h("dl", {}, args.map(([name, value]) =>
      [h("dt", {}, game.argument?.(name) || spaced(name)), h("dd", {}, typeof value === "boolean" ? t(`value.${value}`) : plain(value))])),
    !readOnly && h("div", { class: "buttons" },
      h("button", { class: "primary", ...answer(true) }, t("allow")),
      h("button", answer(false), t("deny"))));
}

function itemCard(part, game) {
  const fields = { ...part.args, ...(typeof part.value === "object" ? part.value : {}) };
  const name = fields.name ?? fields.item ?? Object.values(part.args)[0];
  if (name === undefined) return null;
  const known = game.item?.(name);
  return h("div", { class: "card item", "data-block": "item" },
    h("span", { class: "tile" }, known?.icon ?? icon("item")),
    h("div", {}, h("header", {}, t("received")), h("strong", {}, known?.name ?? plain(name)),
      fields.description && h("p", { class: "muted" }, plain(fields.description))),
    h("span", { class: "count" }, `×${plain(fields.count ?? 1)}`));
}

function documentCard(part) {
  const { title, text } = { ...part.args, ...(typeof part.value === "string" ? { text: part.value } : part.value) };
  return typeof text === "string" && h("div", { class: "card document", "data-block": "document" },
    h("header", {}, icon("document"), plain(title ?? spaced(part.name))),
    text.split(/\n+/).map((line) => h("p", {}, line)));
}

function tasksCard(part) {
  const { title, tasks } = { ...part.args, ...(Array.isArray(part.value) ? { tasks: part.value } : part.value) };
  if (!Array.isArray(tasks)) return null;
  const done = tasks.filter((task) => task?.done).length;
  return h("div", { class: "card tasks", "data-block": "tasks" },
    h("header", {}, icon("tasks"), plain(title ?? t("tasks")), h("span", { class: "count" }, `${done}/${tasks.length}`)),
    h("ul", {}, tasks.map((task) => h("li", { class: task?.done ? "done" : null },
      h("span", { class: "box", role: "img", "aria-label": t(task?.done ? "call.ok" : "todo") }, icon("check")),
      plain(task?.text ?? task)))));
}
