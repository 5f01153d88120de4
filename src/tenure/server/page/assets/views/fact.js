// One fact: its evidence, what came before and after it, and what depends on it.

import { h } from "../dom.js";
import { capital, counted, day, minute } from "../format.js";
import { badge, factLink, factList, factMeta, period, qualified, setting } from "../parts/facts.js";
import { details, page, section } from "../parts/layout.js";
import { decisionsFor, maySettle, settleButtons, takeBack } from "../parts/settle.js";
import { empty } from "../parts/states.js";
import { nameLink, prose, webLink } from "../parts/text.js";
import { progress, remainingUses, usesLeft } from "../parts/uses.js";

const EVIDENCE = {
  commit: "Commit",
  pr: "Pull request",
  ticket: "Ticket",
  file: "File",
  url: "Page",
  session: "Session",
};
const DECIDED = { confirm: "Confirmed", retire: "Retired", retract: "Retracted" };
const LONG_TEXT = 160;

export async function fact(context) {
  let shown;
  try {
    shown = await context.call("show", { id: context.params.id ?? "", limit: 200 });
  } catch (error) {
    if (!["unknown_name", "ambiguous_name", "invalid_input"].includes(error.type)) throw error;
    const back = h("a.button", { href: context.href("timeline") }, "Go to the timeline");
    return page("No such fact", null, empty("It may have been forgotten", error.message, back));
  }
  const { fact, remaining } = shown;
  const related = (title, facts) => facts.length > 0 && section(title, facts.length, factList(context, facts, 10));
  return h(
    "div.page.split",
    h(
      "article.fact",
      h("p.meta", badge(fact.status), h("span.kind", fact.kind), h("span", period(fact))),
      h(fact.text.length > LONG_TEXT ? "h1.long" : "h1", prose(fact.text)),
      fact.reason && h("p.reason", { "data-status": fact.status }, reasonOf(context, shown)),
      fact.why && section("Why", null, h("p.passage", prose(fact.why))),
      fact.quote && section("In the source's words", null, h("blockquote.passage", fact.quote)),
      fact.also.length > 0 &&
        section(
          "Also said",
          null,
          fact.also.map((text) => h("p.passage", prose(text))),
        ),
      fact.pattern && section("Pattern", null, h("pre", fact.pattern)),
      section("Evidence", fact.evidence.length, evidence(shown)),
      lineage(context, shown),
      related("Other values of this topic", shown.rivals),
      related("Depends on", shown.premises),
      related("Dependents", shown.dependents),
      shown.omitted > 0 && h("p.note", `${counted(shown.omitted, "more related fact")} would not fit.`),
      remaining &&
        section(
          "Remaining uses",
          remaining.total,
          h("p.spread", usesLeft(remaining), progress(remaining)),
          remaining.total > 0 && remainingUses(context, remaining),
        ),
    ),
    h("div.side", settling(context, fact), properties(context, fact), record(context, shown)),
  );
}

/** A successor is named by what it says, rather than by its id. */
function reasonOf(context, { fact, successors: [next] }) {
  if (!next || fact.status !== "superseded") return prose(fact.reason);
  const link = h("a.link", { href: context.href("fact", { id: qualified(next) }) }, prose(next.text));
  return [`Superseded on ${day(fact.valid_to)} by `, link];
}

function evidence({ fact, sources }) {
  if (!fact.evidence.length) return h("p.muted", "None was given.");
  const reference = ({ type, ref }) => h("code", webLink(ref, type === "pr" && /^\d+$/.test(ref) ? `#${ref}` : ref));
  const source = ({ name, state, title, url, excerpt }) =>
    h(
      "li.source",
      h("span.muted", state ? `${name}, ${state}` : name),
      h("div", h("strong", webLink(url, title)), excerpt !== title && h("p", excerpt)),
    );
  return h(
    "ul.rows.evidence",
    fact.evidence.map((each) => h("li", h("span.muted", EVIDENCE[each.type] ?? each.type), reference(each))),
    sources.map(source),
  );
}

function lineage(context, { fact, predecessors, successors }) {
  if (!predecessors.length && !successors.length) return null;
  const step = (each) =>
    h(
      "li",
      { "data-scope": each !== fact, "data-status": each.status, "aria-current": each === fact && "true" },
      each === fact ? h("span.says", prose(each.text)) : factLink(context, each),
      factMeta(each, period(each), each === fact && "this fact"),
    );
  const newestFirst = [...successors.toReversed(), fact, ...predecessors];
  return section("Successors and predecessors", null, h("ol.lineage", newestFirst.map(step)));
}

function settling(context, fact) {
  if (!decisionsFor(context, fact).length) return null;
  const why = h("input", { type: "text", placeholder: "Reason (optional)", "aria-label": "Reason (optional)" });
  const buttons = settleButtons(context, fact, () => null, { why: () => why.value.trim() });
  return section("Settle", null, why, h("div.actions", buttons));
}

function properties(context, fact) {
  const names = (ids) => ids.map((id) => nameLink(context, id));
  const codes = (texts) => texts.map((text) => h("code", text));
  const topicLink = (topic, label) => h("a.name", { href: context.href("timeline", { q: topic, history: 1 }) }, label);
  const listed = details({
    Topic: fact.topic && topicLink(fact.topic, setting(fact)),
    About: names(fact.about),
    "Use instead": fact.replacement && names([fact.replacement]),
    "No longer": names(fact.former_replacements),
    "Only in": codes(fact.scope),
    Follows: fact.depends_on.map((topic) => topicLink(topic, topic)),
    Becomes: fact.rules.map(({ then, when }) =>
      h("span", codes([then]), when ? [" on ", codes([when])] : " on any change"),
    ),
    Base: fact.base && `${fact.base}, on whose own page it is settled`,
    Origin: h("span", capital(fact.origin)),
    Id: h("code", fact.id),
  });
  return section("Details", null, listed);
}

function record(context, { fact, decisions }) {
  const last = decisions.findLast((decision) => !decision.undone);
  const entry = (decision) =>
    h(
      "li",
      h(
        "div.spread",
        h(decision.undone ? "s" : "span", DECIDED[decision.type]),
        h("time.muted", minute(decision.recorded_at)),
      ),
      decision.undone && h("p.muted", "Undone"),
      decision.why && h("p.muted", decision.why),
      decision === last &&
        maySettle(context, fact) &&
        h("button", { onclick: () => takeBack(context, fact, last.type) }, `Undo the ${last.type}`),
    );
  const recorded = h("li", h("div.spread", "Recorded", h("time.muted", minute(fact.recorded_at))));
  return section("Record", null, h("ol.record", decisions.map(entry).reverse(), recorded));
}
