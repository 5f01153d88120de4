// Ask for a token.

import { h } from "../dom.js";
import { prose } from "../parts/text.js";

export function signIn(problem, submit) {
  // A header cannot carry anything else, so the form refuses it with a better message than `fetch` has.
  const printable = { pattern: String.raw`\s*[!-~]+\s*`, title: "A token has no spaces or accents." };
  const field = h("input", { type: "password", id: "token", required: true, autocomplete: "off", ...printable });
  function onsubmit(event) {
    event.preventDefault();
    submit(field.value.trim());
  }
  return h(
    "main.gate",
    h("img", { src: "assets/icon.svg", alt: "" }),
    h("h1", "Sign in to Tenure"),
    problem && h("div.failure", { role: "alert" }, h("p", prose(problem))),
    h("form", { onsubmit }, h("label", { for: "token" }, "Token"), field, h("button.primary", "Sign in")),
    h("p.muted", prose("On a team's server, `tenure token create` makes one. It is kept only while the page is open.")),
    h("p.muted", prose("For a project on your own machine, run `tenure ui`, which signs you in.")),
  );
}
