// The cohort trees, or the ClusterQueues ranked by backlog or by use.

import { addressOfQueue } from "./address.js";
import { bar, h, keyed, menu } from "./dom.js";
import { isOpen, state, toggle, update } from "./state.js";
import { topologyLinks } from "./topology.js";
import { usageLink } from "./usage.js";
import { number, shortResource } from "./words.js";

const ORDERS = { tree: "By cohort", waiting: "Most waiting", use: "Fullest" };
const FEW = 8; // up to so many queues, each shows all its resources

const fullness = (use) => use.used.value / (use.quota?.value || use.used.value || 1);
const fullest = (queue) => queue.resources.toSorted((a, b) => fullness(b) - fullness(a)).slice(0, 1);
const RANKS = { waiting: (queue) => queue.waiting, use: (queue) => Math.max(0, ...queue.resources.map(fullness)) };

function useCells({ flavor, resource, quota, used, borrowed }) {
  return [
    h("span", `${flavor} ${shortResource(resource)}`),
    quota ? bar(used.value, quota.value) : h("span"),
    h(borrowed?.value ? "span.borrowed" : "span", used.text, quota && ` / ${quota.text}`),
  ];
}

function borrowing(queue) {
  const parts = queue.resources.filter((use) => use.borrowed?.value);
  const text = parts.map((use) => `${use.borrowed.text} ${shortResource(use.resource)} in ${use.flavor}`).join(", ");
  return text && h("p.muted.borrowed", `borrows ${text}`);
}

/** A backlog is loud when it is several times what runs, and a good part of the longest. */
export function counts({ running, waiting }, longest = Infinity) {
  const loud = waiting >= Math.max(10, 2 * running, longest / 4);
  return h("span.counts",
    h("span.muted", `${number(running)} running`),
    waiting > 0 && h("span.badge.Waiting", { class: loud && "loud" }, `${number(waiting)} waiting`));
}

/** The ClusterQueue whose workloads a row leads to. */
export const targetOf = (queue) => ({ ClusterQueue: queue.name, LocalQueue: queue.parent })[queue.kind];
const nameOf = (queue) => (queue.namespace ? `${queue.namespace}/${queue.name}` : queue.name);
const idOf = (queue) => `${queue.kind}=${nameOf(queue)}`;

function queueRow(queue, { current, open, depth, longest }) {
  const target = targetOf(queue);
  const cohort = queue.kind === "Cohort";
  const uses = open ? queue.resources.filter((use) => use.used.value || use.quota?.value) : fullest(queue);
  const content = [
    h("div.spread", h("span", h("b", nameOf(queue)), cohort && h("span.muted", " cohort")), counts(queue, cohort ? Infinity : longest)),
    queue.problem && h("p.muted.bad", queue.problem),
    h("div.uses.muted", uses.map(useCells)),
    open && borrowing(queue),
  ];
  const link = { href: addressOfQueue(target), "data-key": `queue=${target}`, "aria-current": current === target ? "true" : null };
  return h("li.queue", { key: idOf(queue), class: cohort && "cohort", style: { "--depth": Math.min(depth, 6) } },
    h("button.twist", { ...toggle(idOf(queue), open), "aria-label": `Details of ${nameOf(queue)}` }),
    target ? h("a.item", link, content) : h("div.item", content));
}

export function queuesPanel(view) {
  const current = view.asked.get("search") ? null : (view.asked.get("queue") ?? "");
  const leaves = view.queues.filter((queue) => queue.kind !== "Cohort");
  const longest = Math.max(0, ...leaves.map((queue) => queue.waiting));
  const few = leaves.length <= FEW;
  const rank = RANKS[state.queueOrder];
  const rows = [];
  let collapsedAt = Infinity;
  for (const queue of rank ? leaves.toSorted((a, b) => rank(b) - rank(a)) : view.queues) {
    if (queue.depth > collapsedAt && targetOf(queue) !== current) continue;
    const open = isOpen(idOf(queue), queue.kind === "Cohort" || few);
    if (queue.depth <= collapsedAt) collapsedAt = queue.kind === "Cohort" && !open ? queue.depth : Infinity;
    rows.push(queueRow(queue, { current, open, depth: rank ? 0 : queue.depth, longest }));
  }
  return [
    h("div.title.spread", h("h2", "Queues"), menu("Order of the queues", ORDERS, state.queueOrder, (queueOrder) => update({ queueOrder }))),
    h("a.item", { href: addressOfQueue(""), ...keyed("queue="), "aria-current": current === "" ? "true" : null }, "All queues"),
    topologyLinks(view),
    usageLink(view),
    h("ul", rows),
    !rows.length && h("p.empty", "There are no queues to show."),
  ];
}
