// Some workloads, such as those that hold what another needs. Those of hidden namespaces are summed by queue.

import { addressInItsQueue, keyOf } from "./address.js";
import { cell, h, keyed, table } from "./dom.js";
import { nameOf, number, requestsOf, timing } from "./words.js";

export function workloadTable(view, { count, first, others }) {
  const named = first.map((row) => h("tr", { key: keyOf(row) },
    h("td.lead", h("a", { href: addressInItsQueue(row), "data-key": `link=${keyOf(row)}` }, nameOf(row))),
    cell("td.flow", "Namespace", row.namespace),
    cell("td.flow", "Queue", row.clusterQueue),
    cell("td.flow", "Requests", requestsOf(row)),
    cell("td.flow.muted", "Time", timing(view, row) || row.state.toLowerCase())));
  const summed = others.map((sum) => h("tr", keyed(`others=${sum.clusterQueue}`),
    h("td.lead", { colSpan: 2 }, `${number(sum.count)} in other namespaces`),
    cell("td.flow", "Queue", sum.clusterQueue),
    h("td.flow", { colSpan: 2, "data-label": "Requests" }, requestsOf(sum))));
  const left = count - first.length - others.reduce((total, sum) => total + sum.count, 0);
  return [count > 0 && table(["Job", "Namespace", "Queue", "Requests", "Time"], [named, summed]), left > 0 && h("p.muted", `and ${number(left)} more`)];
}
