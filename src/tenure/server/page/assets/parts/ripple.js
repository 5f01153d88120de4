// Choose the dependents worth drawing: the few at each step through which most of the others are reached.

import { groupBy } from "../format.js";

const MOST_DIRECT = 9;
const MOST_BRANCHES = 3;
const MOST_ROWS = 12;
const DEEPEST = 3;

/** A list of `{dependent, parent, behind}`, where `behind` counts what is reached through it and is not in the list. */
export function ripple(dependents, root) {
  const known = new Set(dependents.map((each) => each.id));
  const children = groupBy(dependents, (each) => (each.depth > 1 && known.has(each.via) ? each.via : root));
  const sizes = new Map();
  for (const { id } of dependents.toSorted((one, other) => other.depth - one.depth)) {
    sizes.set(
      id,
      (children.get(id) ?? []).reduce((sum, child) => sum + (sizes.get(child.id) ?? 0), 1),
    );
  }
  const best = (id, most) =>
    (children.get(id) ?? []).toSorted((a, b) => sizes.get(b.id) - sizes.get(a.id)).slice(0, most);
  const entry = (dependent, parent) => ({ dependent, parent, behind: sizes.get(dependent.id) - 1 });
  const chosen = best(root, MOST_DIRECT).map((each) => entry(each, root));
  let rows = chosen.length;
  for (const item of chosen) {
    if (item.dependent.depth >= DEEPEST) continue;
    // A first child shares its parent's row.
    const next = best(item.dependent.id, Math.min(MOST_BRANCHES, MOST_ROWS - rows + 1));
    rows += Math.max(next.length - 1, 0);
    for (const each of next) {
      item.behind -= sizes.get(each.id);
      chosen.push(entry(each, item.dependent.id));
    }
  }
  return chosen;
}
