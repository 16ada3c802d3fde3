// The nodes of a flavor that has a Topology: what is free in each domain, and how large a job each level still holds.

import { addressOfTopology, chosen, remember } from "./address.js";
import { bar, cell, h, keyed, menu, table } from "./dom.js";
import { clock, joined, listed, number } from "./words.js";

export function topologyLinks(view) {
  const link = (flavor) => h("a.item", {
    href: addressOfTopology(flavor),
    ...keyed(`topology=${flavor}`),
    "aria-current": view.asked.get("topology") === flavor ? "true" : null,
  }, "Nodes of flavor ", h("b", flavor));
  return view.topologies.map(link);
}

function levelTable(levels, of) {
  return table(["Level", "Domains", "Unused", "Most free in one", "In whole nodes"], levels.map((level) => h("tr",
    h("td.lead", { title: level.label }, level.name),
    cell("td", "Domains", number(level.domains)),
    cell("td", "Unused", number(of(level).unusedDomains)),
    cell("td", "Most free", of(level).mostFree.text),
    cell("td", "In whole nodes", of(level).mostInWholeNodes.text))));
}

function domainRow(domain, { allocatable, free }) {
  return h("li.uses.domain", { key: domain.path.join("/"), style: { "--depth": domain.path.length - 1 } },
    h("span", domain.path.at(-1), h("span.muted", ` ${number(domain.nodes)} node${domain.nodes === 1 ? "" : "s"}`)),
    bar(allocatable.value - free.value, allocatable.value),
    h("span.muted", `${free.text} of ${allocatable.text} free`));
}

function notes({ leftOut, sharedTaints, avoidedNodes }) {
  const named = ({ count, first }) => listed(count > first.length ? [...first, `${number(count - first.length)} more`] : first, Infinity);
  const whose = (node) => (node.namespace ? ` of namespace ${node.namespace}` : "");
  return [
    ...leftOut.map((left) => `Not counted, ${left.cause}: ${named(left)}.`),
    ...sharedTaints.map((key) => `All its nodes have the taint ${key}, so only jobs that tolerate it can use them.`),
    ...avoidedNodes.map((node) => `Node ${node.name} is avoided until ${clock(node.until)}: several jobs${whose(node)} failed on it in a row.`),
  ];
}

export function topologyPanel({ topology }) {
  const names = topology.resources.map((each) => each.resource);
  const resource = names.includes(chosen().get("resource")) ? chosen().get("resource") : topology.resource;
  const of = (owner) => owner.resources.find((each) => each.resource === resource);
  const choices = Object.fromEntries(names.map((name) => [name, name]));
  return h("article", { key: topology.flavor },
    h("div.spread.wrapping", h("h2", `Flavor ${topology.flavor}`), menu("Resource", choices, resource, (name) => remember({ resource: name }))),
    h("p.muted", joined(`Topology ${topology.topology}`, `usable nodes: ${number(topology.nodes)}`)),
    notes(topology).map((note) => h("p.note", note)),
    topology.nodes === 0
      ? h("p.empty", topology.leftOut.length ? "None of its nodes can be used." : "No node has the labels of the flavor.")
      : [
        h("p.reason", `${of(topology).free.text} of ${of(topology).allocatable.text} ${resource} free.`),
        h("h3", "Levels"), levelTable(topology.levels, of),
        h("h3", "Domains"), h("ul", topology.domains.map((domain) => domainRow(domain, of(domain)))),
      ]);
}
