// Show the view that the address names. Going back restores a view as it was left, with its scroll and focus.

import { address, readAddress } from "./address.js";
import { call } from "./api.js";
import { fill, h } from "./dom.js";
import { empty, failure, loading } from "./parts/states.js";
import { warn } from "./parts/toast.js";
import { fact } from "./views/fact.js";
import { impact } from "./views/impact.js";
import { inbox } from "./views/inbox.js";
import { map } from "./views/map.js";
import { migrations } from "./views/migrations.js";
import { search } from "./views/search.js";
import { timeline } from "./views/timeline.js";

const VIEWS = new Map(Object.entries({ timeline, fact, inbox, migrations, map, impact, search }));
const MOST_KEPT = 10;

export function startRouter(bases, shell) {
  const kept = new Map();
  let current = null;

  /** All that a view is given. */
  const contextFor = (base, view, params) => ({
    base,
    params,
    canWrite: base.role !== "read",
    async call(operation, body) {
      const answer = await call(base.name, operation, body);
      warn(answer.warnings);
      return answer;
    },
    href: (to, given) => address(base.name, to, given),
    go(to, given) {
      const hash = address(base.name, to, given);
      if (hash === location.hash) draw(current);
      else location.assign(hash);
    },
    /** Note a filter in the address, without a new step in the history. */
    note(changes) {
      Object.assign(params, changes);
      if (current.params === params) history.replaceState(history.state, "", address(base.name, view, params));
    },
    /** After a write: forget the views that were kept, and draw this one again. */
    changed: (place) => {
      for (const entry of kept.values()) entry.isOutdated = true;
      current.scroll = scrollY;
      if (current.view !== "inbox") shell.countInbox();
      return draw(current, place);
    },
    setInboxCount: (count) => shell.setInboxCount(base, count),
  });

  async function draw(entry, place) {
    const drawing = (entry.drawing = Symbol());
    let element;
    try {
      element = await entry.render();
      entry.isOutdated = false;
    } catch (error) {
      element = h(
        "div.page",
        h("h1", "Something went wrong"),
        failure(error, () => draw(entry)),
      );
      entry.isOutdated = true;
    }
    if (entry.drawing !== drawing) return;
    entry.element = element;
    if (entry === current) reveal(entry, place);
  }

  /** `place` picks what to focus, given the new view. */
  function reveal(entry, place) {
    const isInHeader =
      !place && document.activeElement.matches("input, select") && shell.header.contains(document.activeElement);
    fill(shell.main, entry.element);
    const heading = entry.element.querySelector("h1");
    document.title = `${heading.textContent.slice(0, 80)} · ${entry.base.title ?? entry.base.name} · Tenure`;
    const placed = place?.(entry.element);
    if (placed) return placed.focus();
    scrollTo(0, entry.scroll);
    heading.tabIndex = -1;
    const target = entry.focus?.isConnected ? entry.focus : (entry.element.querySelector("[data-first]") ?? heading);
    if (!isInHeader) target.focus({ preventScroll: true });
  }

  function navigate() {
    if (current) Object.assign(current, { scroll: scrollY, focus: shell.main.querySelector(":focus") });
    let { base: name, view, params } = readAddress();
    if (!name || !view) {
      [name, view] = [name || bases[0].name, "timeline"];
      history.replaceState(null, "", address(name, view));
    }
    if (!history.state) history.replaceState({ key: Math.random() }, "");
    const found = bases.find((each) => each.name === name);
    const base = found ?? bases[0];
    const show = (found && VIEWS.get(view)) || notFound;
    const context = contextFor(base, view, params);
    current = kept.get(history.state.key) ?? { base, view, params, scroll: 0, render: () => show(context) };
    kept.delete(history.state.key);
    kept.set(history.state.key, current);
    if (kept.size > MOST_KEPT) kept.delete(kept.keys().next().value);
    shell.locate(base, view);
    if (current.element && !current.isOutdated) return reveal(current);
    fill(shell.main, h("div.page", loading()));
    draw(current);
  }

  history.scrollRestoration = "manual";
  addEventListener("hashchange", navigate);
  // A link to where one already is fetches the view afresh.
  shell.header.addEventListener("click", ({ target }) => target.closest("a")?.hash === location.hash && draw(current));
  navigate();
}

function notFound(context) {
  const home = h("a.button", { href: context.href("timeline") }, "Go to the timeline");
  return h("div.page", h("h1", "Not found"), empty("No such view", "Or it is in a base that you may not read.", home));
}
