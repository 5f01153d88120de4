// Long lists grow on request, so that thousands of items cost no more than the first few.

import { h } from "../dom.js";
import { number } from "../format.js";
import { toast } from "./toast.js";

/** `list` holds the first items already. `next(offset)` gives more elements, or a promise of them. */
export function growing(list, total, next) {
  const left = () => total - list.children.length;
  const label = () => `Show more (${number(left())} left)`;
  const button = h("button.more", { onclick, "data-row": true }, label());

  async function onclick() {
    if (button.ariaDisabled) return;
    button.ariaDisabled = "true";
    try {
      const added = await next(list.children.length);
      list.append(...added);
      added[0]?.querySelector("[data-row], a")?.focus({ preventScroll: true });
      button.textContent = label();
      if (left() <= 0 || !added.length) button.remove();
    } catch (error) {
      toast(error.message, { isError: true });
    }
    button.ariaDisabled = null;
  }

  return [list, left() > 0 && button];
}

/** The same for items that are all at hand. */
export function listOf(selector, items, draw, first = 30) {
  const next = (offset) => items.slice(offset, offset + Math.max(first, 100)).map(draw);
  return growing(h(selector, items.slice(0, first).map(draw)), items.length, next);
}
