// Stored text, names and references, as text and links.

import { webAddress } from "../address.js";
import { h } from "../dom.js";
import { shortName } from "../format.js";
import { icon } from "./icons.js";

/** Text in which what stands between backticks is set as code. Nothing else in it means anything. */
export const prose = (text) => text.split(/`([^`\n]+)`/).map((piece, at) => (at % 2 ? h("code", piece) : piece));

export function webLink(url, label = url) {
  const href = webAddress(url);
  return href ? h("a.link", { href, rel: "noopener noreferrer", target: "_blank" }, label, icon("outside")) : label;
}

/** A symbol, file or package, leading to what depends on it. A name with spaces in it is only a label. */
export function nameLink(context, id, label = shortName(id)) {
  const name = id.includes("::") ? id.replace(/\([^()]*\)$/, "") : id;
  if (name.includes(" ") && !/^route:|::|\//.test(name)) return h("code.name", label);
  return h("a.name", { href: context.href("impact", { name }), title: id }, label);
}

/** The text, with each of the words marked wherever it occurs. */
export function marked(text, words) {
  if (!words.length) return text;
  return text.split(new RegExp(`(${words.join("|")})`, "iu")).map((piece, at) => (at % 2 ? h("mark", piece) : piece));
}

/** The words of a query that are worth marking. They are letters and digits only, so none is a pattern. */
export const wordsOf = (query) => (query.match(/[\p{L}\p{N}]{4,}/gu) ?? []).slice(0, 20);
