// The history: each team's use and waits over the last days, and the latest jobs, also those that are gone.

import { addressOfHistory, addressOfWorkload, chosen, remember } from "./address.js";
import { h, keyed, menu, table } from "./dom.js";
import { clock, duration, number, shortResource } from "./words.js";

const LATEST = "*";

const sum = (values) => values.reduce((total, value) => total + value, 0);
const hours = (value) => value.toLocaleString("en", { maximumFractionDigits: value < 100 ? 2 : 0 });
const unitOf = (resource, unit) => (unit === "hours" ? `${shortResource(resource).replace(/^[cgt]pu$/, (name) => name.toUpperCase())}-hours` : unit);

export function historyLink(view) {
  const properties = { href: addressOfHistory(LATEST), ...keyed("history="), "aria-current": view.asked.get("history") ? "true" : null };
  return view.hasHistory && h("a.item", properties, "History");
}

/** All teams share `highest`, so that their charts compare. */
function chart(tone, caption, days, values, highest, titleOf) {
  const column = (date, day) => h("div", { title: `${date}: ${titleOf(day)}` },
    h("span", { style: { height: `${values[day] ? Math.max(3, (100 * values[day]) / highest) : 0}%` } }));
  return h("figure",
    h("div.columns.small", { class: tone, role: "img", "aria-label": `For each day. In all: ${caption}` }, days.map(column)),
    h("figcaption.muted", caption));
}

function teamCharts({ days, units, teams, leftOut }, resource) {
  const unit = resource ? unitOf(resource, units[resource]) : "hours";
  const usedBy = (team) => team.hours[resource] ?? days.map(() => 0);
  const meanWaits = (team) => team.starts.map((starts, day) => (starts ? team.secondsToStart[day] / starts : 0));
  const mostUsed = Math.max(...teams.flatMap(usedBy));
  const longest = Math.max(...teams.flatMap(meanWaits));
  const both = (team) => {
    const used = usedBy(team);
    const waits = meanWaits(team);
    const starts = sum(team.starts);
    const mean = starts ? `${duration(sum(team.secondsToStart) / starts)} to start, on average` : "Nothing started";
    const waitTitle = (day) => `${number(team.starts[day])} started, after ${duration(waits[day])} on average. All jobs together waited ${duration(team.secondsWaited[day])}`;
    return h("section.team", keyed(`team=${team.namespace}`),
      h("div.spread", h("b", team.namespace), h("span.muted", `${number(starts)} started · ${duration(sum(team.secondsWaited))} waited in all`)),
      chart("running", `${hours(sum(used))} ${unit}`, days, used, mostUsed, (day) => `${hours(used[day])} ${unit}`),
      chart("waiting", mean, days, waits, longest, waitTitle));
  };
  if (!teams.length) return h("p.empty", "Nothing waited or ran in your namespaces.");
  return [
    h("p.muted", `A column for each day from ${days[0]}, in UTC. The highest stand for ${hours(mostUsed)} ${unit}, and for a mean wait of ${duration(longest)}.`),
    teams.map(both),
    leftOut > 0 && h("p.muted", `and ${number(leftOut)} namespaces that used less`),
  ];
}

function jobTable(jobs) {
  const row = (job) => h("tr", { key: job.uid },
    h("td.lead", h("a", { href: addressOfWorkload({ namespace: job.namespace, name: job.workload }), "data-key": `past=${job.uid}` }, job.job)),
    h("td.flow", job.namespace), h("td.flow", job.state), h("td.flow.muted", clock(job.submitted)));
  return jobs.length ? table(["Job", "Namespace", "State", "Submitted"], jobs.map(row)) : h("p.muted", "The history has no such job.");
}

function finder(name) {
  const find = (event) => event.key === "Enter" && location.assign(addressOfHistory(event.target.value.trim() || LATEST));
  return h("input", { id: "past-name", type: "search", placeholder: "A job's whole name", "aria-label": "Find a past job", defaultValue: name === LATEST ? "" : name, onKeyDown: find });
}

export function historyPanel({ history: { teams, jobs, notes }, asked }) {
  const resources = Object.keys(teams?.units ?? {});
  const resource = resources.find((name) => name === chosen().get("resource")) ?? resources[0];
  const name = asked.get("history");
  const coming = !notes.length && h("p.muted", "Asking the history…");
  const ofTeams = [
    h("div.spread", h("h3", "Use and waits of each team"),
      resource && menu("Resource", Object.fromEntries(resources.map((known) => [known, known])), resource, (picked) => remember({ resource: picked }))),
    teams ? teamCharts(teams, resource) : coming,
  ];
  return h("article", { key: "history" },
    h("div.spread.wrapping", h("h2", "History"), finder(name)),
    notes.map((note) => h("p.note", note)),
    name === LATEST && ofTeams,
    h("h3", name === LATEST ? "The latest jobs" : "Jobs of this name"),
    jobs ? jobTable(jobs) : coming);
}
