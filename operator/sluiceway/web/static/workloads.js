// The workloads of a queue, or what a search finds, in sections by state.

import { addressOfQueue, addressOfWorkload, addressWith, keyOf } from "./address.js";
import { h, keyed, menu } from "./dom.js";
import { scope } from "./header.js";
import { refresh } from "./polling.js";
import { counts, targetOf } from "./queues.js";
import { isOpen, state, toggle } from "./state.js";
import { between, duration, joined, nameOf, number, timing } from "./words.js";

const ORDERS = { "": "By place in line", oldest: "Oldest first", newest: "Newest first", priority: "By priority", name: "By name" };
const MORE = 100;

export const badge = (row) => h(`span.badge.${row.state}`, row.state === "PodsNotReady" ? "Pods not ready" : row.state);

function workloadRow(view, row, withQueue) {
  const current = view.asked.get("workload") === keyOf(row) ? "true" : null;
  return h("li", { key: keyOf(row) },
    h("a.item.workload", { href: addressOfWorkload(row), "data-key": `workload=${keyOf(row)}`, "aria-current": current, draggable: false },
      h("span.position", row.position),
      h("div",
        h("div.spread", h("b", nameOf(row)), badge(row)),
        h("div.spread.muted",
          // The age is a text of its own, so that a selection in the rest outlasts it.
          h("span", joined(row.namespace, withQueue && row.clusterQueue !== row.namespace && row.clusterQueue, `priority ${row.priority}`, row.worker && `on ${row.worker}`, row.preempted > 0 && `preempted ${row.preempted}×`), ` · ${duration(between(row.created, view.time))} old`),
          h("span", timing(view, row))),
        row.state !== "Running" && h("p.muted.clamped", row.reason))));
}

function section(view, { name, count, first, limit, hidden, full }, withQueue) {
  const open = isOpen(`section=${name}`, true);
  const left = count - first.length;
  function showMore() {
    state.limits[name] = limit + MORE;
    refresh();
  }
  return h("section", { key: name, "aria-label": name },
    h("h3.group", h("button.twist", toggle(`section=${name}`, open), `${name} `, h("span.count", number(count + hidden)))),
    open && [
      h("ul", first.map((row) => workloadRow(view, row, withQueue))),
      left > 0 && (full
        ? h("p.more.muted", `${number(left)} more. Search, or choose another order.`)
        : h("button.more.link", { "data-key": `more=${name}`, onClick: showMore }, `Show ${Math.min(left, MORE)} more of ${number(left)}`)),
      hidden > 0 && h("p.more.muted", `${number(hidden)} in other namespaces`),
    ]);
}

/** A cohort's name finds the queues in it. */
function queuesNamed(queues, search) {
  const word = search.trim().toLowerCase();
  let foundAt = Infinity;
  return queues.filter((queue) => {
    if (queue.depth <= foundAt) foundAt = queue.name.toLowerCase().includes(word) ? queue.depth : Infinity;
    return foundAt < Infinity && targetOf(queue);
  });
}

function queueHits(queues) {
  return h("section", { "aria-label": "Queues found" },
    h("h3.group", "Queues ", h("span.count", queues.length)),
    h("ul", queues.map((queue) => h("li",
      h("a.item.spread", { href: addressOfQueue(targetOf(queue)), ...keyed(`found=${queue.name}`) }, h("b", queue.name), counts(queue))))));
}

/** Why the list may be empty although the queue is not idle. */
function queueProblem(view, name) {
  const rows = view.queues.filter((queue) => targetOf(queue) === name);
  if (rows.length) return rows[0].problem && h("p.note", `${rows[0].problem}.`);
  const meant = view.nearestQueue;
  return h("p.note",
    view.viewer.name && view.viewer.namespaces ? `No ClusterQueue that you may see is named ${name}.` : `There is no ClusterQueue named ${name}.`,
    meant && [" Did you mean ", h("a", { href: addressOfQueue(meant) }, meant), "?"]);
}

/** It can be long, so it starts collapsed, and scrolls away with the list. */
function policy(sentences) {
  const open = isOpen("policy", false);
  return h("section", { key: "policy", "aria-label": "Policy" },
    h("h3.group", h("button.twist", toggle("policy", open), "Policy")),
    open && h("ul.bullets.policy.muted", sentences.map((sentence) => h("li", sentence))));
}

export function workloadsPanel(view) {
  const search = view.asked.get("search")?.trim();
  const name = search ? null : view.asked.get("queue");
  const queue = view.queues.find((each) => each.kind === "ClusterQueue" && each.name === name);
  const hits = search ? queuesNamed(view.queues, search) : [];
  const order = menu("Order of the jobs", ORDERS, view.asked.get("order") ?? "", (value) => location.assign(addressWith({ order: value })));
  const problem = name && queueProblem(view, name);
  const facts = joined(queue?.strategy, queue && queue.share !== null && `fair share ${number(queue.share)}`, view.viewer.namespaces && `${scope(view.viewer)}.`);
  return [
    h("div.title.spread", h("h2", { title: name }, search ? "Search in all queues" : name || "Jobs"), order),
    (facts || problem) && h("div.about", h("p.muted", facts), problem),
    queue?.policy.length > 0 && policy(queue.policy),
    hits.length > 0 && queueHits(hits),
    view.sections.map((each) => section(view, each, !name)),
    !view.sections.length && !hits.length && !problem && h("p.empty", search ? "No job or queue matches." : "Nothing waits or runs here."),
  ];
}
