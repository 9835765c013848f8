// Reads the options in the page's address.

import { locale } from "../catalogue.js";
import { Client } from "./client.js";
import { quietly } from "./typed.js";

const query = new URLSearchParams(location.search);

/** For a game whose own content is in English and Chinese, as the sample station's is. */
export const lang = /^zh/i.test(locale) ? "zh" : "en";
export const firstContact = query.get("contact");
export const hidden = new Set((query.get("hide") ?? "").toLowerCase().split(/[\s,]+/));

export function connect(defaultSlot) {
  const url = new URL("ws", location.href);
  url.protocol = url.protocol.replace("http", "ws");
  const client = new Client(url, { slot: query.get("slot") || defaultSlot, locale }, token);
  let owner = tokenOwner();
  // A browser does not load the page again when only the fragment changes. A renewed token waits for the next
  // reconnect, but one that may be another player's must take the first player's conversation off the screen.
  addEventListener("hashchange", () => {
    if (owner !== tokenOwner() || client.link === "refused") client.restart();
    owner = tokenOwner();
  });
  return client;
}

export function addressWith(name, value) {
  const url = new URL(location.href);
  url.searchParams.set(name, value);
  return url.href;
}

// The token is in the fragment, which no server or proxy logs. URLSearchParams would read its + as a space.
export function token() {
  const written = /[#&]token=([^&]*)/.exec(location.hash)?.[1];
  return written && (quietly(() => decodeURIComponent(written)) ?? written);
}

/** The player that a JWT names. Any other token stands for itself. */
const tokenOwner = () =>
  quietly(() => JSON.parse(atob(token().split(".")[1].replaceAll("-", "+").replaceAll("_", "/"))).sub) ?? token();
