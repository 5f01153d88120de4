// Keep the token for as long as a tab of the page is open. It is in no cookie.

const TOKEN = "tenure.token";
const PATIENCE_MS = 500;

// Only pages of the same origin can join the channel. It lets a link be opened in a new tab.
const tabs = new BroadcastChannel("tenure");

export const token = () => sessionStorage.getItem(TOKEN);
export const keepToken = (given) => sessionStorage.setItem(TOKEN, given);
export const dropToken = () => sessionStorage.removeItem(TOKEN);

export function signOut() {
  tabs.postMessage({ leave: token() });
  dropToken();
  location.reload();
}

/** Take the token of another tab, if one answers. */
export function borrowToken() {
  const waiting = new AbortController();
  return new Promise((resolve) => {
    const onmessage = ({ data }) => {
      if (!data.offer) return;
      keepToken(data.offer);
      resolve();
    };
    tabs.addEventListener("message", onmessage, { signal: waiting.signal });
    tabs.postMessage({ ask: true });
    setTimeout(resolve, PATIENCE_MS);
  }).finally(() => waiting.abort());
}

tabs.addEventListener("message", ({ data }) => {
  if (!token()) return;
  if (data.ask) tabs.postMessage({ offer: token() });
  if (data.leave === token()) {
    dropToken();
    location.reload();
  }
});
