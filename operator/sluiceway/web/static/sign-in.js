// The shared page's form for a Kubernetes token.

import { h } from "./dom.js";
import { signIn } from "./polling.js";
import { state } from "./state.js";

function submit(event) {
  event.preventDefault();
  signIn(event.target.elements.token.value);
}

export function signInForm() {
  return h("form.panel", { id: "sign-in", onSubmit: submit },
    h("h2", "Sign in"),
    h("p", "You will see the jobs of the namespaces in which you may list Workloads."),
    !isSecureContext && h("p.note", "This connection is not encrypted, so others on the network could read your token."),
    h("label", { for: "token" }, "Kubernetes token"),
    h("input", { id: "token", type: "password", required: true, autofocus: true, autocomplete: "off" }),
    h("p.bad", { role: "alert" }, state.signIn),
    h("button.primary", "Sign in"),
    h("p.muted", "Paste the token that kubectl uses, or one from ", h("code", "kubectl create token ACCOUNT"), ". It is kept until you close this tab."));
}
