// What surrounds every view: the base, the navigation, and the settings.

import { address } from "./address.js";
import { call } from "./api.js";
import { h } from "./dom.js";
import { number } from "./format.js";
import { icon } from "./parts/icons.js";
import { settingsDialog } from "./parts/settings.js";
import { toasts, warnings } from "./parts/toast.js";
import { awaiting } from "./views/inbox.js";

const TABS = { timeline: "Timeline", inbox: "Inbox", migrations: "Migrations", map: "Map", impact: "Impact" };

export function createShell(identity, signOut) {
  let base = null;
  const main = h("main", { tabindex: -1 });
  const count = h("span.count", { hidden: true });
  const access = h("span.tag", { hidden: true }, "Read only");
  const links = new Map(
    Object.entries(TABS).map(([view, label], at) => [
      view,
      h("a", { "data-key": at + 1 }, label, view === "inbox" && count),
    ]),
  );
  const chooser = baseChooser(identity.bases);
  const query = h("input", { type: "search", placeholder: "Search", "aria-label": "Search", "data-key": "/" });
  const settings = settingsDialog(identity, signOut);

  function onsubmit(event) {
    event.preventDefault();
    location.assign(address(base.name, "search", { q: query.value.trim() }));
    query.value = "";
    query.blur();
  }

  const header = h(
    "header.bar",
    h("button.skip", { onclick: () => main.focus() }, "Skip to the content"),
    h("div.brand", h("img", { src: "assets/icon.svg", alt: "" }), h("strong", "Tenure"), chooser, access),
    h("nav", { "aria-label": "Views" }, [...links.values()]),
    h("form.finder", { role: "search", "aria-label": "Everything", onsubmit }, icon("search"), query, h("kbd", "/")),
    h(
      "button.quiet",
      {
        "aria-label": "Settings and keys",
        title: "Settings and keys",
        "data-key": "?",
        onclick: () => settings.showModal(),
      },
      icon("settings"),
    ),
  );

  function setInboxCount(of, waiting) {
    if (of !== base) return;
    count.hidden = !waiting;
    count.textContent = number(waiting);
  }

  async function countInbox() {
    const of = base;
    // The view says so if the server fails; a missing count needs no message of its own.
    const review = await call(of.name, "review", { page_size: 0 }).catch(() => null);
    if (review) setInboxCount(of, awaiting(review));
  }

  function locate(to, view) {
    const isNew = to !== base;
    base = to;
    for (const [name, link] of links) {
      link.href = address(base.name, name);
      link.ariaCurrent = name === view ? "page" : null;
    }
    chooser.value = base.name;
    access.hidden = base.role !== "read";
    if (isNew) setInboxCount(base, 0);
    if (isNew && view !== "inbox") countInbox();
  }

  return { elements: [header, warnings, main, toasts, settings], header, main, locate, countInbox, setInboxCount };
}

function baseChooser(bases) {
  if (bases.length === 1) return h("span.base", bases[0].title ?? bases[0].name);
  return h(
    "select.base",
    { "aria-label": "Base", onchange: (event) => location.assign(address(event.target.value, "timeline")) },
    bases.map((each) => h("option", { value: each.name }, each.title ?? each.name)),
  );
}
