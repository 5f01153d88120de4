// Start the page: find out who the token is, and show either the application or the form that asks for a token.

import { hasCredentials, takeCredentials } from "./address.js";
import * as api from "./api.js";
import { fill, h } from "./dom.js";
import { listenForKeys } from "./keys.js";
import { failure } from "./parts/states.js";
import { applyTheme } from "./preferences.js";
import { startRouter } from "./router.js";
import * as session from "./session.js";
import { createShell } from "./shell.js";
import { signIn } from "./views/sign-in.js";

async function start({ code, token } = {}) {
  let identity;
  try {
    if (token) session.keepToken(token);
    if (code) await redeem(code);
    if (!session.token()) await session.borrowToken();
    if (!session.token()) return askForToken();
    identity = await api.whoami();
  } catch (error) {
    if (![401, 403].includes(error.status)) {
      return fill(
        document.body,
        h(
          "main.gate",
          h("h1", "Tenure"),
          failure(error, () => start()),
        ),
      );
    }
    session.dropToken();
    return askForToken(error.message);
  }
  if (!identity.bases.length) {
    session.dropToken();
    return askForToken("This token has no base to read. Make one with `tenure base create`.");
  }
  const shell = createShell(identity, session.signOut);
  fill(document.body, shell.elements);
  listenForKeys(shell);
  startRouter(identity.bases, shell);
  // A token that is revoked or has expired is found out again by the reload, which then says so.
  addEventListener("signedout", () => location.reload(), { once: true });
}

function askForToken(problem) {
  document.title = "Sign in · Tenure";
  fill(
    document.body,
    signIn(problem, (token) => start({ token })),
  );
  document.querySelector("input").focus();
}

/** A link that has been used still works while a tab that it signed in is open. */
async function redeem(code) {
  try {
    session.keepToken((await api.exchange(code)).token);
  } catch (error) {
    if (!session.token()) await session.borrowToken();
    if (!session.token()) throw error;
  }
}

// Credentials that are pasted into a tab which is already open change only the fragment.
addEventListener("hashchange", (event) => {
  if (!hasCredentials()) return;
  event.stopImmediatePropagation();
  location.reload();
});

applyTheme();
start(takeCredentials());
