// The last days' usage from the ledger: a column for each day, split by LocalQueue, ClusterQueue, user or flavor.

import { addressOfUsage, chosen, remember } from "./address.js";
import { h, keyed, menu } from "./dom.js";
import { shortResource } from "./words.js";

const SPLITS = { local_queue: "LocalQueue", cluster_queue: "ClusterQueue", user: "User", flavor: "Flavor" };
const COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#888888"];

const sum = (values) => values.reduce((total, value) => total + value, 0);
const hours = (value) => value.toLocaleString("en", { maximumFractionDigits: value < 100 ? 2 : 0 });
const nameOf = (line) => (line.name ?? "All others") || "Unknown";

function unitOf({ resource, unit }) {
  const name = shortResource(resource);
  return unit === "hours" ? `${name.replace(/^[cgt]pu$/, (short) => short.toUpperCase())}-hours` : unit;
}

export function usageLink(view) {
  const properties = { href: addressOfUsage("local_queue"), ...keyed("usage="), "aria-current": view.asked.get("usage") ? "true" : null };
  return view.hasUsage && h("a.item", properties, "Usage");
}

function columns(days, shown) {
  const { lines, resource } = shown;
  const unit = unitOf(shown);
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

/** Three columns fit any screen, so this table keeps its headings. */
function totalsTable(split, shown) {
  const row = (name, used, lost) => h("tr", h("th", { scope: "row" }, name), h("td", hours(used)), h("td", hours(lost)));
  const swatch = (place) => h("span.swatch", { style: { background: COLOURS[Math.min(place, COLOURS.length - 1)] } });
  const heading = (text, unit) => h("th", { scope: "col" }, text, unit && h("div", unit));
  const { totals } = shown;
  return h("table.figures",
    h("thead", h("tr", heading(SPLITS[split]), heading("Used", unitOf(shown)), heading("Preempted", unitOf(shown)))),
    h("tbody",
      row("Total", sum(totals.map((total) => total.hours)), sum(totals.map((total) => total.preemptedHours))),
      totals.map((total, place) => row([swatch(place), nameOf(total)], total.hours, total.preemptedHours))));
}

export function usagePanel({ usage: { split, days, resources } }) {
  const shown = resources.find(({ resource }) => resource === chosen().get("resource")) ?? resources[0];
  const choices = Object.fromEntries(resources.map(({ resource }) => [resource, resource]));
  return h("article", { key: "usage" },
    h("div.spread.wrapping",
      h("h2", `Usage in ${days.length} days`),
      menu("Split by", SPLITS, split, (name) => location.assign(addressOfUsage(name))),
      shown && menu("Resource", choices, shown.resource, (resource) => remember({ resource }))),
    shown ? [columns(days, shown), totalsTable(split, shown)] : h("p.empty", "Nothing was used in your namespaces."));
}
