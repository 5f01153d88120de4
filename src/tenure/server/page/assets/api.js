// Talk to the server. The token goes in a header and never in a cookie, so no other site can make a request with it.

import { token } from "./session.js";

class ApiError extends Error {
  constructor(status, { type, message, candidates = [] }) {
    super(message);
    Object.assign(this, { status, type, candidates });
  }
}

export const whoami = () => request("v1/whoami");
export const exchange = (code) => request("v1/session", { code });
export const call = (base, operation, body = {}) => request(`v1/bases/${encodeURIComponent(base)}/${operation}`, body);

async function request(path, body) {
  const headers = token() ? { Authorization: `Bearer ${token()}` } : {};
  const sent = body
    ? { method: "POST", body: JSON.stringify(body), headers: { ...headers, "Content-Type": "application/json" } }
    : { headers };
  let response;
  try {
    // A proxy in front may have a cookie of its own, so the browser's default for credentials is kept.
    response = await fetch(path, { ...sent, cache: "no-store" });
  } catch {
    throw new ApiError(0, { type: "unreachable", message: "The server does not answer. Check that it is running." });
  }
  const answer = await response.json().catch(() => null);
  if (response.ok && answer) return answer;
  if (response.status === 401) dispatchEvent(new Event("signedout"));
  const unexplained = { type: "server", message: `The server answered with status ${response.status}.` };
  throw new ApiError(response.status, answer?.error ?? unexplained);
}
