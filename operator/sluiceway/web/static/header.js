// Search, who is signed in, and whether what is shown is still true.

import { addressWith, chosen } from "./address.js";
import { h } from "./dom.js";
import { PATIENCE_MS, hasToken, refresh, signOut } from "./polling.js";
import { state, update } from "./state.js";
import { clock, listed, nameOf } from "./words.js";

/** Null while both the server and the cluster answer. */
export function staleness() {
  const { view, failure, answeredAt } = state;
  const silent = Date.now() - answeredAt > 2 * PATIENCE_MS && "Waiting for the page's server.";
  const why = failure || silent || view?.contact.problem;
  return why && state.signIn === null ? { why, since: view?.contact.time } : null;
}

function status() {
  const { view } = state;
  const show = (tone, text) => h(`span.${tone}`, { id: "status", role: "status" }, text);
  if (staleness()) return show("bad", "Stale");
  if (!view) return show("wait", "Loading");
  return view.behind ? show("wait", `As of ${clock(view.time)}`) : show("good", "Live");
}

/** A search is one step in the history, however many keys it takes. */
function search(event) {
  const address = addressWith({ search: event.target.value });
  if (history.state?.searching) history.replaceState(history.state, "", address);
  else history.pushState({ searching: true }, "", address);
  update({ pane: "workloads", limits: {} });
  refresh();
}

export function header() {
  const name = state.view?.viewer.name;
  const label = "Find a job or queue";
  return h("header",
    h("img", { src: "icon.svg", alt: "", width: 24, height: 24 }),
    h("h1", "Sluiceway"),
    state.signIn === null && [
      h("input", { id: "search", type: "search", placeholder: label, "aria-label": label, autocomplete: "off", value: chosen().get("search") ?? "", onInput: search }),
      status(),
    ],
    name && h("span.muted", { id: "viewer" }, h("span", { title: name }, name), hasToken() && h("button.link", { onClick: signOut }, "Sign out")));
}

export function scope({ namespaces }) {
  if (!namespaces.length) return "You may not list Workloads in any namespace that has a queue";
  return `Only the jobs of namespace${namespaces.length > 1 ? "s" : ""} ${listed(namespaces)} are shown`;
}

export function notes() {
  const stale = staleness();
  return h("div", { id: "notes" },
    stale && h("p.bad", { role: "alert" }, stale.since && h("b", `Last contact with the cluster: ${clock(stale.since)}. `), stale.why),
    state.view?.notes.map((note) => h("p", note)));
}

function subjectOf({ explanation, usage, workers, history, asked }) {
  if (explanation) return nameOf(explanation.workload);
  return usage ? "Usage" : workers ? "Worker clusters" : history ? "History" : asked.get("topology");
}

export function title() {
  const view = state.view && !state.overdue ? state.view : null;
  const search = view?.asked.get("search");
  const subject = view && subjectOf(view);
  const list = search ? `“${search}”` : view?.asked.get("queue");
  return [staleness() && "Stale", state.signIn !== null && "Sign in", subject, list, "Sluiceway"].filter(Boolean).join(" · ");
}
