// How far a migration has come, and where the old thing is still used.

import { h } from "../dom.js";
import { counted, groupBy, number } from "../format.js";
import { listOf } from "./paged.js";
import { nameLink } from "./text.js";

export function usesLeft(left) {
  const more = left.guesses ? `${number(left.guesses)} more by name only` : "";
  if (!left.total) return more ? `No certain use; ${more}` : "No uses remain";
  const inTests = left.in_tests ? `${left.in_tests === left.total ? "all" : number(left.in_tests)} in tests` : "";
  return [`${counted(left.total, "use")} in ${counted(left.files, "file")}`, inTests, more].filter(Boolean).join(" · ");
}

/** The replacement's share of the uses outside tests. Rounding never makes it all or none. */
export function progress(left) {
  if (left.migrated === null) return null;
  const most = left.total > left.in_tests ? 99 : 100;
  const percent = Math.min(Math.max(Math.round(left.migrated * 100), left.migrated > 0 ? 1 : 0), most);
  return h(
    "span.progress",
    { title: "The replacement's share of the uses outside tests" },
    h("span.meter", { "--share": `${percent}%` }),
    h("span", `${percent}% moved`),
  );
}

/** Uses by file. Each has an `id`, a `path` and a `line`. */
export function places(context, uses, first = 12) {
  const use = ({ id, path, line }) =>
    h("li", id !== path && nameLink(context, id), h("span.muted", id === path ? `line ${line}` : `:${line}`));
  const file = ([path, within]) => h("li", h("code.path", path), h("div", listOf("ul.inline", within, use, 12)));
  return listOf("ul.rows.places", [...groupBy(uses, (each) => each.path)], file, first);
}

export function remainingUses(context, left) {
  const unlisted = left.total - left.uses.length;
  return [places(context, left.uses), unlisted > 0 && h("p.note", `And ${counted(unlisted, "more use")}.`)];
}
