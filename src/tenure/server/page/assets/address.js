// A view's address is `#/base/view?name=value`. It is in the fragment, so it works behind any proxy's prefix.

export function readAddress() {
  const [, path, query] = location.hash.match(/^#?\/?([^?]*)\??(.*)$/);
  const [base, view] = path.split("/");
  return { base, view, params: Object.fromEntries(new URLSearchParams(query)) };
}

export function address(base, view, params = {}) {
  const query = String(new URLSearchParams(Object.entries(params).filter(([, value]) => value)));
  return `#/${base}/${view}${query && "?"}${query.replaceAll("%2F", "/").replaceAll("%3A", ":")}`;
}

export const hasCredentials = () => /^#(code|token)=/.test(location.hash);

/** The `code` or `token` that the page was opened with, which is taken out of the address bar and the history. */
export function takeCredentials() {
  if (!hasCredentials()) return {};
  const credentials = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  history.replaceState(null, "", location.pathname);
  return credentials;
}

/** The address if it is a web page's, and otherwise nothing: no other scheme becomes a link. */
export function webAddress(text) {
  return /^https?:\/\//i.test(text ?? "") && URL.canParse(text) ? new URL(text).href : null;
}
