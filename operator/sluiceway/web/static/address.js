// What is chosen lives in the address after the #, so that Back, reload and sharing a link work.

export const chosen = () => new URLSearchParams(location.hash.slice(1));

/** The address with these choices changed. An empty value removes one. */
export function addressWith(changes) {
  const next = chosen();
  for (const [key, value] of Object.entries(changes)) value ? next.set(key, value) : next.delete(key);
  return `#${next}`;
}

export const keyOf = (row) => `${row.namespace}/${row.name}`;
export const addressOfQueue = (queue) => addressWith({ queue, search: "", workload: "", topology: "" });
export const addressOfTopology = (flavor) => addressWith({ topology: flavor, workload: "" });
export const addressOfWorkload = (row) => addressWith({ workload: keyOf(row), topology: "" });

/** From elsewhere than the list, which must then be one that has the workload. */
export function addressInItsQueue(row) {
  return addressWith({ workload: keyOf(row), topology: "", search: "", queue: chosen().has("queue") && row.clusterQueue });
}
