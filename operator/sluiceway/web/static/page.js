// The page as a whole, and what makes it draw again.

import { chosen, DETAILS } from "./address.js";
import { h } from "./dom.js";
import { explanationPanel } from "./explanation.js";
import { header, notes, staleness, title } from "./header.js";
import { goTo, onKey } from "./keyboard.js";
import { historyPanel } from "./past.js";
import { refresh } from "./polling.js";
import { queuesPanel } from "./queues.js";
import { signInForm } from "./sign-in.js";
import { changes, state, update } from "./state.js";
import { afterPresses, keepingPlace, reveal } from "./steady.js";
import { topologyPanel } from "./topology.js";
import { usagePanel } from "./usage.js";
import { render } from "./vendor/preact.mjs";
import { workersPanel } from "./workers.js";
import { workloadsPanel } from "./workloads.js";

// By the field of the view that each needs.
const DETAILS_PANELS = { usage: usagePanel, topology: topologyPanel, workers: workersPanel, history: historyPanel };

function detailsPanel(view) {
  const field = Object.keys(DETAILS_PANELS).find((name) => view[name]);
  return (DETAILS_PANELS[field] ?? explanationPanel)(view);
}

// `subject` names the choices that give a panel something else to show.
const PANELS = [
  { id: "queues", label: "Queues", content: queuesPanel, subject: [] },
  { id: "workloads", label: "Jobs", content: workloadsPanel, subject: ["queue", "search", "order"] },
  { id: "explanation", label: "Details", content: detailsPanel, subject: DETAILS },
];

/** What was answered for another address must not pass for the answer to this one. */
function contentOf({ content, subject }, view) {
  if (!state.overdue) return content(view);
  const wanted = chosen();
  if (subject.every((key) => wanted.get(key) === view.asked.get(key))) return content({ ...view, asked: wanted });
  return h("p.empty", staleness() ? "This cannot be shown until the page's server answers." : "Loading…");
}

function panels(view) {
  return [
    h("nav", { id: "tabs", "aria-label": "Panels" },
      PANELS.map(({ id, label }) => h("button", { "aria-pressed": String(state.pane === id), onClick: () => goTo(id) }, label))),
    h("main", { class: staleness() && "stale" },
      PANELS.map(({ id, label, ...panel }) =>
        h("section.panel", { id, class: state.pane === id && "shown", "aria-label": label, tabIndex: -1 }, contentOf(panel, view)))),
  ];
}

let drawn = null; // the choices that are on the screen

function draw() {
  const { view, signIn } = state;
  keepingPlace(() => render([header(), notes(), signIn !== null && signInForm(), view && panels(view)], document.body));
  document.title = title();
  const differs = (key) => view.asked.get(key) !== drawn?.get(key);
  const renewed = view ? PANELS.filter(({ subject }) => subject.some(differs)) : [];
  if (renewed.length) reveal(renewed.map(({ id }) => id));
  drawn = view?.asked;
}

function follow() {
  const list = (choices) => `${choices?.get("queue")} ${choices?.get("search")}`;
  const detailed = DETAILS.some((key) => chosen().has(key));
  const reordered = drawn && chosen().get("order") !== drawn.get("order");
  const pane = detailed && !reordered ? "explanation" : "workloads";
  update({ pane, limits: list(chosen()) === list(drawn) ? state.limits : {} });
  // A narrow screen has just hidden the panel that had the focus.
  if (!document.activeElement.checkVisibility({ visibilityProperty: true })) document.getElementById(pane)?.focus();
  refresh();
}

changes.addEventListener("change", afterPresses(draw));
addEventListener("hashchange", follow);
addEventListener("click", (event) => event.target.closest("a")?.hash === location.hash && follow());
addEventListener("keydown", onKey);
document.addEventListener("visibilitychange", () => {
  if (document.hidden) return;
  refresh();
  setTimeout(() => update(), 500); // unless there is an answer by then, what the tab still shows is stale
});
follow();
