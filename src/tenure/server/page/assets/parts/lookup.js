// What the views of the code say around an answer: which commit it is of, or why there is none.

import { h } from "../dom.js";
import { day } from "../format.js";
import { empty } from "./states.js";

/** On a server, the commit that an answer describes. */
export const publishedAt = ({ published }) =>
  published &&
  h(
    "p.note",
    `As published on ${day(published.published_at)}`,
    published.commit && ` from commit ${published.commit.slice(0, 10)}`,
    published.dirty && ", with uncommitted changes",
    ".",
  );

/** Any other error is thrown on. */
export function unanswered(context, error, link) {
  if (["unknown_name", "ambiguous_name"].includes(error.type)) {
    const title = error.type === "unknown_name" ? "Nothing has this name" : "Several things have this name";
    const offered = error.candidates.map((name) => h("li", h("a.name", { href: link(name), "data-row": true }, name)));
    return empty(title, error.message.split("\n")[0], offered.length > 0 && h("ul.candidates", offered));
  }
  if (error.type === "no_graph") {
    return empty("This base has no code graph", "Run `tenure publish` in the repository, or in its CI, to send one.");
  }
  throw error;
}
