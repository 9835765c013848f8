// A story's open choices. They stand under the thread, so that free talk cannot push them out of sight.

import { action } from "../actions.js";
import { h } from "../dom.js";
import { item, sync } from "./sync.js";
import { t } from "./words.js";

export function createChoices({ view, ask, complain }, onpress) {
  const element = h("div", { class: "choices", role: "group", tabindex: -1, "aria-label": t("choices"), "aria-live": "polite" });

  function press(bubble, index) {
    onpress();
    // The story may have gone on while the press was on its way, and the thread shows how.
    return ask("choose", { bubble, index }, (error) => error.code === "choice_closed" || complain(error));
  }

  function draw(contact) {
    const { bubble, options = [] } = view.offerOf(contact) ?? {};
    const hadFocus = element.contains(document.activeElement);
    sync(element, options.map(({ text }, index) => item(`${bubble}:${index}`, text, () =>
      h("button", { dir: "auto", ...action(`choose:${bubble}`, () => press(bubble, index)) }, text))));
    // From here Tab leads to the next choices, and a stray Enter presses none of them.
    if (hadFocus && !element.contains(document.activeElement)) element.focus({ preventScroll: true });
  }

  return { element, draw };
}
