// Storage, unlike a cookie, belongs to one port.
const sessionKey = "regent-session";

export const hasSession = () => localStorage.getItem(sessionKey) !== null;

// api throws an error with a sentence to show. When the session turns out to be
// over, the window gets a "signedout" event.
export async function api(path, { method = "GET", query = {}, body, signal } = {}) {
  const session = localStorage.getItem(sessionKey) ?? "";
  const response = await fetch(`api/${path}${search(query)}`, {
    method,
    signal,
    headers: { "X-Regent-Session": session, "Content-Type": "application/json" },
    body: JSON.stringify(body),
  }).catch(() => {
    throw new Error("Regent cannot be reached.");
  });
  if (response.ok) return response.json();
  if (response.status === 401 && path !== "sign-in") forget(session, new Error("Your session has ended."));
  const { error } = await response.json().catch(() => ({ error: `the answer was ${response.status} ${response.statusText}` }));
  throw new Error(error[0].toUpperCase() + error.slice(1) + ".");
}

export async function signIn(credential) {
  const { session } = await api("sign-in", { method: "POST", body: credential });
  localStorage.setItem(sessionKey, session);
}

export async function signOut() {
  await api("session", { method: "DELETE" }).catch(() => {}); // This browser forgets it all the same.
  forget(localStorage.getItem(sessionKey));
}

function forget(session, cause) {
  // A late answer must not end a newer session.
  if (localStorage.getItem(sessionKey) === session) localStorage.removeItem(sessionKey);
  if (!hasSession()) dispatchEvent(new CustomEvent("signedout", { detail: cause }));
}

// search returns a query string of the fields that are not empty.
export function search(fields) {
  const text = String(new URLSearchParams(Object.entries(fields).filter(([, value]) => value)));
  return text && "?" + text;
}

// poll repeats a step, which returns the milliseconds to wait, until the signal.
export async function poll(signal, step, onError) {
  const afterError = 3000;
  while (!signal.aborted) {
    const wait = await step().catch((error) => {
      if (!signal.aborted) onError(error);
      return afterError;
    });
    await new Promise((resolve) => setTimeout(resolve, wait));
  }
}

// turns returns a function that gives a fresh signal and aborts the one before,
// so that a slow answer cannot replace a newer one.
export function turns(signal) {
  let current;
  signal?.addEventListener("abort", () => current?.abort());
  return () => {
    current?.abort();
    current = new AbortController();
    return current.signal;
  };
}
