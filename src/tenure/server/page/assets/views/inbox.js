// What awaits a decision.

import { fill, h, newId } from "../dom.js";
import { capital, counted, groupBy } from "../format.js";
import { factLink, factMeta, period } from "../parts/facts.js";
import { choice, page, section } from "../parts/layout.js";
import { growing } from "../parts/paged.js";
import { settleButtons, writing } from "../parts/settle.js";
import { empty, notices } from "../parts/states.js";
import { prose } from "../parts/text.js";
import { toast } from "../parts/toast.js";

const GROUPS = {
  contested: "These conflict, and neither writer saw the other. Confirming one value supersedes its rivals.",
  uncertain:
    "Something that these depend on has changed, so their values are only the last known. `tenure remember` gives a new one.",
  stale: "The code that these are about has changed or gone.",
  proposed: "Extracted or inferred. No agent is briefed on them until they are confirmed.",
  pending: "Recorded on another branch of this clone. Confirming one adopts it here.",
  twins: "Each pair may be one topic under two names. Once merged, its later value supersedes the earlier.",
};
const FIRST_SHOWN = 25;
const PAGE = 100;

export const awaiting = ({ counts, twins }) => Object.values(counts).reduce((sum, each) => sum + each, twins.length);

export async function inbox(context) {
  // How far each list was opened outlasts the redrawing that follows a decision.
  const opened = (context.opened ??= {});
  const review = await context.call("review", { page_size: Math.max(PAGE, ...Object.values(opened)) });
  const { facts, twins, problems } = review;
  const [total, counts] = [awaiting(review), { ...review.counts, twins: twins.length }];
  context.setInboxCount(total);
  if (!total) {
    const advice = "Facts come here when they are proposed, when their code changes, or when they conflict.";
    return page("Inbox", null, empty("Nothing awaits a decision", advice), notices(problems));
  }
  const groups = groupBy(facts, (fact) => fact.status);
  if (twins.length) groups.set("twins", twins);
  if (!groups.has(context.params.status)) context.note({ status: "" });

  const contests = groupBy(groups.get("contested") ?? [], contestOf);
  const lists = h("div.inbox");
  function group([name, items]) {
    const draw = (item) => {
      opened[name] = Math.max(opened[name] ?? 0, items.indexOf(item) + 1);
      return name === "twins" ? twinRow(context, item) : factRow(context, item, contests.get(contestOf(item)));
    };
    async function next(offset) {
      if (items.length < Math.min(offset + PAGE, counts[name])) {
        items.push(...(await context.call("review", { status: name, offset: items.length, page_size: PAGE })).facts);
      }
      return items.slice(offset, offset + PAGE).map(draw);
    }
    const first = items.slice(0, Math.max(opened[name] ?? 0, FIRST_SHOWN)).map(draw);
    const rows = growing(h("ul.rows", first), counts[name], next);
    return section(titleOf(name), counts[name], h("p.note", prose(GROUPS[name])), rows);
  }
  function choose(status) {
    context.note({ status });
    fill(lists, [...groups].filter(([name]) => !status || name === status).map(group));
  }
  choose(context.params.status);

  const options = [["", "All", total], ...[...groups.keys()].map((name) => [name, titleOf(name), counts[name]])];
  const lede = `${counted(total, "item")} to settle${context.canWrite ? "" : ", which takes a token that may write"}`;
  const filter = groups.size > 1 && h("div.toolbar", choice("Status", options, context.params.status, choose));
  return page("Inbox", lede, filter, lists, notices(problems));
}

const titleOf = (name) => (name === "twins" ? "Twin topics" : capital(name));

/** Once a row is settled, the focus goes to the next one that is still there, or else to the nearest before it. */
function placeAfter(row) {
  return (view) => {
    const before = [...row.closest(".inbox").querySelectorAll("[data-fact]")];
    const at = before.indexOf(row);
    const now = new Map([...view.querySelectorAll("[data-fact]")].map((each) => [each.dataset.fact, each]));
    const nearest = [...before.slice(at + 1), ...before.slice(0, at + 1).reverse()].find((each) =>
      now.has(each.dataset.fact),
    );
    return now.get(nearest?.dataset.fact)?.querySelector("[data-row]");
  };
}

const contestOf = (fact) => `${fact.status} ${fact.topic} ${fact.scope}`;

/** Why a fact is here. Rivals that are in the list too are named by their values, rather than by their ids. */
function explain(fact, contest = []) {
  const rivals = contest.filter((each) => each.value !== fact.value).map((each) => each.value);
  if (rivals.length) return `conflicts with ${rivals.join(", ")}`;
  return fact.status === "proposed" ? (fact.quote ?? fact.why) : fact.reason;
}

function factRow(context, fact, contest) {
  const row = h("li", { "data-scope": true, "data-fact": fact.id, "data-status": fact.status });
  const link = Object.assign(factLink(context, fact), { id: newId() });
  const explanation = explain(fact, contest);
  return fill(
    row,
    h(
      "div",
      link,
      explanation && explanation !== fact.text && h("p.because", prose(explanation)),
      factMeta(fact, period(fact), fact.evidence.length > 0 && counted(fact.evidence.length, "source")),
    ),
    h("div.actions", settleButtons(context, fact, placeAfter(row), { describedBy: link.id })),
  );
}

function twinRow(context, { topic, other_topic: other }) {
  const row = h("li", { "data-scope": true, "data-fact": `${topic} ${other}` });
  const decide = (request, said, opposite) =>
    writing(context, async () => {
      await context.call("review", request);
      await context.changed(opposite === undefined ? () => null : placeAfter(row));
      toast(said, { undo: opposite && (() => decide(opposite, `${topic} and ${other} stay apart.`)) });
    });
  const apart = { dismiss: topic, twin: other };
  const merge = (from, into) =>
    h(
      "button",
      { onclick: () => decide({ merge: from, into }, `Merged ${from} into ${into}.`, apart) },
      "Keep ",
      h("code", into),
    );
  const history = (name) =>
    h("a.name", { href: context.href("timeline", { q: name, history: 1 }), "data-row": name === topic }, name);
  return fill(
    row,
    h("div", history(topic), " and ", history(other)),
    context.canWrite &&
      h(
        "div.actions",
        merge(other, topic),
        merge(topic, other),
        h("button", { onclick: () => decide(apart, `${topic} and ${other} stay apart.`, null) }, "They differ"),
      ),
  );
}
