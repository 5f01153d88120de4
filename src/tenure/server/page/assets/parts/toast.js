// Say what an action did. The message stays until the next one, so that nobody has to hurry to undo.

import { fill, h } from "../dom.js";
import { icon } from "./icons.js";

export const toasts = h("div.toasts", { role: "status" });

export function toast(message, { undo, isError } = {}) {
  const dismiss = () => {
    if (toasts.contains(document.activeElement)) document.querySelector("main").focus({ preventScroll: true });
    fill(toasts);
  };
  const onclick = () => {
    dismiss();
    undo();
  };
  fill(
    toasts,
    h(
      isError ? "div.toast.wrong" : "div.toast",
      h("p", message),
      undo && h("button", { "data-key": "u", onclick }, "Undo", h("kbd", { "aria-hidden": "true" }, "u")),
      h("button.quiet", { "aria-label": "Dismiss", onclick: dismiss }, icon("close")),
    ),
  );
}
