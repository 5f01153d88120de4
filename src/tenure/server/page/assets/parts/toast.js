// Say what an action did, and what the server warns of. A message stays, so that nobody has to hurry to undo.

import { fill, h } from "../dom.js";
import { icon } from "./icons.js";
import { prose } from "./text.js";

export const toasts = h("div.toasts", { role: "status" });

export const warnings = h("div.warnings", { role: "status" });
const told = new Set();

/** What the command line would print to standard error. Each is shown once, though every request repeats it. */
export function warn(messages = []) {
  const news = messages.filter((message) => !told.has(message));
  if (!news.length) return;
  for (const message of news) told.add(message);
  const lines = [...warnings.querySelectorAll("p"), ...news.map((message) => h("p", prose(message)))];
  const dismiss = h(
    "button.quiet",
    { "aria-label": "Dismiss the warnings", onclick: () => clear(warnings) },
    icon("close"),
  );
  fill(warnings, h("div", lines), dismiss);
}

function clear(holder) {
  if (holder.contains(document.activeElement)) document.querySelector("main").focus({ preventScroll: true });
  fill(holder);
}

export function toast(message, { undo, isError } = {}) {
  const dismiss = () => clear(toasts);
  const onclick = () => {
    dismiss();
    undo();
  };
  fill(
    toasts,
    h(
      isError ? "div.toast.wrong" : "div.toast",
      h("p", prose(message)),
      undo && h("button", { "data-key": "u", onclick }, "Undo", h("kbd", { "aria-hidden": "true" }, "u")),
      h("button.quiet", { "aria-label": "Dismiss", onclick: dismiss }, icon("close")),
    ),
  );
}
