// The dialog with the theme, the keys, and the way to sign out.

import { h } from "../dom.js";
import { capital } from "../format.js";
import { applyTheme, hasShortcuts, setShortcuts, theme } from "../preferences.js";
import { icon } from "./icons.js";
import { choice } from "./layout.js";

const KEYS = [
  [["1", "2", "3", "4", "5"], "Go to a view"],
  [["/"], "Search"],
  [["f"], "Filter the timeline"],
  [["j", "k"], "Next and previous item"],
  [["←", "→"], "Move through time, or in a diagram"],
  [["Esc"], "Leave a field"],
  [["?"], "This dialog"],
];
const SETTLING = [
  [["c", "r", "x"], "Confirm, retire or retract the focused fact"],
  [["u"], "Undo that"],
];

export function settingsDialog(identity, signOut) {
  const keys = identity.bases.some((base) => base.role !== "read") ? [...KEYS, ...SETTLING] : KEYS;
  const themes = ["system", "light", "dark"].map((name) => [name, capital(name)]);
  const onchange = (event) => setShortcuts(event.target.checked);
  const dialog = h(
    "dialog",
    { "aria-label": "Settings and keys" },
    h(
      "div.spread",
      h("h2", "Settings and keys"),
      h("button.quiet", { "aria-label": "Close", onclick: () => dialog.close() }, icon("close")),
    ),
    h("div.spread", "Theme", choice("Theme", themes, theme(), applyTheme)),
    h("label.spread", "Single-key shortcuts", h("input", { type: "checkbox", checked: hasShortcuts(), onchange })),
    h(
      "dl.keys",
      keys.map(([names, what]) =>
        h(
          "div.spread",
          h("dt", what),
          h(
            "dd",
            names.map((key) => h("kbd", key)),
          ),
        ),
      ),
    ),
    h("div.spread", h("span.muted", `Signed in as ${identity.name}`), h("button", { onclick: signOut }, "Sign out")),
  );
  return dialog;
}
