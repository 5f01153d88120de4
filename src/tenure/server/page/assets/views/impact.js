// What depends on one symbol, file or package, and what a change to it touches.

import { address } from "../address.js";
import { h } from "../dom.js";
import { counted, fileName, groupBy, number, shortName } from "../format.js";
import { diagram } from "../parts/diagram.js";
import { factList } from "../parts/facts.js";
import { askFor, page, section } from "../parts/layout.js";
import { publishedAt, unanswered } from "../parts/lookup.js";
import { listOf } from "../parts/paged.js";
import { ripple } from "../parts/ripple.js";
import { empty, notices } from "../parts/states.js";
import { nameLink } from "../parts/text.js";
import { places } from "../parts/uses.js";
import { mostUsedList } from "./map.js";

const MOST_FOLLOWED = 4000;
const STEPS = ["Direct dependents", "Two steps away", "Further out"];

export async function impact(context) {
  const { name } = context.params;
  const field = {
    label: "Name",
    placeholder: "A symbol, file, folder, package or route",
    value: name,
    action: "Show impact",
  };
  const form = askFor(field, (given) => context.go("impact", { name: given }));
  let found;
  try {
    const asked = { names: [name], limit: MOST_FOLLOWED, org: !context.base.has_tree };
    found = await (name ? context.call("impact", asked) : context.call("explore"));
  } catch (error) {
    const missing = unanswered(context, error, (other) => context.href("impact", { name: other }));
    return page("Impact", null, error.type !== "no_graph" && form, missing);
  }
  if (!name) {
    const used = found.architecture.most_used;
    const start = used.length > 0 && section("Most used in this project", null, mostUsedList(context, used, 15));
    return page("Impact", "What a change would touch, and which tests to run", h("div.narrow", form, start));
  }

  const [target] = found.targets;
  // An import is only the way to a use, if its file has one.
  const busy = new Set(found.dependents.filter((each) => each.edge !== "imports").map((each) => each.path));
  const dependents = found.dependents.filter((each) => each.edge !== "imports" || !busy.has(each.path));
  const own = dependents.filter((each) => !each.is_test);
  const shown = own.length ? own : dependents;
  const atUse = (each) => ({ ...each, line: each.use_line || each.line });
  const steps = groupBy(own, (each) => Math.min(each.depth, STEPS.length));
  const inTests = dependents.filter((each) => each.is_test);
  const listed = (title, items, draw, first) =>
    items.length > 0 &&
    section(
      title,
      items.length,
      listOf("ul.plain", items, (item) => h("li", draw(item)), first),
    );
  const deprecated = found.deprecated.find((each) => each.id === target);
  return page(
    ["Impact of ", h("code", shortName(target))],
    [
      target.includes("::") &&
        h("a.link", { href: context.href("map", { path: target.split("::")[0] }) }, target.split("::")[0]),
    ],
    h("div.overview", form, figures(found, dependents, steps.get(1) ?? [])),
    deprecated &&
      h(
        "p.reason",
        { "data-status": "stale" },
        "This is deprecated",
        deprecated.replacement && ["; use ", nameLink(context, deprecated.replacement)],
        ".",
      ),
    dependents.length
      ? await picture(context, target, shown)
      : empty("No dependents were found", "Nothing in this project's graph leads here."),
    publishedAt(found),
    h(
      "div.split",
      h(
        "div",
        found.facts.length > 0 && section("Facts", found.facts.length, factList(context, found.facts, 3)),
        [...steps].map(([depth, group]) => section(STEPS[depth - 1], group.length, places(context, group.map(atUse)))),
        inTests.length > 0 && section("In tests", inTests.length, places(context, inTests.map(atUse), 5)),
        found.guesses.length > 0 &&
          section("Possible, by name only", found.guesses.length, places(context, found.guesses, 5)),
        notices(
          found.complete
            ? found.notes
            : ["There are more dependents further out, which were not followed.", ...found.notes],
        ),
      ),
      h(
        "div.side",
        listed("Other repositories", found.repositories ?? [], repository, 10),
        listed("Routes", found.routes, (route) => nameLink(context, route.id), 10),
        listed("Tables", found.tables, (table) => nameLink(context, table.id, table.name), 10),
        listed("Tests to run, nearest first", found.tests, (path) => h("code", path), 10),
      ),
    ),
  );
}

/** It leads to the nearest use, in that repository's own base. */
const repository = ({ base, uses, omitted }) =>
  h(
    "div.spread",
    h("a.name", { href: address(base, "impact", { name: uses[0].id }), title: uses[0].id }, base),
    h("span.muted", counted(uses.length + omitted, "use")),
  );

function figures(found, dependents, direct) {
  const all = `${number(dependents.length)}${found.complete ? "" : "+"}`;
  const entries = [
    ["Dependents", all],
    ["Direct, outside tests", number(direct.length)],
    ["Test files", number(found.tests.length)],
    found.routes.length > 0 && ["Routes", number(found.routes.length)],
    found.tables.length > 0 && ["Tables", number(found.tables.length)],
  ];
  return h(
    "dl.figures",
    entries.map((entry) => entry && h("div", h("dt", entry[0]), h("dd", entry[1]))),
  );
}

async function picture(context, target, dependents) {
  const others = dependents.filter((each) => each.id !== target);
  const chosen = ripple(others, target);
  const title = (id) => (id.includes("::") || id.startsWith("route:") ? shortName(id) : fileName(id) || id);
  const nodes = chosen.map(({ dependent: { id, path, use_line: line }, behind }) => ({
    id,
    title: title(id),
    note: `${fileName(path)}${line ? `:${line}` : ""}${behind ? ` · ${number(behind)} more behind` : ""}`,
    element: h("a", { href: context.href("impact", { name: id }), title: id, "data-row": true }),
  }));
  nodes.unshift({ id: target, title: title(target), note: "if this changes", element: h("div.origin") });
  // Dagre puts the last of a node's edges at the top.
  const edges = chosen.map(({ dependent, parent }) => ({ from: parent, to: dependent.id })).reverse();
  const { element } = await diagram({ label: "Dependents", nodes, edges, directions: ["LR"] });
  const part =
    chosen.length < others.length
      ? ` It shows ${number(chosen.length)} of ${number(others.length)}; the lists have the rest.`
      : "";
  return [element, h("p.note", `A change spreads along the arrows, to what uses it.${part}`)];
}
