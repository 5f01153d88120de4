// Numbers, dates and names as they are shown. Dates are in UTC, as on the command line.

export const number = (count) => count.toLocaleString("en");
export const counted = (count, noun, plural = `${noun}s`) => `${number(count)} ${count === 1 ? noun : plural}`;
export const capital = (word) => word[0].toUpperCase() + word.slice(1);

export const day = (time) => time.slice(0, 10);
export const minute = (time) => `${day(time)} ${time.slice(11, 16)} UTC`;

/** `Order.save` for `shop/orders.py::Order.save`. Anything else stays whole. */
export const shortName = (id) => (id.includes("::") ? id.slice(id.indexOf("::") + 2) : id.replace(/^route:/, ""));
export const fileName = (path) => path.slice(path.lastIndexOf("/") + 1);

export function groupBy(items, key) {
  const groups = new Map();
  for (const item of items) {
    if (!groups.has(key(item))) groups.set(key(item), []);
    groups.get(key(item)).push(item);
  }
  return groups;
}
