// Elements for Preact, which changes only what differs. Strings only ever become text nodes.

import { h as element } from "./vendor/preact.mjs";

const areProperties = (value) => Object.getPrototypeOf(value ?? "") === Object.prototype && !("props" in value);

/** h("a.item.wide", {href}, ...children). The properties are optional, and false, null and "" are no children. */
export function h(tagAndClasses, ...children) {
  const [tag, ...classes] = tagAndClasses.split(".");
  const properties = areProperties(children[0]) ? children.shift() : {};
  const names = [...classes, properties.class].filter(Boolean).join(" ");
  return element(tag, { ...properties, class: names || null }, ...children);
}

/** A row that keeps its element, its focus and its place on the screen while others come and go. */
export const keyed = (key) => ({ key, "data-key": key });

export function menu(label, choices, value, onChoose) {
  return h("select", { "aria-label": label, value, onChange: (event) => onChoose(event.target.value) },
    Object.entries(choices).map(([name, text]) => h("option", { value: name }, text)));
}

export function table(headings, rows) {
  return h("table", h("thead", h("tr", headings.map((heading) => h("th", { scope: "col" }, heading)))), h("tbody", rows));
}

/** Its label stands in for the table's heading where the panel is too narrow for columns. */
export const cell = (tag, label, ...children) => h(tag, { "data-label": label }, ...children);

export function bar(used, quota) {
  const part = (tag, size) => h(tag, { style: { width: `${(100 * size) / (Math.max(used, quota) || 1)}%` } });
  return h("span.bar", part("span.own", Math.min(used, quota)), part("span.over", Math.max(0, used - quota)));
}
