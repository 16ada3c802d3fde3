// Why one workload waits.

import { addressOfQueue, addressOfTopology, keyOf } from "./address.js";
import { cell, h, table } from "./dom.js";
import { scope } from "./header.js";
import { timeline } from "./timeline.js";
import { amounts, between, clock, fromNow, joined, nameOf, number, requestsOf } from "./words.js";
import { workloadTable } from "./workload-table.js";
import { badge } from "./workloads.js";

const OLD_ESTIMATE_SECONDS = 60;

const bullets = (sentences) => h("ul.bullets", sentences.map((sentence) => h("li", sentence)));
const section = (title, present, content) => Boolean(present) && h("section", { key: title }, h("h3", title), content());

function quotaTable(options) {
  const several = new Set(options.map((option) => option.podSets.join())).size > 1;
  const rows = options.map((option) => {
    const where = several ? `${option.podSets.join(", ")}: ${option.flavor}` : option.flavor;
    if (option.objection) return h("tr", h("td.lead", where), h("td.whole.muted", { colSpan: 5 }, `It ${option.objection}`));
    return option.resources.map((need) => h("tr",
      h("td.lead", `${where} ${need.resource}`),
      cell("td", "Needs", need.needed.text),
      cell("td", "Free", need.free.text, need.reserved.value > 0 && h("div.muted", `${need.reserved.text} reserved`)),
      need.short.value ? cell("td.bad", "Short", h("b", need.short.text)) : cell("td", "Short", "–"),
      cell(need.needed.value > need.most.value ? "td.bad" : "td", "At most", need.most.text),
      cell("td.whole", "Held by", need.heldBy.slice(0, 3).map((held) => `${held.clusterQueue} ${held.amount.text}`).join(", ") || "–", need.heldBy.length > 3 && ", …")));
  });
  return table(["Flavor and resource", "Needs", "Free", "Short", "At most", "Held by"], rows);
}

function noRoom(view, { flavor, summary, holders, otherPods, ruledOut }) {
  const nodes = Object.entries(ruledOut).map(([why, count]) => `${number(count)} (${why})`).join(", ");
  return h("div",
    h("p", summary, " ", view.topologies.includes(flavor) && h("a", { href: addressOfTopology(flavor) }, "See its nodes.")),
    workloadTable(view, holders),
    amounts(otherPods) && h("p.muted", `Pods that are not queued take ${amounts(otherPods)} there.`),
    nodes && h("p.muted", `Nodes of the flavor that cannot take a pod: ${nodes}.`));
}

function estimate(view, { time, basis }) {
  const coming = basis === view.estimating;
  const old = !coming && between(view.estimatedAt, view.time) > OLD_ESTIMATE_SECONDS && Date.parse(view.estimatedAt) > 0;
  return h("div.start",
    h("b", "Estimated start: ", time ? fromNow(view.time, time) : coming ? "…" : "unknown"),
    h("p.muted", basis, old && ` Worked out at ${clock(view.estimatedAt)}.`));
}

function absence(view) {
  if (view.asked.has("topology")) return "No flavor of this name has nodes to show you.";
  if (view.missing === "Gone") return "This workload is gone.";
  if (view.missing !== "Hidden") return "Choose a job to see why it waits.";
  const remedy = view.viewer.name ? "An admin can let you list Workloads there." : "To see it, start sluiceway ui without -n, as someone who may read that namespace.";
  return `This link leads to another namespace, which is hidden here. ${scope(view.viewer)}. ${remedy}`;
}

export function explanationPanel(view) {
  if (!view.explanation) return h("p.empty", absence(view));
  const { workload: row, remedies, flavors, holders, ahead, preemption, policy, notes, pods, history, placement, topology } = view.explanation;
  return h("article", { key: keyOf(row) },
    h("div.spread", h("h2", nameOf(row)), badge(row)),
    h("p.muted",
      joined(row.namespace, row.localQueue && `LocalQueue ${row.localQueue}`),
      row.clusterQueue && [" · ", h("a", { href: addressOfQueue(row.clusterQueue) }, `ClusterQueue ${row.clusterQueue}`)],
      [row.position && `position ${row.position}`, requestsOf(row)].map((part) => part && ` · ${part}`)),
    h("p.reason", `${row.reason.replace(/\.$/, "")}.`),
    notes.map((note) => h("p.note", note)),
    row.estimatedStart && estimate(view, row.estimatedStart),
    row.readyBy && h("p.start", h("b", `It is evicted ${fromNow(view.time, row.readyBy)}`), ", unless its Pods are ready by then."),
    section("Pods that are not ready", pods.length, () => bullets(pods)),
    section("History", history.length, () => bullets(history)),
    section("Timeline", view.explanation.timeline.length, () => timeline(view.explanation.timeline)),
    section("Placement", placement.length, () => bullets(placement.map((each) => `${each.podSet}: ${each.summary}`))),
    section("What would let it start", remedies.length, () => bullets(remedies.map((remedy) => remedy.text))),
    section("Room on the nodes", topology.length, () => topology.map((each) => noRoom(view, each))),
    section("Quota", flavors.length, () => quotaTable(flavors)),
    section("Holding what it needs", holders.count, () => workloadTable(view, holders)),
    section("Ahead in line", ahead.count, () => workloadTable(view, ahead)),
    section("Preemption", preemption, () => [h("p", preemption.summary), workloadTable(view, preemption.victims.count ? preemption.victims : preemption.candidates)]),
    section("Queue policy", policy.length, () => bullets(policy)));
}
