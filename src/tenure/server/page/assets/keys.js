// Single-key shortcuts. An element declares its own with `data-key`; inside a `data-scope` it needs the focus there.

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

function controlFor(key) {
  return [...document.querySelectorAll("[data-key]")].find(
    (control) => control.dataset.key === key && (control.closest("[data-scope]")?.contains(document.activeElement) ?? true),
  );
}

function step(main, by) {
  const rows = [...main.querySelectorAll("[data-row]")].filter((row) => row.checkVisibility());
  const focused = document.activeElement;
  const at = rows.findIndex((row) => (row.closest("[data-scope]") ?? row).contains(focused));
  const following = (row) => focused.compareDocumentPosition(row) & Node.DOCUMENT_POSITION_FOLLOWING;
  const next = at >= 0 ? rows[at + by] : by > 0 ? rows.find(following) : rows.findLast((row) => !following(row));
  next?.focus();
}
