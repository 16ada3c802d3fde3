// Drawing again without disturbing the reader: no click is lost, and the row that they are on stays where it is.

const LONGEST_PRESS_MS = 3000;

const panels = () => [...document.querySelectorAll("main > .panel")];
const top = (element) => element.getBoundingClientRect().top;

function isInView(element, panel) {
  const [inner, outer] = [element.getBoundingClientRect(), panel.getBoundingClientRect()];
  return inner.bottom > outer.top && inner.top < outer.bottom;
}

/** The rows that the reader may be on, the likeliest first. The first that outlasts the drawing is kept in place. */
function anchors(panel) {
  const selected = getSelection().isCollapsed ? null : getSelection().anchorNode?.parentElement;
  const attended = [selected, panel.querySelector("li:hover"), panel.querySelector(":focus"), panel.querySelector("[aria-current]")];
  const others = panel.scrollTop ? panel.querySelectorAll("li, tr, h3") : [];
  return [...attended, ...others]
    .filter((element) => element && panel.contains(element) && !element.closest(".title") && isInView(element, panel))
    .map((element) => [element, top(element)]);
}

export function keepingPlace(draw) {
  const before = panels().map((panel) => [panel, anchors(panel)]);
  const focused = document.activeElement?.dataset.key;
  draw();
  for (const [panel, candidates] of before) {
    const [element, was] = candidates.find(([each]) => each.isConnected) ?? [];
    if (element) panel.scrollTop += top(element) - was;
  }
  // A job that starts moves to another section, and gets a new element there.
  if (focused && document.activeElement === document.body) {
    document.querySelector(`[data-key="${CSS.escape(focused)}"]`)?.focus({ preventScroll: true });
  }
}

/** Wraps `draw` so that it waits while a button of the mouse, or a finger, is down. */
export function afterPresses(draw) {
  let pressed = null;
  let owed = false;
  function release() {
    clearTimeout(pressed);
    pressed = null;
    if (owed) draw();
    owed = false;
  }
  addEventListener("pointerdown", () => {
    clearTimeout(pressed);
    pressed = setTimeout(release, LONGEST_PRESS_MS);
  });
  for (const type of ["pointerup", "pointercancel"]) addEventListener(type, () => setTimeout(release)); // the click comes first
  return () => (pressed === null ? draw() : (owed = true));
}

/** After a link has been followed: each panel shows what is chosen in it, or else its start if it has a new subject. */
export function reveal(renewed) {
  for (const panel of panels()) {
    if (renewed.includes(panel.id)) panel.scrollTop = 0;
    panel.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
  }
}
