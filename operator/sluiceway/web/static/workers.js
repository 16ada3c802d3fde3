// MultiKueue's worker clusters: whether each is connected, and what runs there.

import { addressOfQueue, addressOfWorkers } from "./address.js";
import { h, keyed } from "./dom.js";
import { amounts, clock, joined, number } from "./words.js";
import { workloadTable } from "./workload-table.js";

export function workersLink(view) {
  const properties = { href: addressOfWorkers(), ...keyed("workers="), "aria-current": view.asked.get("workers") ? "true" : null };
  return view.hasWorkers && h("a.item", properties, "Worker clusters");
}

function connection(connected) {
  if (connected === null) return h("span.badge", "Connection unknown");
  return connected ? h("span.badge.Running", "Connected") : h("span.badge.Blocked", "Not connected");
}

function worker(view, { name, connected, since, problem, queues, running, waiting, requests }) {
  const links = queues.map((queue, place) => [place > 0 && ", ", h("a", { href: addressOfQueue(queue) }, queue)]);
  return h("section.worker", keyed(`worker=${name}`),
    h("div.spread", h("b", name), connection(connected)),
    h("p.muted", joined(`${number(running.count)} running`, amounts(requests), waiting > 0 && `${number(waiting)} waiting there`)),
    links.length > 0 && h("p.muted", "Takes jobs from ", links),
    problem && h("p.note", since && `Since ${clock(since)}: `, problem),
    workloadTable(view, running));
}

export function workersPanel(view) {
  return h("article", { key: "workers" },
    h("h2", "Worker clusters"),
    view.workers.length ? view.workers.map((one) => worker(view, one)) : h("p.empty", "There are no worker clusters to show."));
}
