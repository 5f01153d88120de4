// The moves from old things to new ones, with the uses that remain.

import { h } from "../dom.js";
import { counted, day, groupBy, number, shortName } from "../format.js";
import { icon } from "../parts/icons.js";
import { choice, page, section } from "../parts/layout.js";
import { listOf } from "../parts/paged.js";
import { empty, region } from "../parts/states.js";
import { prose } from "../parts/text.js";
import { progress, remainingUses, usesLeft } from "../parts/uses.js";

const PAGE = 200;
const SCOPES = [
  ["", "With a replacement"],
  ["1", "All deprecations"],
];

export async function migrations(context) {
  const summary = h("span", { role: "status" });
  let loaded = [];

  async function load() {
    const { all } = context.params;
    const answer = await context.call("migrations", { all: Boolean(all), offset: loaded.length, limit: PAGE });
    if (all === context.params.all) loaded = [...loaded, ...answer.migrations];
    return answer.total;
  }

  function show(total) {
    const noun = context.params.all ? "deprecation" : "migration";
    const uses = loaded.reduce((sum, each) => sum + (each.remaining?.total ?? 0), 0);
    const isCounted = loaded.some((each) => each.remaining);
    const among = loaded.length < total ? ` among the first ${number(loaded.length)}` : "";
    summary.textContent = `${counted(total, noun)} in force${isCounted ? `, with ${counted(uses, "use")} left${among}` : ""}`;
    if (!total) return empty(`No ${noun} is recorded`, 'Write one with `tenure remember "We moved from A to B"`.');
    const groups = groupBy(
      loaded.toSorted((one, other) => outsideTests(other) - outsideTests(one)),
      stageOf,
    );
    const group = (name, title, note, first) =>
      groups.has(name) &&
      section(
        title,
        groups.get(name).length,
        note && h("p.note", note),
        listOf("ul.rows.migrations", groups.get(name), (each) => row(context, each), first),
      );
    const unknown = context.base.has_tree
      ? "These name nothing that can be found in the code."
      : "These name nothing that can be found, or the base has no code graph: `tenure publish` sends one.";
    return [
      group("open", "Under way", null, 25),
      group("tests", "Left only in tests", null, 10),
      group("done", "No uses left", null, 10),
      group("unknown", "Not counted", prose(unknown), isCounted ? 10 : 50),
      loaded.length < total &&
        h("button.more", { onclick: results.reload }, `Load the next ${number(Math.min(PAGE, total - loaded.length))}`),
    ];
  }

  function choose(all) {
    context.note({ all });
    loaded = [];
    results.reload();
  }

  const results = region(load, show);
  await results.reload();
  return page(
    "Migrations",
    summary,
    h("div.toolbar", choice("Which", SCOPES, context.params.all, choose)),
    results.element,
  );
}

const outsideTests = ({ remaining }) => (remaining ? remaining.total - remaining.in_tests : 0);

function stageOf(migration) {
  if (!migration.remaining) return "unknown";
  return outsideTests(migration) ? "open" : migration.remaining.total ? "tests" : "done";
}

function row(context, { fact, remaining }) {
  const [old = fact.topic ?? "unnamed", ...others] = fact.about.map(shortName);
  const move = h(
    "a.move",
    { href: context.href("fact", { id: fact.id }), "data-row": true },
    h("code", old),
    others.length > 0 && h("span.muted", `+${others.length}`),
    fact.replacement && [icon("arrow"), h("span.unseen", " to "), h("code.new", shortName(fact.replacement))],
  );
  return h(
    "li",
    { "data-scope": true },
    h("div", move, h("p.because", prose(fact.text))),
    h(
      "div.state",
      outsideTests({ remaining }) > 0 && progress(remaining),
      h("time.muted", `since ${day(fact.valid_from)}`),
    ),
    remaining?.total > 0 ? disclosure(context, remaining) : remaining?.guesses > 0 && h("p.note", usesLeft(remaining)),
  );
}

/** The places are drawn when they are first asked for. */
function disclosure(context, remaining) {
  const element = h("details", h("summary", usesLeft(remaining)));
  element.addEventListener("toggle", () => element.append(h("div", remainingUses(context, remaining))), { once: true });
  return element;
}
