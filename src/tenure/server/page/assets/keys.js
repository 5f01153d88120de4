// Single-key shortcuts. A control declares its own with `data-key`, and `j` and `k` visit each `data-row`.

import { hasShortcuts } from "./preferences.js";

export function listenForKeys(shell) {
  addEventListener("keydown", (event) => {
    const { key, target } = event;
    if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) return;
    if (target.matches("input:not([type=range], [type=radio], [type=checkbox]), select")) {
      if (key === "Escape") shell.main.focus({ preventScroll: true });
      return;
    }
    if (!hasShortcuts()) return;
    if (key === "j" || key === "k") return step(shell.main, key === "j" ? 1 : -1);
    // A key that is held down must not settle one fact after another.
    const control = !event.repeat && controlFor(key);
    if (!control) return;
    event.preventDefault();
    if (control.matches("input")) control.focus();
    else control.click();
  });
}

/** The item of a list that holds the element, if any does. */
const scopeOf = (element) => element.closest("[data-scope]");

/** A `data-local` control acts on one fact, so it is passed over while the focus is on another. */
function controlFor(key) {
  const isAtHand = (control) =>
    !control.matches("[data-local]") || scopeOf(control) === scopeOf(document.activeElement);
  return [...document.querySelectorAll("[data-key]")].find(
    (control) => control.dataset.key === key && isAtHand(control),
  );
}

function step(main, by) {
  const rows = [...main.querySelectorAll("[data-row]")].filter((row) => row.checkVisibility());
  const focused = document.activeElement;
  const at = rows.findIndex((row) => (scopeOf(row) ?? row).contains(focused));
  const following = (row) => focused.compareDocumentPosition(row) & Node.DOCUMENT_POSITION_FOLLOWING;
  const next = at >= 0 ? rows[at + by] : by > 0 ? rows.find(following) : rows.findLast((row) => !following(row));
  next?.focus();
}
