// Choose the imports worth drawing. All of them at once are a tangle in any real project.

const STRONG_SHARE = 0.25;
const MOST_FROM_A_PART = 4;

/** Every import between the parts, as an edge. It is minor unless it is strong, points down, and is not implied. */
export function importEdges(parts) {
  const layers = new Map(parts.map((part) => [part.path, part.layer]));
  const usesOf = (part) => part.uses.filter((use) => layers.has(use.part));
  const strong = new Map(
    parts.map((part) => {
      const below = usesOf(part).filter((use) => layers.get(use.part) < part.layer);
      const kept = below.filter((use) => use.files >= below[0].files * STRONG_SHARE).slice(0, MOST_FROM_A_PART);
      return [part.path, kept.map((use) => use.part)];
    }),
  );
  const reached = new Map();
  for (const { path } of parts.toSorted((one, other) => one.layer - other.layer)) {
    reached.set(path, new Set(strong.get(path).flatMap((next) => [next, ...reached.get(next)])));
  }
  const isMain = (from, to) =>
    strong.get(from).includes(to) && !strong.get(from).some((via) => reached.get(via).has(to));
  const heaviest = Math.max(...parts.flatMap(usesOf).map((use) => use.files), 2);
  const edges = parts.flatMap((part) =>
    usesOf(part).map(({ part: to, files }) => ({
      from: part.path,
      to,
      files,
      weight: Math.log(files) / Math.log(heaviest),
      isMinor: !isMain(part.path, to),
    })),
  );
  // A part that has any import keeps its strongest, lest it look unconnected.
  for (const { path } of parts) {
    const own = edges.filter(({ from, to }) => from === path || to === path);
    if (own.length && own.every((edge) => edge.isMinor)) own.sort((a, b) => b.files - a.files)[0].isMinor = false;
  }
  return edges;
}
