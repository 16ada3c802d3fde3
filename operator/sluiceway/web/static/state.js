// What this tab knows. Changing it through `update` draws the page again.

export const state = {
  view: null, // the last answer, with the choices that it was `asked` for
  answeredAt: Date.now(),
  failure: "", // why the last request got no answer
  signIn: null, // why the user must sign in, or "" if they have not tried yet
  pane: "workloads", // the one panel that a narrow screen shows
  overdue: false, // the address has changed, and the answer for it is slow to come
  open: new Map(), // what the user has expanded or collapsed
  limits: {}, // by section, how many rows they have asked for
};

export const changes = new EventTarget();

export function update(changed = {}) {
  Object.assign(state, changed);
  changes.dispatchEvent(new Event("change"));
}

export const isOpen = (key, byDefault) => state.open.get(key) ?? byDefault;

/** The properties of a button that expands and collapses something. */
export function toggle(key, open) {
  return { "aria-expanded": String(open), "data-key": key, onClick: () => update({ open: state.open.set(key, !open) }) };
}
