// Keeps an element's children in step with a list. What has not changed is left alone, and so keeps its focus,
// its selection and whatever the player has typed into it.

const made = new WeakMap();
const same = (a, b) => (Array.isArray(a) ? a.every((each, at) => each === b[at]) : a === b);

/**
 * Each item is `{key, state, build(old)}`. `build` runs when `state` differs, and may return `old` brought up to date.
 * A `state` that is a list is compared by its members.
 */
export function sync(parent, items) {
  const before = made.get(parent) ?? new Map();
  const after = new Map();
  for (const { key, state, build } of items.filter(Boolean)) {
    const old = before.get(key);
    after.set(key, old && same(old.state, state) ? old : { state, element: build(old?.element) });
  }
  for (const [key, { element }] of before) if (after.get(key)?.element !== element) element.remove();
  let next = parent.firstChild;
  for (const { element } of after.values()) {
    if (element === next) next = next.nextSibling;
    else parent.insertBefore(element, next);
  }
  made.set(parent, after);
}

/** An item that is built again whenever `data` would print differently. */
export const item = (key, data, build) => ({ key, state: JSON.stringify(data), build });
