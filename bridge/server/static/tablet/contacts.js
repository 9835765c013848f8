// The row of contacts. Each shows whether it is writing, and has a dot if it has news or a question for the player.

import { h } from "../dom.js";
import { avatar } from "./avatar.js";
import { item, sync } from "./sync.js";
import { contactName, t } from "./words.js";

export function createContacts({ view, choose }) {
  const element = h("nav", { class: "contacts", "aria-label": t("contacts") });

  function draw(current) {
    sync(element, view.contacts.filter((contact) => contact.visible).map(({ id }) => {
      const name = contactName(view, id);
      const news = id !== current && (view.unread.has(id) || view.isAsking(id));
      const writing = view.running.has(id) && !view.isAsking(id);
      return item(id, [name, id === current, news, writing], (old) => {
        const button = old ?? h("button", { onclick: () => choose(id) });
        button.ariaPressed = String(id === current);
        button.classList.toggle("writing", writing);
        button.replaceChildren(avatar(view, id), h("span", { class: "name" }, name));
        if (news) button.append(h("span", { class: "dot", role: "img", "aria-label": t("unread") }));
        return button;
      });
    }));
  }

  return { element, draw };
}
