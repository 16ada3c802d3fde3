// A job's waits and runs: a bar in proportion to their lengths, and a sentence for each.

import { h } from "./dom.js";
import { clock } from "./words.js";

const toneOf = (entry) => (entry.kind !== "Run" ? "waiting" : entry.eviction ? "evicted" : "running");

export function timeline(entries) {
  const known = entries.filter((entry) => entry.kind !== "Missing");
  const part = (entry) => h("span", { class: toneOf(entry), title: entry.text, style: { flexGrow: entry.seconds || 0.001 } });
  const total = known.reduce((seconds, entry) => seconds + entry.seconds, 0);
  return h("div.timeline",
    total > 0 && h("div.stretches", { "aria-hidden": "true" }, known.map(part)),
    h("ol", entries.map((entry) => h("li", { class: toneOf(entry) },
      h("time.muted", { dateTime: entry.start }, clock(entry.start)), h("p", entry.text)))));
}
