// Asking the server, again and again. A token is kept for this tab only, and sent to nobody else.

import { chosen } from "./address.js";
import { state, update } from "./state.js";

const PAUSE_MS = 1000;
const OVERDUE_MS = 300;
const SHORT_PAUSE_MS = 700; // while the server says that more is coming
export const PATIENCE_MS = 5000;

let timer;
let overdueTimer;
let latest = 0;

async function ask(asked) {
  const token = sessionStorage.getItem("token");
  const query = new URLSearchParams({ ...Object.fromEntries(asked), ...state.limits });
  try {
    const headers = token ? { Authorization: `Bearer ${token}` } : {};
    const reply = await fetch(`view?${query}`, { headers, redirect: "manual", signal: AbortSignal.timeout(PATIENCE_MS) });
    if (reply.ok) return { view: { ...(await reply.json()), asked }, answeredAt: Date.now(), failure: "", overdue: false, signIn: null };
    // A proxy that has signed the viewer in answers in one of these ways once that has run out.
    const refusedByProxy = reply.status === 401 && reply.headers.get("WWW-Authenticate") !== "Bearer";
    if (reply.type === "opaqueredirect" || refusedByProxy) return { failure: "Your session has ended: reload the page." };
    const message = reply.headers.get("Content-Type")?.startsWith("text/plain") ? await reply.text() : "";
    if (reply.status === 401 && !token && message !== "Sign in.") return { failure: `The proxy's token is refused. ${message}` };
    if (reply.status === 401) return { view: null, failure: "", signIn: token ? message : "" };
    return { failure: message || `The page's server answers with status ${reply.status}.` };
  } catch {
    return { failure: "The page's server does not answer." };
  }
}

export async function refresh() {
  clearTimeout(timer);
  const turn = ++latest;
  const isUnanswered = () => Boolean(state.view) && `${state.view.asked}` !== `${chosen()}`;
  clearTimeout(overdueTimer);
  overdueTimer = setTimeout(() => isUnanswered() === state.overdue || update({ overdue: isUnanswered() }), state.failure ? 0 : OVERDUE_MS);
  const outcome = await ask(chosen());
  if (turn !== latest) return;
  // The form is all that someone who is signing in can see.
  update(outcome.failure && state.signIn !== null ? { signIn: outcome.failure } : outcome);
  const pause = outcome.view?.estimating || outcome.view?.behind ? SHORT_PAUSE_MS : PAUSE_MS;
  if (state.signIn === null) timer = setTimeout(() => document.hidden || refresh(), pause);
  else sessionStorage.removeItem("token");
}

export const hasToken = () => sessionStorage.getItem("token") !== null;

export function signIn(text) {
  // A terminal wraps a long token, and people copy the header's first word with it.
  const token = text.trim().replace(/^Bearer\s+/i, "").replace(/\s/g, "");
  if (!/^[!-~]+$/.test(token)) return update({ signIn: "That is not a token." });
  sessionStorage.setItem("token", token);
  refresh();
}

export function signOut() {
  sessionStorage.removeItem("token");
  update({ view: null });
  refresh();
}
