// The last days' usage from the ledger: a column for each day, split by LocalQueue, ClusterQueue, user or flavor.

import { addressOfUsage } from "./address.js";
import { cell, h, keyed, menu, table } from "./dom.js";
import { state, update } from "./state.js";

const SPLITS = { local_queue: "LocalQueue", cluster_queue: "ClusterQueue", user: "User", flavor: "Flavor" };
const COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#888888"];

const sum = (values) => values.reduce((total, value) => total + value, 0);
const hours = (value) => value.toLocaleString("en", { maximumFractionDigits: value < 100 ? 2 : 0 });
const nameOf = (line) => (line.name ?? "All others") || "Unknown";

export function usageLink(view) {
  const properties = { href: addressOfUsage("local_queue"), ...keyed("usage="), "aria-current": view.usage ? "true" : null };
  return view.hasUsage && h("a.item", properties, "Usage");
}

function columns(days, { lines, unit, resource }) {
  const totals = days.map((_, day) => sum(lines.map((line) => line.hours[day])));
  const highest = Math.max(...totals);
  const column = (date, day) => h("div", { title: `${date}: ${hours(totals[day])} ${unit}` },
    lines.map((line, place) => h("span", { style: { height: `${(100 * line.hours[day]) / (highest || 1)}%`, background: COLOURS[place] } })));
  return [
    h("p.muted", `The busiest day had ${hours(highest)} ${unit}. Days are in UTC.`),
    h("div.columns", { role: "img", "aria-label": `${unit} of ${resource} for each day` }, days.map(column)),
    h("div.spread.muted", h("span", days[0]), h("span", days.at(-1))),
  ];
}

function totals(split, { lines, unit }) {
  return table([SPLITS[split], `Used, in ${unit}`, "Lost to preemption"], lines.map((line, place) => h("tr",
    h("td.lead", h("span.swatch", { style: { background: COLOURS[place] } }), nameOf(line)),
    cell("td", "Used", hours(sum(line.hours))),
    cell("td", "Lost", hours(line.preemptedHours)))));
}

export function usagePanel({ usage: { split, days, resources } }) {
  const shown = resources.find((each) => each.resource === state.usageResource) ?? resources[0];
  const choices = Object.fromEntries(resources.map(({ resource }) => [resource, resource]));
  return h("article", { key: "usage" },
    h("div.spread",
      h("h2", `Usage in ${days.length} days`),
      menu("Split by", SPLITS, split, (chosen) => (location.hash = addressOfUsage(chosen))),
      shown && menu("Resource", choices, shown.resource, (usageResource) => update({ usageResource }))),
    shown ? [columns(days, shown), totals(split, shown)] : h("p.empty", "Nothing was used in your namespaces."));
}
