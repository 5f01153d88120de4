// Facts along time, as of any moment.

import { fill, h } from "../dom.js";
import { capital, counted, day, minute, number } from "../format.js";
import { factLink, factMeta, period } from "../parts/facts.js";
import { choice, page } from "../parts/layout.js";
import { growing } from "../parts/paged.js";
import { createScrubber } from "../parts/scrubber.js";
import { empty, notices, region } from "../parts/states.js";

const KINDS = ["convention", "architecture", "decision", "deprecation", "rejected", "fix", "preference", "note"];
const PAUSE_MS = 120;
const ORIGINS = {
  "": "Any origin",
  remembered: "Written",
  learned: "Learned",
  extracted: "Extracted",
  derived: "Derived",
  personal: "Personal",
};

export async function timeline(context) {
  const { params } = context;
  let timer;
  const summary = h("span", { role: "status" });
  const chart = h("div.timeline");
  const scrubber = createScrubber((as_of) => {
    moment.value = as_of;
    chart.style.setProperty("--at", as_of ? scrubber.place(as_of) : 1);
    changeSoon({ as_of });
  });
  const moment = h("input", { type: "text", placeholder: "now", value: params.as_of, spellcheck: "false" });
  const toNow = h("button", { type: "button", onclick: backToNow }, "Back to now");
  const kinds = KINDS.map((kind) =>
    h("button.chip", { hidden: true, onclick: () => change({ kind: params.kind === kind ? "" : kind }) }),
  );

  const ask = (offset) =>
    context.call("timeline", {
      words: params.q ?? "",
      kinds: params.kind ? [params.kind] : [],
      origins: params.origin ? [params.origin] : [],
      as_of: params.as_of || undefined,
      history: Boolean(params.history),
      offset,
    });

  function change(changes) {
    context.note(changes);
    toNow.hidden = !params.as_of;
    return results.reload();
  }

  /** For typing and dragging, where each step need not be a request. */
  function changeSoon(changes) {
    Object.assign(params, changes);
    clearTimeout(timer);
    timer = setTimeout(change, PAUSE_MS, {});
  }

  function backToNow() {
    moment.value = "";
    moment.focus();
    change({ as_of: "" });
  }

  function onsubmit(event) {
    event.preventDefault();
    change({ as_of: moment.value.trim() });
  }

  function row(fact) {
    const span = {
      "--from": scrubber.place(fact.valid_from),
      "--to": fact.valid_to ? scrubber.place(fact.valid_to) : 1,
    };
    return h(
      "li",
      { "data-scope": true },
      h("time", { datetime: fact.valid_from }, day(fact.valid_from)),
      h("div", factLink(context, fact), factMeta(fact, fact.valid_to && `until ${day(fact.valid_to)}`)),
      h(
        "div.track",
        h("span", { "data-status": fact.status, "data-open": !fact.valid_to, title: period(fact), ...span }),
      ),
    );
  }

  function show(answer) {
    scrubber.show(answer.levels, answer.as_of);
    chart.style.setProperty("--at", scrubber.place(answer.as_of));
    chart.classList.add("drawn");
    summary.textContent = summarise(answer, params);
    KINDS.forEach((kind, at) => {
      const count = answer.kinds[kind] ?? 0;
      Object.assign(kinds[at], { ariaPressed: params.kind === kind, hidden: !count && params.kind !== kind });
      fill(kinds[at], capital(kind), h("span.tally", number(count)));
    });
    if (!answer.total) return [nothing(params), notices(answer.notices)];
    const next = async (offset) => (await ask(offset)).facts.map(row);
    return [scrubber.grid, growing(h("ol.rows", answer.facts.map(row)), answer.total, next), notices(answer.notices)];
  }

  const results = region(() => ask(0), show);
  await change({});

  const oninput = (event) => changeSoon({ q: event.target.value.trim() });
  const origins = Object.entries(ORIGINS).map(([value, label]) =>
    h("option", { value, selected: value === params.origin }, label),
  );
  return page(
    "Timeline",
    summary,
    h(
      "div.toolbar",
      h("input", {
        type: "search",
        placeholder: "Filter by words",
        "aria-label": "Filter by words",
        value: params.q,
        "data-key": "f",
        oninput,
      }),
      choice(
        "Which facts",
        [
          ["", "In force"],
          ["1", "All history"],
        ],
        params.history,
        (history) => change({ history }),
      ),
      h("select", { "aria-label": "Origin", onchange: (event) => change({ origin: event.target.value }) }, origins),
      h("div.chips", { role: "group", "aria-label": "Kind" }, kinds),
    ),
    fill(
      chart,
      h(
        "div.axis",
        h(
          "form",
          { onsubmit },
          h("div", h("label", "As of", moment), toNow),
          h("p.note", `Drag along the chart, or type a date${context.base.has_tree ? ", a tag or a commit" : ""}.`),
        ),
        scrubber.element,
      ),
      results.element,
    ),
  );
}

function summarise({ total, as_of }, params) {
  const facts = counted(total, params.q || params.kind || params.origin ? "matching fact" : "fact");
  const when = as_of.includes("T00:00:00") ? `on ${day(as_of)}` : `at ${minute(as_of)}`;
  if (params.history) return `${facts} ever recorded${params.as_of ? `, with the statuses that held ${when}` : ""}`;
  return params.as_of ? `${facts} held ${when}` : `${facts} ${total === 1 ? "holds" : "hold"} now`;
}

function nothing(params) {
  if (params.q || params.kind || params.origin) return empty("No fact matches", "Try fewer words, or all history.");
  if (params.as_of) return empty("Nothing held then", "Move to a later time.");
  return empty(
    "Nothing is recorded yet",
    "Run `tenure learn` to read the repository's history, or `tenure remember` to write a fact.",
  );
}
