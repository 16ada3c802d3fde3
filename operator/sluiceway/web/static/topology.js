// The nodes of a flavor that has a Topology: what is free in each domain, and how large a job each level still holds.

import { addressOfTopology } from "./address.js";
import { bar, cell, h, keyed, menu, table } from "./dom.js";
import { state, update } from "./state.js";
import { joined, number } from "./words.js";

export function topologyLinks(view) {
  const link = (flavor) => h("a.item", {
    href: addressOfTopology(flavor),
    ...keyed(`topology=${flavor}`),
    "aria-current": view.topology?.flavor === flavor ? "true" : null,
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

export function topologyPanel({ topology }) {
  const names = topology.resources.map((each) => each.resource);
  const resource = names.includes(state.topologyResource) ? state.topologyResource : topology.resource;
  const of = (owner) => owner.resources.find((each) => each.resource === resource);
  const choices = Object.fromEntries(names.map((name) => [name, name]));
  return h("article", { key: topology.flavor },
    h("div.spread", h("h2", `Flavor ${topology.flavor}`), menu("Resource", choices, resource, (topologyResource) => update({ topologyResource }))),
    h("p.muted", joined(`Topology ${topology.topology}`, `ready nodes: ${number(topology.nodes)}`)),
    topology.nodes === 0
      ? h("p.empty", "No ready node has the labels of the flavor and of every level.")
      : [
        h("p.reason", `${of(topology).free.text} of ${of(topology).allocatable.text} ${resource} free.`),
        h("h3", "Levels"), levelTable(topology.levels, of),
        h("h3", "Domains"), h("ul", topology.domains.map((domain) => domainRow(domain, of(domain)))),
      ]);
}
