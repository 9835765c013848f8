// Asks the bridge what the player might say next, once for each last bubble, if `tablet.suggestions` is set.

const BETWEEN_LINES_MS = 500;

/** Whether the story leaves no room for suggestions in this thread. */
export const storyLeads = (view, contact) => Boolean(view.isLocked(contact) || view.typistOf(contact) || view.offerOf(contact));

export function createSuggestions(client, onchange) {
  const { view } = client;
  const asked = new Map();

  function ask(contact, entry) {
    const forget = () => asked.get(contact) === entry && asked.delete(contact);
    if (storyLeads(view, contact) || view.bubblesOf(contact).at(-1)?.id !== entry.bubble) return forget();
    client.request("suggest", { contact, count: view.suggestions }).then(
      (ok) => (entry.lines = ok.suggestions),
      ({ code, detail, message }) => {
        // The player can still type, so a failure goes to the console alone.
        if (code !== "abandoned" && code !== "cancelled") console.warn(code, detail ?? message);
        else forget();
      },
    ).then(onchange);
  }

  /** The lines to offer in this contact's thread now. */
  return function suggestionsFor(contact) {
    const last = view.bubblesOf(contact).at(-1);
    const hasForm = last?.parts?.some(({ type, status }) => type === "form" && status === "open");
    // A player's bubble arrives a moment before its turn starts.
    const busy = last?.role === "player" || view.running.has(contact) || view.waitingOf(contact).length > 0;
    if (!view.suggestions || !view.epoch || hasForm || busy) return [];
    if (!asked.has(contact) || asked.get(contact).bubble !== last?.id) {
      const entry = { bubble: last?.id, lines: [] };
      asked.set(contact, entry);
      // A story's first line, or its next, may be a moment away, and each request costs money.
      if (view.storyThread || view.bubbles.size === 0) setTimeout(() => ask(contact, entry), BETWEEN_LINES_MS);
      else ask(contact, entry);
    }
    return asked.get(contact).lines;
  };
}
