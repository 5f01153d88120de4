// Start the page: find out who the token is, and show either the application or the form that asks for a token.

import { takeCredentials } from "./address.js";
import * as api from "./api.js";
import { fill, h } from "./dom.js";
import { listenForKeys } from "./keys.js";
import { failure } from "./parts/states.js";
import { applyTheme } from "./preferences.js";
import { startRouter } from "./router.js";
import { createShell } from "./shell.js";
import { signIn } from "./views/sign-in.js";

async function start({ code, token } = {}) {
  let identity;
  try {
    if (code) token = (await api.exchange(code)).token;
    if (token) api.keepToken(token);
    if (!api.hasToken()) return askForToken();
    identity = await api.whoami();
  } catch (error) {
    if (![401, 403].includes(error.status)) {
      return fill(document.body, h("main.gate", h("h1", "Tenure"), failure(error, () => start())));
    }
    api.dropToken();
    return askForToken(error.message);
  }
  if (!identity.bases.length) {
    api.dropToken();
    return askForToken("This token has no base to read. Make one with `tenure base create`.");
  }
  const shell = createShell(identity, signOut);
  fill(document.body, shell.elements);
  listenForKeys(shell);
  startRouter(identity.bases, shell);
  // A token that is revoked or has expired is found out again by the reload, which then says so.
  addEventListener("signedout", () => location.reload(), { once: true });
}

function askForToken(problem) {
  document.title = "Sign in · Tenure";
  fill(document.body, signIn(problem, (token) => start({ token })));
  document.querySelector("input").focus();
}

function signOut() {
  api.dropToken();
  location.reload();
}

// Credentials that are pasted into a tab which is already open change only the fragment.
addEventListener("hashchange", (event) => {
  if (!/^#(code|token)=/.test(location.hash)) return;
  event.stopImmediatePropagation();
  location.reload();
});

applyTheme();
start(takeCredentials());
