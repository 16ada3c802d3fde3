// What is chosen lives in the address after the #, so that Back and reload work. Strings only ever become text nodes.

const REFRESH_MS = 2000;
const LIVE_MS = 15000;
const byId = (id) => document.getElementById(id);
const chosen = () => new URLSearchParams(location.hash.slice(1));
let now = 0;

function h(tagAndClasses, ...children) {
  const [tag, ...classes] = tagAndClasses.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  element.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

function addressWith(key, value) {
  const next = chosen();
  value ? next.set(key, value) : next.delete(key);
  return `#${next}`;
}

function link(tag, key, value, ...children) {
  const element = h(tag, ...children);
  element.href = addressWith(key, value);
  element.dataset.key = `${key}=${value}`;
  if ((chosen().get(key) ?? "") === value) element.setAttribute("aria-current", "true");
  return element;
}

function duration(seconds) {
  let left = Math.max(0, Math.round(seconds));
  const parts = [];
  for (const [unit, length] of [["d", 86400], ["h", 3600], ["m", 60], ["s", 1]]) {
    const count = Math.floor(left / length);
    left %= length;
    if (count || parts.length) parts.push(count ? count + unit : "");
  }
  return parts.slice(0, 2).join("") || "0s";
}

const secondsTo = (time) => (Date.parse(time) - now) / 1000;
const fromNow = (time) => (secondsTo(time) < 1 ? "now" : `in ${duration(secondsTo(time))}`);
const nameOf = (row) => row.job ?? `workload/${row.name}`;
const keyOf = (row) => `${row.namespace}/${row.name}`;
const requestsOf = (row) => Object.entries(row.requests).map(([name, size]) => `${size.text} ${name}`).join(", ");
const badge = (row) => h(`span.badge.${row.state}`, row.state);
const joined = (...parts) => parts.filter(Boolean).join(" · ");
const countsOf = (queue) => `${queue.running} running · ${queue.waiting} waiting`;

// Queues

function bar(used, quota) {
  const whole = Math.max(used, quota) || 1;
  const [own, over] = [h("span.own"), h("span.over")];
  own.style.width = `${(100 * Math.min(used, quota)) / whole}%`;
  over.style.width = `${(100 * Math.max(0, used - quota)) / whole}%`;
  return h("span.bar", own, over);
}

function useCells({ flavor, resource, quota, used, borrowed }) {
  return [
    h("span", `${flavor} ${resource.split("/").pop()}`),
    quota ? bar(used.value, quota.value) : h("span"),
    h(borrowed?.value ? "span.borrowed" : "span", used.text, quota && ` / ${quota.text}`),
  ];
}

function queueItem(queue) {
  const borrowed = queue.resources.filter((use) => use.borrowed?.value);
  const content = [
    h("div.spread",
      h("span", h("b", queue.namespace ? keyOf(queue) : queue.name), queue.kind === "Cohort" && h("span.muted", " cohort")),
      h("span.muted", countsOf(queue))),
    queue.problem ? h("p.muted.bad", queue.problem) : null,
    h("div.uses.muted", queue.resources.map(useCells)),
    borrowed.length ? h("p.muted.borrowed", `borrows ${borrowed.map((use) => `${use.borrowed.text} ${use.resource}`).join(", ")}`) : null,
  ];
  const target = { ClusterQueue: queue.name, LocalQueue: queue.parent }[queue.kind];
  const item = target ? link("a.item", "queue", target, content) : h("div.item", content);
  item.style.paddingLeft = `${14 + 14 * Math.min(queue.depth, 6)}px`;
  return item;
}

function queuesPanel(queues) {
  // LocalQueues stand in for the ClusterQueues that the user may not read.
  const shown = queues.filter((queue) => queue.kind !== "LocalQueue" || queue.depth === 0);
  return [
    h("h2.title", "Queues"),
    link("a.item", "queue", "", "All queues"),
    shown.length ? shown.map(queueItem) : h("p.empty", "There are no queues yet."),
  ];
}

// Workloads

function timing(row) {
  if (row.estimatedStart) return row.estimatedStart.time ? `starts ${fromNow(row.estimatedStart.time)}` : "start unknown";
  return row.endsBy && `≤ ${duration(secondsTo(row.endsBy))} left`;
}

function workloadItem(row) {
  const age = `${duration(-secondsTo(row.created))} old`;
  return link("a.item.workload", "workload", keyOf(row),
    h("span.position", row.position),
    h("div",
      h("div.spread", h("b", nameOf(row)), badge(row)),
      h("div.spread.muted", h("span", joined(row.namespace, `priority ${row.priority}`, age)), h("span", timing(row))),
      row.state !== "Running" && h("p.muted", row.reason)));
}

function workloadsPanel({ count, first }, queues) {
  const name = chosen().get("queue");
  const queue = queues.find((each) => each.kind === "ClusterQueue" && each.name === name);
  const startsGroup = (row, index) => !name && (!index || first[index - 1].clusterQueue !== row.clusterQueue);
  return [
    h("div.title", h("h2", name ?? "Workloads"), queue && h("p.muted", joined(queue.strategy, ...queue.policy))),
    first.map((row, index) => [startsGroup(row, index) && h("p.group.muted", row.clusterQueue ?? "In no queue"), workloadItem(row)]),
    count === 0 && h("p.empty", chosen().get("search") ? "No job matches." : "Nothing waits or runs here."),
    count > first.length && h("p.empty", `${count - first.length} more. Choose a queue, or search.`),
  ];
}

// The explanation

const bullets = (sentences) => h("ul", sentences.map((sentence) => h("li", sentence)));
const table = (rows) => h("table", h("tbody", rows));

function quotaTable(options) {
  const several = new Set(options.map((option) => option.podSets.join())).size > 1;
  const headings = ["Flavor", "Resource", "Needs", "Free", "Short", "At most", "Held by"];
  const rows = options.map((option) => {
    const where = () => h("td", several ? `${option.podSets.join(", ")}: ${option.flavor}` : option.flavor);
    if (option.objection) return h("tr.muted", where(), Object.assign(h("td", `It ${option.objection}`), { colSpan: 6 }));
    return option.resources.map((need) => h("tr", where(), h("td", need.resource), h("td", need.needed.text),
      h("td", need.free.text, need.reserved.value ? h("div.muted", `${need.reserved.text} reserved`) : null),
      need.short.value ? h("td.bad", h("b", need.short.text)) : h("td", "–"),
      h(need.needed.value > need.most.value ? "td.bad" : "td", need.most.text),
      h("td", need.heldBy.slice(0, 3).map((held) => `${held.clusterQueue} ${held.amount.text}`).join(", "), need.heldBy.length > 3 && ", …")));
  });
  return table([h("tr", headings.map((heading) => h("th", heading))), rows]);
}

function workloadTable({ count, first }) {
  const rows = first.map((row) => h("tr",
    h("td", link("a", "workload", keyOf(row), nameOf(row))), h("td", row.clusterQueue),
    h("td", requestsOf(row)), h("td.muted", timing(row) || row.state.toLowerCase())));
  return [table(rows), count > first.length && h("p.muted", `and ${count - first.length} more`)];
}

function explanationPanel(explanation) {
  if (!explanation) {
    return h("p.empty", chosen().get("workload") ? "This workload is gone." : "Choose a job to see why it waits.");
  }
  const { workload: row, remedies, flavors, holders, ahead, preemption, policy, notes } = explanation;
  const section = (title, present, content) => Boolean(present) && [h("h3", title), content()];
  const start = row.estimatedStart;
  return [
    h("div.spread", h("h2", nameOf(row)), badge(row)),
    h("p.muted", joined(row.namespace, row.localQueue && `LocalQueue ${row.localQueue}`, row.position && `position ${row.position}`, requestsOf(row))),
    h("p.reason", `${row.reason.replace(/\.$/, "")}.`),
    notes.map((note) => h("p.note", note)),
    start && h("div.start", h("b", start.time ? `Estimated start: ${fromNow(start.time)}` : "Estimated start: unknown"), h("p.muted", start.basis)),
    section("What would let it start", remedies.length, () => bullets(remedies.map((remedy) => remedy.text))),
    section("Quota", flavors.length, () => quotaTable(flavors)),
    section("Holding what it needs", holders.count, () => workloadTable(holders)),
    section("Ahead in line", ahead.count, () => workloadTable(ahead)),
    section("Preemption", preemption, () => [h("p", preemption.summary), workloadTable(preemption.victims.count ? preemption.victims : preemption.candidates)]),
    section("Queue policy", policy.length, () => bullets(policy)),
  ];
}

// Keeping it up to date

function fill(id, content, { spareSelection }) {
  const panel = byId(id);
  const fresh = h("div", content);
  const selection = getSelection();
  if (panel.firstChild?.isEqualNode(fresh)) return;
  if (spareSelection && !selection.isCollapsed && panel.contains(selection.anchorNode)) return; // someone is copying
  const focused = panel.contains(document.activeElement) && document.activeElement.dataset.key;
  panel.replaceChildren(fresh);
  [...panel.querySelectorAll("a")].find((each) => each.dataset.key === focused)?.focus({ preventScroll: true });
}

// A large cluster takes long to work through, so its view is renewed less often.
const freshness = (time) => (Date.now() - time < LIVE_MS ? "Live" : `As of ${time.toLocaleTimeString()}`);

let timer;
let latest = 0;

async function refresh(options = { spareSelection: false }) {
  clearTimeout(timer);
  const turn = ++latest;
  const view = await fetch(`view?${chosen()}`).then((reply) => (reply.ok ? reply.json() : null)).catch(() => null);
  if (turn !== latest) return;
  timer = setTimeout(() => document.hidden || refresh({ spareSelection: true }), REFRESH_MS);
  byId("status").textContent = view ? freshness(new Date(view.queues.time)) : "sluiceway ui does not answer";
  byId("status").classList.toggle("bad", !view);
  if (!view) return;
  now = Date.parse(view.queues.time);
  fill("notes", view.queues.notes.map((note) => h("p", note)), options);
  fill("queues", queuesPanel(view.queues.items), options);
  fill("workloads", workloadsPanel(view.workloads, view.queues.items), options);
  fill("explanation", explanationPanel(view.explanation), options);
}

function follow() {
  byId("search").value = chosen().get("search") ?? "";
  refresh();
}

byId("search").addEventListener("input", (event) => {
  history.replaceState(null, "", addressWith("search", event.target.value));
  refresh();
});
addEventListener("hashchange", follow);
document.addEventListener("visibilitychange", () => document.hidden || refresh());
follow();
