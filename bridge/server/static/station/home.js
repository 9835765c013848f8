// The demo opens on Nova, whereas a tablet whose address names no contact goes where a story writes.

const url = new URL(location.href);
if (!url.searchParams.has("contact")) {
  url.searchParams.set("contact", "default");
  history.replaceState(history.state, "", url);
}
