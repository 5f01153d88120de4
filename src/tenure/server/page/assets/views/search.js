// One question, put to memory and to the code, documents and history.

import { webAddress } from "../address.js";
import { h } from "../dom.js";
import { day, shortName } from "../format.js";
import { badge, factList } from "../parts/facts.js";
import { askFor, choice, page, section } from "../parts/layout.js";
import { empty, notices, region } from "../parts/states.js";
import { marked, nameLink, prose, webLink, wordsOf } from "../parts/text.js";

const AREAS = [
  ["", "Everything"],
  ["code", "Code"],
  ["docs", "Documents"],
  ["history", "History"],
];

export function search(context) {
  const { q: query } = context.params;
  const field = { label: "Question", placeholder: "A question, some words or a name", value: query, action: "Search" };
  const form = askFor(field, (q) => context.go("search", { q, in: context.params.in }));
  if (!query) {
    const advice = "Such as “why did we leave requests?”, “where are webhooks retried?”, or the name of a function.";
    return page("Search", null, form, empty("Ask memory, the code, its documents and its history", advice));
  }
  const facts = region(
    () => context.call("recall", { query }),
    (answer) => [
      answer.facts.length ? factList(context, answer.facts, 8) : h("p.muted", "No fact answers this."),
      notices(answer.notices),
    ],
  );
  const hits = region(
    () => context.call("search", { query, in: context.params.in ? [context.params.in] : [], limit: 25 }),
    (answer) => [
      answer.hits.length
        ? h(
            "ol.rows.hits",
            answer.hits.map((each) => hit(context, each, wordsOf(query))),
          )
        : h("p.muted", "Nothing was found."),
      notices(answer.notices),
    ],
  );
  facts.reload();
  hits.reload();
  const areas = choice("Where", AREAS, context.params.in, (area) => {
    context.note({ in: area });
    hits.reload();
  });
  return page(
    "Search",
    null,
    form,
    h(
      "div.results",
      section("Facts", null, facts.element),
      h("section", h("div.spread", h("h2", "Passages"), areas), hits.element),
    ),
  );
}

function hit(context, { source, path, line, symbol, text, title, time, status, reason, page }, words) {
  const where = path.startsWith("commit:")
    ? `commit ${path.slice(7, 17)}`
    : `${path}${line ? `:${line}` : page ? `, page ${page}` : ""}`;
  const isCode = source === "code";
  const heading = isCode
    ? nameLink(context, symbol ?? path, shortName(symbol ?? path))
    : h("strong", webLink(path, title ?? where));
  return h(
    "li",
    { "data-row": true, tabindex: -1 },
    heading,
    h(
      "p.meta",
      status && badge(status),
      h("span.kind", source),
      (isCode || title) && h("span", webAddress(path) ? new URL(path).host : where),
      time && h("span", day(time)),
    ),
    reason && h("p.because", prose(reason)),
    h(isCode ? "pre" : "p.passage", marked(text, words)),
  );
}
