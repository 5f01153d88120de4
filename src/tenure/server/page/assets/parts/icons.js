// The few icons, as strokes on a grid of 16. They are decoration: whatever has one also has a name.

import { svg } from "../dom.js";

const STROKES = {
  search: "M11.5 7a4.5 4.5 0 1 1-9 0 4.5 4.5 0 0 1 9 0ZM10.3 10.3 14 14",
  settings: "M2 4.5h6m3.5 0H14M2 11.5h2.5m3.5 0h6M9.75 2.5v4M6.25 9.5v4",
  arrow: "M2.5 8h11M9.5 4l4 4-4 4",
  outside: "M5 11l6-6M6 5h5v5",
  close: "M4 4l8 8M12 4l-8 8",
};

export const icon = (name) =>
  svg("svg.icon", { viewBox: "0 0 16 16", "aria-hidden": "true" }, svg("path", { d: STROKES[name] }));
