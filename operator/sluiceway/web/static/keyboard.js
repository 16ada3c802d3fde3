// "/" goes to the search, up and down move within a panel, and left and right between the panels.

import { update } from "./state.js";

const STOPS = "a[href], h3 button, button.more";

export function goTo(id) {
  update({ pane: id });
  requestAnimationFrame(() => {
    const panel = document.getElementById(id);
    const target = panel.querySelector("[aria-current]") ?? (id === "explanation" ? null : panel.querySelector(STOPS));
    (target ?? panel).focus();
  });
}

function step(panel, from, by) {
  const stops = [...panel.querySelectorAll(STOPS)];
  const start = from.closest("li")?.querySelector(STOPS) ?? from;
  stops[stops.indexOf(start) + by]?.focus();
}

export function onKey(event) {
  const { key, target } = event;
  const panel = target.closest("main > .panel");
  const beside = { ArrowLeft: panel?.previousElementSibling, ArrowRight: panel?.nextElementSibling }[key];
  const by = { ArrowUp: -1, ArrowDown: 1 }[key];
  if (event.altKey || event.ctrlKey || event.metaKey || (event.shiftKey && key !== "/")) return;
  if (target.id === "search" && (key === "ArrowDown" || key === "Enter")) goTo("workloads");
  else if (target.matches("input, select")) return;
  else if (key === "/") document.getElementById("search")?.focus();
  else if (beside) goTo(beside.id);
  else if (by && panel && panel.id !== "explanation") step(panel, target, by); // the explanation scrolls
  else return;
  event.preventDefault();
}
