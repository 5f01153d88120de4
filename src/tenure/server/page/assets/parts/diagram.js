// Boxes and arrows. Dagre places them; the boxes are ordinary links or buttons, so they need nothing to be accessible.

import { fill, h, newId, svg } from "../dom.js";
import { groupBy } from "../format.js";

const BOX = { height: 44, padding: 30, narrowest: 84, widest: 290 };
const ruler = h("canvas").getContext("2d");
const SMALLEST_SCALE = 0.8;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/**
 * A node is `{id, element, title, note}`, and an edge `{from, to, weight, isMinor}`. A minor edge has no say in the
 * layout, and shows only while one of its ends is lit. Of the `directions`, the one that fits best is taken.
 */
export async function diagram({ label, nodes, edges, directions }) {
  const dagre = await import("../vendor/dagre/dagre.esm.js");
  const layouts = directions.map((direction) => layOut(dagre, nodes, edges, direction));
  const frame = h("div.diagram", { role: "group", "aria-label": label, onkeydown });
  const marker = newId();
  const paths = edges.map((edge) => svg(edge.isMinor ? "path.minor" : "path", { "--weight": edge.weight ?? 0 }));
  const head = svg(
    "marker",
    {
      id: marker,
      viewBox: "0 0 8 8",
      refX: 7,
      refY: 4,
      markerWidth: 8,
      markerHeight: 8,
      markerUnits: "userSpaceOnUse",
      orient: "auto",
    },
    svg("polygon", { points: "0,0.5 8,4 0,7.5" }),
  );
  const lines = svg("svg", { "aria-hidden": "true", "marker-end": `url(#${marker})` }, head, paths);
  const canvas = h(
    "div.canvas",
    lines,
    nodes.map((node) => node.element),
  );
  let shown = null;
  let pinned = null;

  for (const { id, element, title, note } of nodes) {
    fill(element, h("span.title", title), h("span.small", note));
    element.classList.add("box");
    for (const type of ["pointerenter", "focus"]) element.addEventListener(type, () => light(id));
    for (const type of ["pointerleave", "blur"]) element.addEventListener(type, () => light(pinned));
  }

  function light(id) {
    const sides = new Map([[id, "self"]]);
    edges.forEach(({ from, to }, at) => {
      const side = from === id ? "out" : to === id ? "in" : "";
      paths[at].dataset.side = side;
      const other = from === id ? to : from;
      if (side) sides.set(other, sides.has(other) ? "both" : side);
    });
    for (const node of nodes) node.element.dataset.side = sides.get(node.id) ?? "";
    canvas.classList.toggle("lit", id !== null);
  }

  function fit(room) {
    const scaleOf = (layout) => Math.min(room / layout.graph().width, 1);
    const cost = (layout) => layout.graph().height / scaleOf(layout) ** 4;
    shown = layouts.reduce((best, layout) => (cost(layout) < cost(best) ? layout : best));
    const { width, height } = shown.graph();
    Object.assign(canvas.style, {
      width: `${width}px`,
      height: `${height}px`,
      zoom: Math.max(scaleOf(shown), SMALLEST_SCALE),
    });
    for (const { id, element } of nodes) {
      const box = shown.node(keyOf(id));
      const [left, top] = [box.x - box.width / 2, box.y - box.height / 2];
      Object.assign(element.style, {
        left: `${left}px`,
        top: `${top}px`,
        width: `${box.width}px`,
        height: `${box.height}px`,
      });
    }
    edges.forEach(({ from, to, isMinor }, at) => {
      const through = isMinor ? [] : shown.edge(keyOf(from), keyOf(to)).points.slice(1, -1);
      paths[at].setAttribute("d", curve(shown, shown.node(keyOf(from)), through, shown.node(keyOf(to))));
    });
  }

  /** An arrow key goes to the nearest box in its direction. */
  function onkeydown(event) {
    const [dx, dy] = ARROWS[event.key] ?? [];
    const focused = nodes.find((node) => node.element === event.target);
    if (dx === undefined || !focused || event.altKey || event.metaKey) return;
    event.preventDefault();
    const here = shown.node(keyOf(focused.id));
    const ahead = nodes.flatMap(({ id, element }) => {
      const [x, y] = [shown.node(keyOf(id)).x - here.x, shown.node(keyOf(id)).y - here.y];
      const along = x * dx + y * dy;
      return along > 1 && element.tabIndex >= 0 ? [{ element, cost: along + 3 * Math.abs(x * dy + y * dx) }] : [];
    });
    ahead.sort((one, other) => one.cost - other.cost)[0]?.element.focus();
  }

  // The frame's height follows from its width, so it is changed outside the observer, which would otherwise loop.
  let room = Math.min(innerWidth, 1000);
  new ResizeObserver(([{ contentRect }]) => {
    if (contentRect.width && contentRect.width !== room) requestAnimationFrame(() => fit((room = contentRect.width)));
  }).observe(frame);
  fit(room);
  return { element: fill(frame, canvas), pin: (id) => light((pinned = id)) };
}

// Dagre keeps nodes in plain objects, where a name such as `constructor` is taken.
const keyOf = (id) => `:${id}`;

/** Laid out sideways, the boxes of a column are all as wide as its widest, which keeps lines from passing under them. */
function layOut(dagre, nodes, edges, rankdir) {
  const first = placed(dagre, nodes, edges, rankdir, widthOf);
  if (rankdir === "TB") return first;
  const column = ({ id }) => first.node(keyOf(id)).x;
  const columns = groupBy(nodes, column);
  return placed(dagre, nodes, edges, rankdir, (node) => Math.max(...columns.get(column(node)).map(widthOf)));
}

function widthOf({ title, note }) {
  const measure = (text, size, family) => {
    ruler.font = `${size}px ${getComputedStyle(document.documentElement).getPropertyValue(family)}`;
    return Math.ceil(ruler.measureText(text).width);
  };
  const wanted = Math.max(measure(title, 12, "--mono"), measure(note, 11, "--sans")) + BOX.padding;
  return Math.min(Math.max(wanted, BOX.narrowest), BOX.widest);
}

function placed(dagre, nodes, edges, rankdir, width) {
  const graph = new dagre.Graph();
  graph.setGraph({
    rankdir,
    ...(rankdir === "TB" ? { nodesep: 16, ranksep: 36 } : { nodesep: 10, ranksep: 52 }),
    edgesep: 8,
    marginx: 20,
    marginy: 24,
  });
  for (const node of nodes) graph.setNode(keyOf(node.id), { width: width(node), height: BOX.height });
  for (const { from, to, isMinor } of edges) if (!isMinor) graph.setEdge(keyOf(from), keyOf(to), {});
  dagre.layout(graph);
  return graph;
}

/** A smooth line from the side of one box to the facing side of another. */
function curve(layout, from, through, to) {
  const isVertical = layout.graph().rankdir === "TB";
  const isLevel = Math.abs(isVertical ? to.y - from.y : to.x - from.x) < 1;
  const [axis, size] = isVertical !== isLevel ? ["y", "height"] : ["x", "width"];
  const sign = Math.sign(to[axis] - from[axis]);
  const side = (box, towards) => ({ x: box.x, y: box.y, [axis]: box[axis] + (towards * box[size]) / 2 });
  const boxes = layout.nodes().map((key) => layout.node(key));
  const depthAt = (point) => boxes.find((box) => Math.abs(box[axis] - point[axis]) < 1)?.[size] ?? 0;
  // Every second point of dagre's is the gap through which the line crosses a rank, which it does straight.
  const crossings = through.filter((_, at) => at % 2);
  const passes = crossings.flatMap((point) =>
    [-sign, sign].map((towards) => side({ ...point, [size]: depthAt(point) }, towards)),
  );
  const points = [side(from, sign), ...passes, side(to, -sign)];
  const pair = ({ x, y }) => `${x.toFixed(1)} ${y.toFixed(1)}`;
  const bends = points.slice(1).map((point, at) => {
    const middle = (points[at][axis] + point[axis]) / 2;
    return `C${pair({ ...points[at], [axis]: middle })} ${pair({ ...point, [axis]: middle })} ${pair(point)}`;
  });
  return `M${pair(points[0])}${bends.join("")}`;
}
