// The pieces from which views are laid out.

import { h, newId } from "../dom.js";
import { number } from "../format.js";

export const page = (title, lede, ...content) =>
  h("div.page", h("div.heading", h("h1", title), lede && h("p.lede", lede)), content);

export const section = (title, count, ...content) =>
  h("section", h("h2", title, count !== null && h("span.tally", number(count))), content);

/** A list of terms and what they are. A term with nothing to say is left out. */
export function details(entries) {
  const given = Object.entries(entries).filter(([, value]) => (Array.isArray(value) ? value.length : value));
  return h(
    "dl.details",
    given.map(([term, value]) => h("div", h("dt", term), h("dd", value))),
  );
}

/** One choice among a few, as radio buttons. Each option is `[value, label, count]`. */
export function choice(label, options, chosen, choose) {
  const name = newId();
  return h(
    "div.choice",
    { role: "radiogroup", "aria-label": label },
    options.map(([value, text, count]) =>
      h(
        "label",
        h("input", { type: "radio", name, value, checked: value === (chosen ?? ""), onchange: () => choose(value) }),
        text,
        count !== undefined && h("span.tally", number(count)),
      ),
    ),
  );
}

/** A form of one field, in which Enter submits. */
export function askFor({ label, placeholder, value, action }, submit) {
  const field = h("input", { type: "search", "aria-label": label, placeholder, value, "data-first": !value });
  Object.assign(field, { spellcheck: false, autocomplete: "off" });
  function onsubmit(event) {
    event.preventDefault();
    submit(field.value.trim());
  }
  return h("form.ask", { onsubmit }, field, h("button.primary", action));
}
