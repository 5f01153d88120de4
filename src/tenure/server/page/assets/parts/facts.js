// A fact in a list.

import { h } from "../dom.js";
import { day } from "../format.js";
import { listOf } from "./paged.js";
import { prose } from "./text.js";

export const badge = (status) => h("span.badge", { "data-status": status }, status);

/** A followed base may hold a fact with the same id as one of the project's. */
export const qualified = (fact) => (fact.base ? `${fact.base}:${fact.id}` : fact.id);

export const factLink = (context, fact) =>
  h("a.says", { href: context.href("fact", { id: qualified(fact) }), "data-row": true }, prose(fact.text));

export const period = (fact) =>
  fact.valid_to ? `${day(fact.valid_from)} to ${day(fact.valid_to)}` : `since ${day(fact.valid_from)}`;

export function setting(fact) {
  if (!fact.value) return fact.topic;
  return `${fact.topic} ${fact.status === "uncertain" ? "last known as" : "="} ${fact.value}`;
}

/** The small print under a fact's text. A current fact has no badge, so that the others stand out. */
export function factMeta(fact, ...more) {
  return h(
    "p.meta",
    fact.status !== "current" && badge(fact.status),
    h("span.kind", fact.kind),
    fact.topic && h("code", setting(fact)),
    fact.scope.length > 0 && h("span", `only in ${fact.scope.join(", ")}`),
    fact.origin !== "remembered" && h("span", fact.origin),
    fact.base && h("span", `from ${fact.base}`),
    more.map((text) => text && h("span", text)),
  );
}

export function factList(context, facts, first) {
  const row = (fact) => h("li", { "data-scope": true }, factLink(context, fact), factMeta(fact, period(fact)));
  return listOf("ul.rows.facts", facts, row, first);
}
