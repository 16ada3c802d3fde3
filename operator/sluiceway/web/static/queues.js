// The cohort trees, or the ClusterQueues ranked by backlog or by use.

import { addressOfQueue, chosen, remember } from "./address.js";
import { bar, h, keyed, menu } from "./dom.js";
import { historyLink } from "./past.js";
import { isOpen, toggle } from "./state.js";
import { topologyLinks } from "./topology.js";
import { usageLink } from "./usage.js";
import { number, shortResource } from "./words.js";
import { workersLink } from "./workers.js";

const ORDERS = { "": "By cohort", waiting: "Most waiting", use: "Fullest" };
const FEW = 8; // up to so many queues, each shows all its resources

const fullness = (use) => use.used.value / (use.quota?.value || use.used.value || 1);
const RANKS = { waiting: (queue) => queue.waiting, use: (queue) => Math.max(0, ...queue.resources.map(fullness)) };

/** The one line of a collapsed queue: what its jobs wait for, or else its fullest device, or else its fullest resource. */
function foremost(queue, lacking = []) {
  const isLacking = (use) => lacking.some(([flavor, resource]) => use.flavor === flavor && use.resource === resource);
  const isDevice = (use) => use.resource.includes("/") && (use.used.value || use.quota?.value);
  const uses = [isLacking, isDevice].map((test) => queue.resources.filter(test)).find((found) => found.length) ?? queue.resources;
  return uses.toSorted((a, b) => fullness(b) - fullness(a)).slice(0, 1);
}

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

function queueRow(queue, { current, open, depth, longest, lacking }) {
  const target = targetOf(queue);
  const cohort = queue.kind === "Cohort";
  const uses = open ? queue.resources.filter((use) => use.used.value || use.quota?.value) : foremost(queue, lacking);
  const content = [
    h("div.spread", h("span", h("b", nameOf(queue)), cohort && h("span.muted", " cohort")), counts(queue, cohort ? Infinity : longest)),
    queue.problem && h("p.muted.bad", queue.problem),
    h("div.uses.muted", uses.map(useCells)),
    open && borrowing(queue),
    open && queue.reservations.map((sentence) => h("p.muted", `Reservation ${sentence}`)),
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
  const order = Object.hasOwn(RANKS, chosen().get("queues")) ? chosen().get("queues") : "";
  const rank = RANKS[order];
  const rows = [];
  let collapsedAt = Infinity;
  for (const queue of rank ? leaves.toSorted((a, b) => rank(b) - rank(a)) : view.queues) {
    if (queue.depth > collapsedAt && targetOf(queue) !== current) continue;
    const open = isOpen(idOf(queue), queue.kind === "Cohort" || few);
    if (queue.depth <= collapsedAt) collapsedAt = queue.kind === "Cohort" && !open ? queue.depth : Infinity;
    rows.push(queueRow(queue, { current, open, depth: rank ? 0 : queue.depth, longest, lacking: view.lacking[idOf(queue)] }));
  }
  return [
    h("div.title.spread", h("h2", "Queues"), menu("Order of the queues", ORDERS, order, (queues) => remember({ queues }))),
    h("a.item", { href: addressOfQueue(""), ...keyed("queue="), "aria-current": current === "" ? "true" : null }, "All queues"),
    topologyLinks(view),
    workersLink(view),
    usageLink(view),
    historyLink(view),
    h("ul", rows),
    !rows.length && h("p.empty", "There are no queues to show."),
  ];
}
