// The parts of the project or of a folder, and how they import each other.

import { fill, h } from "../dom.js";
import { counted, fileName, number, shortName } from "../format.js";
import { diagram } from "../parts/diagram.js";
import { factList } from "../parts/facts.js";
import { page, section } from "../parts/layout.js";
import { publishedAt, unanswered } from "../parts/lookup.js";
import { listOf } from "../parts/paged.js";
import { importEdges } from "../parts/skeleton.js";
import { empty } from "../parts/states.js";
import { nameLink } from "../parts/text.js";

const MOST_DRAWN = 30;
const LONGEST_NOTE = 18;

export async function map(context) {
  let found;
  try {
    found = await context.call("explore", { name: context.params.path ?? "" });
  } catch (error) {
    return page(
      "Map",
      null,
      unanswered(context, error, (path) => context.href("map", { path })),
    );
  }
  const trail = crumbs(context, found.path ?? "");
  if (!found.architecture) return page("Map", trail, definitions(context, found));
  const { parts, cycles, most_used: mostUsed } = found.architecture;
  if (!parts.length)
    return page("Map", trail, empty("No source files", "Nothing here is in a language that Tenure reads."));

  const own = parts.some((part) => !part.aside) ? parts.filter((part) => !part.aside) : parts;
  const name = namer(own);
  const edges = importEdges(own.slice(0, MOST_DRAWN));
  const linked = own.filter(({ path }) => edges.some(({ from, to }) => from === path || to === path));
  const drawn = linked.length ? linked : own.slice(0, MOST_DRAWN);
  const nodes = drawn.map((part) => ({
    id: part.path,
    ...caption(name(part.path), part),
    element: h("button", {
      title: part.path,
      "--mass": Math.sqrt(part.lines / (own[0].lines || 1)),
      "data-row": true,
      onclick: () => select(context.params.part === part.path ? "" : part.path),
      ondblclick: () => opens(part) && context.go("map", { path: opens(part) }),
    }),
  }));
  const picture = await diagram({ label: "Parts and their imports", nodes, edges, directions: ["TB", "LR"] });
  const side = h("div.side", { "aria-live": "polite" });

  /** The folder or file that a part leads to, unless that is what is shown. */
  function opens(part) {
    const path = part.path.replace(/\/?\*?$/, "");
    return path !== (found.path ?? "") && path;
  }

  function partList(items, amount, first) {
    const most = Math.max(...items.map(([, size]) => size));
    const row = ([path, size]) =>
      h(
        "li",
        h(
          "button.bar-row",
          { "--share": `${(size / most) * 100}%`, title: path, onclick: () => selectAndFocus(path) },
          h("code", h("bdi", name(path))),
          h("span.muted", amount(size)),
        ),
      );
    return listOf("ul.bars", items, row, first);
  }

  function described(part) {
    const users = parts.flatMap((each) =>
      each.uses.filter((use) => use.part === part.path).map((use) => [each.path, use.files]),
    );
    const imports = (title, direction, items) =>
      items.length > 0 &&
      section(
        [h("span.swatch", { "data-side": direction }), title],
        items.length,
        partList(items, (n) => counted(n, "file"), 10),
      );
    return [
      h(
        "section",
        h("h2.subject", part.path),
        h("p.muted", `${counted(part.files, "file")}, ${counted(part.lines, "line")}`),
        h(
          "div.actions",
          opens(part) && h("a.button", { href: context.href("map", { path: opens(part) }) }, "Open"),
          !part.path.endsWith("*") && h("a.button", { href: context.href("impact", { name: part.path }) }, "Impact"),
          h("button", { onclick: () => selectAndFocus("") }, "All parts"),
        ),
      ),
      imports(
        "Imports",
        "out",
        part.uses.map((use) => [use.part, use.files]),
      ),
      imports(
        "Imported by",
        "in",
        users.sort((one, other) => other[1] - one[1]),
      ),
    ];
  }

  function select(path) {
    const part = parts.find((each) => each.path === path);
    context.note({ part: part?.path });
    picture.pin(drawn.includes(part) ? path : null);
    for (const node of nodes) node.element.ariaPressed = node.id === path;
    const sizes = parts.map((each) => [each.path, each.lines]);
    fill(side, part ? described(part) : section("Parts, by lines", parts.length, partList(sizes, number, 16)));
  }

  /** For a button in the panel, which selecting takes away. */
  function selectAndFocus(path) {
    select(path);
    side.querySelector("button, a").focus();
  }

  select(context.params.part);

  const loops = cycles.filter((cycle) => cycle.among_files);
  const loop = ({ parts: way, example }) =>
    h(
      "li",
      h("code", [...way, way[0]].map(name).join(" → ")),
      h("p.because", `${name(example[0])} imports ${name(example[1])}`),
    );
  const undrawn = parts.length - drawn.length;
  const legend = [
    "Arrows show the main imports, and colour the size. Point at a part, or select it, to see all of its own.",
    undrawn > 0 && ` Only in the list: ${counted(undrawn, "small, unconnected or auxiliary part")}.`,
  ];
  return page(
    "Map",
    trail,
    h(
      "div.split",
      h(
        "div",
        picture.element,
        h("p.note", legend),
        publishedAt(found),
        h(
          "div.columns",
          mostUsed.length > 0 && section("Most used", null, mostUsedList(context, mostUsed, 8)),
          loops.length > 0 && section("Import cycles", loops.length, listOf("ul.rows", loops, loop, 5)),
        ),
        found.facts.length > 0 && section("Facts", found.facts.length, factList(context, found.facts, 5)),
      ),
      side,
    ),
  );
}

export function mostUsedList(context, used, first) {
  const row = ({ id, path, files }) =>
    h(
      "li.spread",
      h("span.named", nameLink(context, id), h("span.muted", fileName(path))),
      h("span.muted", counted(files, "file")),
    );
  return listOf("ul.rows.compact", used, row, first);
}

/** A box has the last step of a part's name, and under it the folders above or, if there are none, its size. */
function caption(name, part) {
  const [, above, title] = name.match(/^(.*?)\/?([^/]+(?:\/\*?)?)$/s);
  const folders = above.split("/");
  const size = part.files > 1 ? counted(part.files, "file") : counted(part.lines, "line");
  return { title, note: above ? `in ${above.length > LONGEST_NOTE ? folders.at(-1) : above}` : size };
}

/** Names without the folder that holds nearly all the code. */
function namer(parts) {
  const total = parts.reduce((sum, part) => sum + part.lines, 0);
  const large = parts.filter((part) => part.lines * 50 >= total).map((part) => part.path);
  const up = (path) => path.replace(/[^/]*\/?$/, "");
  let stem = up((large[0] ?? parts[0].path) || "");
  while (stem && !large.every((path) => path.startsWith(stem))) stem = up(stem);
  return (path) => {
    const short = path.startsWith(stem) ? path.slice(stem.length) : path;
    return short === "*" ? `${fileName(path.slice(0, -2)) || "."}/*` : short;
  };
}

function crumbs(context, path) {
  const names = path ? path.split("/") : [];
  const link = (label, depth) =>
    h(
      "a.link",
      {
        href: context.href("map", { path: names.slice(0, depth).join("/") }),
        "aria-current": depth === names.length && "location",
      },
      label,
    );
  const root = link(context.base.title ?? context.base.name, 0);
  return h(
    "span.crumbs",
    { role: "navigation", "aria-label": "Folders" },
    root,
    names.map((name, at) => [" / ", link(name, at + 1)]),
  );
}

function definitions(context, found) {
  const member = ({ id, kind, line, signature }) =>
    h(
      "li",
      h("div.spread", nameLink(context, id), h("span.muted", `${kind}, line ${line}`)),
      signature && h("p.because", h("code", signature)),
    );
  return [
    h(
      "div.toolbar",
      h("a.button", { href: context.href("impact", { name: found.id }) }, `Impact of ${fileName(shortName(found.id))}`),
    ),
    found.members.length
      ? section("Defines", found.members.length, listOf("ul.rows", found.members, member, 100))
      : empty("Nothing is defined here", "Its impact shows what uses it."),
    found.facts.length > 0 && section("Facts", found.facts.length, factList(context, found.facts, 10)),
  ];
}
