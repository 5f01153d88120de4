// The buttons that confirm, retire or retract a fact, and the undoing of what they did.

import { h } from "../dom.js";
import { capital, counted } from "../format.js";
import { toast } from "./toast.js";

const DECISIONS = {
  confirm: { key: "c", done: "Confirmed", means: "It holds" },
  retire: { key: "r", done: "Retired", means: "It was true, and has stopped" },
  retract: { key: "x", done: "Retracted", means: "It was never true" },
};
const OFFERED = {
  current: ["retire", "retract"],
  stale: ["confirm", "retire", "retract"],
  uncertain: ["confirm", "retire", "retract"],
  contested: ["confirm", "retire", "retract"],
  proposed: ["confirm", "retract"],
  pending: ["confirm", "retract"],
  scheduled: ["retract"],
  superseded: ["retract"],
  retired: ["retract"],
};

let isBusy = false;

/** Run one write at a time, and say so if it fails. */
export async function writing(context, work) {
  if (isBusy) return;
  isBusy = true;
  try {
    await work();
  } catch (error) {
    // A refusal usually means that someone else was quicker, so what is shown is out of date.
    if (error.status === 400 || error.status === 404) await context.changed();
    toast(error.message, { isError: true });
  } finally {
    isBusy = false;
  }
}

/** A followed base's facts are the organisation's, which a key pressed in one project's inbox should not change. */
export const maySettle = (context, fact) => context.canWrite && !fact.base;
export const decisionsFor = (context, fact) => (maySettle(context, fact) && OFFERED[fact.status]) || [];

/** `place` picks what gets the focus once the view has been drawn again. `why` gives the reason, if there is one. */
export function settleButtons(context, fact, place, { why = () => "", describedBy } = {}) {
  const decide = (decision) =>
    writing(context, async () => {
      const { affected } = await context.call(decision, { id: fact.id, why: why() || undefined });
      await context.changed(place);
      const others = affected.length ? ` That changed ${counted(affected.length, "other fact")}.` : "";
      // Confirming a pending fact copies it to this branch, which undoing the confirmation would not take back.
      const isFinal = decision === "confirm" && fact.status === "pending";
      const undo = () => takeBack(context, fact, decision);
      toast(`${DECISIONS[decision].done} “${clipped(fact.text)}”${others}`, isFinal ? {} : { undo });
    });
  return decisionsFor(context, fact).map((decision) => {
    const { key, means } = DECISIONS[decision];
    return h(
      decision === "confirm" ? "button.affirm" : "button",
      {
        title: means,
        "data-key": key,
        "data-local": true,
        "aria-keyshortcuts": key,
        "aria-describedby": describedBy,
        onclick: () => decide(decision),
      },
      capital(decision),
      h("kbd", { "aria-hidden": "true" }, key),
    );
  });
}

export const takeBack = (context, fact, decision) =>
  writing(context, async () => {
    const undone = await context.call("undo", { id: fact.id, only: decision });
    await context.changed((view) => view.querySelector(`[data-fact="${CSS.escape(fact.id)}"] [data-row]`));
    toast(`Undone: “${clipped(fact.text)}” is ${undone.fact.status} again.`);
  });

const clipped = (text) => (text.length > 60 ? `${text.slice(0, 59).trimEnd()}…` : text);
