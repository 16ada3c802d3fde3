// What is chosen lives in the address after the #, so that Back, reload and sharing a link work.

import { update } from "./state.js";

export const chosen = () => new URLSearchParams(location.hash.slice(1));

/** The address with these choices changed. An empty value removes one. */
export function addressWith(changes) {
  const next = chosen();
  for (const [key, value] of Object.entries(changes)) value ? next.set(key, value) : next.delete(key);
  return `#${next}`;
}

/** For a choice that only rearranges what is shown: a link holds it, and Back passes over it. */
export function remember(changes) {
  history.replaceState(history.state, "", addressWith(changes));
  update();
}

const NO_DETAILS = { workload: "", topology: "", usage: "", workers: "", history: "" };
export const DETAILS = Object.keys(NO_DETAILS);

export const keyOf = (row) => `${row.namespace}/${row.name}`;
export const addressOfQueue = (queue) => addressWith({ queue, search: "", ...NO_DETAILS });
export const addressOfTopology = (flavor) => addressWith({ ...NO_DETAILS, topology: flavor });
export const addressOfUsage = (split) => addressWith({ ...NO_DETAILS, usage: split });
export const addressOfWorkers = () => addressWith({ ...NO_DETAILS, workers: "all" });
export const addressOfHistory = (name) => addressWith({ ...NO_DETAILS, history: name });
export const addressOfWorkload = (row) => addressWith({ ...NO_DETAILS, workload: keyOf(row) });

/** From elsewhere than the list, which must then be one that has the workload. */
export function addressInItsQueue(row) {
  return addressWith({ ...NO_DETAILS, workload: keyOf(row), search: "", queue: chosen().has("queue") && row.clusterQueue });
}
