// Storage, unlike a cookie, belongs to one port. All of its tabs share it.
const sessionKey = "regent-session";

const lateAfter = 4000;
const retryAfter = 3000;
const noAnswer = "Regent is not answering.";
const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

// A tab acts only as the session that it has adopted, which is the one whose name it shows.
let adopted = null;

export const hasSession = () => localStorage.getItem(sessionKey) !== null;

// adoptSession takes up the browser's session, and reports whether there is one.
export function adoptSession() {
  adopted = localStorage.getItem(sessionKey);
  return adopted !== null;
}

// onSessionChange tells of another tab's signing in. Its signing out is a "signedout" event here too.
export function onSessionChange(handle) {
  addEventListener("storage", () => {
    if (localStorage.getItem(sessionKey) === adopted) return;
    if (hasSession()) handle();
    else forget(adopted, {});
  });
}

// api throws an error with a sentence to show, and the status if there was an answer.
// When the session turns out to be over, the window gets a "signedout" event.
export async function api(path, { method = "GET", query = {}, body, signal, timeout = method === "GET" ? 60_000 : 15_000, session = adopted } = {}) {
  const deadline = AbortSignal.timeout(timeout);
  const unanswered = () => {
    throw new Error(deadline.aborted ? noAnswer : "Regent cannot be reached.");
  };
  const response = await fetch(`api/${path}${search(query)}`, {
    method,
    signal: AbortSignal.any([deadline, signal ?? deadline]),
    headers: { "X-Regent-Session": session ?? "", "Content-Type": "application/json" },
    body: JSON.stringify(body),
  }).catch(unanswered);
  if (response.ok) return response.json().catch(unanswered);
  const { error } = await response.json().catch(() => ({ error: `the answer was ${response.status} ${response.statusText}` }));
  const refusal = Object.assign(new Error(error[0].toUpperCase() + error.slice(1) + "."), { status: response.status });
  if (response.status === 401 && path !== "sign-in") forget(session, { error: refusal });
  throw refusal;
}

export async function signIn(credential) {
  const { session } = await api("sign-in", { method: "POST", body: credential });
  const replaced = localStorage.getItem(sessionKey);
  localStorage.setItem(sessionKey, session);
  if (replaced) end(replaced);
}

// signOut has the browser forget the session at once, whether or not Regent can be told.
export function signOut() {
  const session = adopted;
  forget(session, { ended: end(session) });
}

// end tells Regent that a session is over, and tries until it has heard.
async function end(session) {
  const tell = () => api("session", { method: "DELETE", session }).then(() => true, (error) => error.status === 401);
  while (!(await tell())) await pause(retryAfter);
}

function forget(session, detail) {
  // A late answer must not end a newer session.
  if (localStorage.getItem(sessionKey) === session) localStorage.removeItem(sessionKey);
  if (session !== adopted || hasSession()) return;
  adopted = null;
  dispatchEvent(new CustomEvent("signedout", { detail }));
}

// search returns a query string of the fields that are not empty.
export function search(fields) {
  const text = String(new URLSearchParams(Object.entries(fields).filter(([, value]) => value)));
  return text && "?" + text;
}

// poll repeats a step, which returns the milliseconds to wait, until the signal.
// A step that is late is reported, and still waited for, as the link may only be slow.
export async function poll(signal, step, onError) {
  const report = (error) => signal.aborted || onError(error);
  while (!signal.aborted) {
    const late = setTimeout(report, lateAfter, new Error(noAnswer));
    const wait = await step().catch((error) => {
      report(error);
      return retryAfter;
    });
    clearTimeout(late);
    await pause(wait);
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
