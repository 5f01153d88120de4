// What is shown in place of content: while it loads, when there is none, and when it fails.

import { fill, h } from "../dom.js";
import { prose } from "./text.js";

export function loading() {
  return h(
    "div.loading",
    { role: "status" },
    h("span.unseen", "Loading"),
    [32, 88, 74, 81, 60].map((width) => h("div.ghost", { "--width": `${width}%` })),
    h("p.slow", "Still working. The first look at a large project has to index it."),
  );
}

export const empty = (title, advice, ...more) => h("div.empty", h("h2", title), h("p", prose(advice)), more);

export function failure(error, retry) {
  if (error.status === undefined) reportError(error);
  const isPassing = !error.status || error.status === 429 || error.status >= 500;
  return h(
    "div.failure",
    { role: "alert" },
    h("p", prose(error.message)),
    isPassing && h("button", { onclick: retry }, "Try again"),
  );
}

export const notices = (lines) =>
  lines.length > 0 &&
  h(
    "ul.notices",
    lines.map((line) => h("li", prose(line))),
  );

/**
 * A part of a view that loads by itself. `reload` keeps the old content until the new is there, and however often it
 * is called, one request is under way and only the last answer is shown.
 */
export function region(load, show) {
  const element = h("div.region", loading());
  let isWanted = false;
  let running = null;

  /** A button in the old content may be what asked for the new, and the focus must not go with it. */
  function replace(content) {
    const hadFocus = element.contains(document.activeElement);
    fill(element, content);
    if (hadFocus) element.querySelector("[data-row], button")?.focus();
  }

  async function run() {
    element.ariaBusy = "true";
    while (isWanted) {
      isWanted = false;
      try {
        const answer = await load();
        if (!isWanted) replace(show(answer));
      } catch (error) {
        if (!isWanted) replace(failure(error, reload));
      }
    }
    element.ariaBusy = running = null;
  }

  function reload() {
    isWanted = true;
    return (running ??= run());
  }

  return { element, reload };
}
