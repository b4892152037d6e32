// The frame around the views, and the choice of one by the address.
import { adoptSession, api, hasSession, onSessionChange, poll, signIn, signOut, turns } from "./api.js";
import { decisions } from "./decisions.js";
import { fill, h, unlessSame } from "./dom.js";
import { remembered } from "./history.js";
import { icon } from "./icons.js";
import { inbox } from "./inbox.js";
import { failure, notice } from "./parts.js";
import { playground } from "./playground.js";
import { policies } from "./policies.js";
import { quotas } from "./quotas.js";
import { brand, signInPage } from "./signin.js";

// A view's open({session, signal, onRuled}) returns its element. It may also return
// show(route), for each address; receive(approvals), for each poll; and reloaded(status),
// for how the policies' latest reload went.
const views = new Map([
  ["approvals", { title: "Approvals", icon: "inbox", open: inbox }],
  ["decisions", { title: "Decisions", icon: "chart", open: decisions }],
  ["quotas", { title: "Quotas", icon: "gauge", open: quotas }],
  ["history", { title: "History", icon: "history", open: remembered }],
  ["policies", { title: "Policies", icon: "file", open: policies }],
  ["playground", { title: "Playground", icon: "flask", open: playground }],
]);
const approvalsInterval = 1000;
const reloadInterval = 2000;
const sessionInterval = 5000;
const nextSession = turns();
let signedInAs;

function currentRoute() {
  const [, name, id, query] = location.hash.match(/^#\/([^/?]*)\/?([^?]*)(.*)/) ?? [];
  return { name, id, query: Object.fromEntries(new URLSearchParams(query)) };
}

// newName says that the tab acts as someone else than it did.
function newName(name) {
  const line = notice("This browser is now signed in as ", h("strong", name), `, and no longer as ${signedInAs}.`);
  line.append(h("button", { onclick: () => line.remove() }, "OK"));
  return line;
}

function frame(session, signal) {
  const waiting = h("span.waiting", { role: "status" });
  const tabs = new Map([...views].map(([name, view]) => [name, h("a", { href: `#/${name}` }, icon(view.icon), h("span.label", view.title))]));
  tabs.get("approvals").append(waiting);
  const broken = h("span.broken", { hidden: true, title: "The latest edit did not load" }, icon("warning"), h("span.unseen", "The latest edit did not load"));
  tabs.get("policies").append(broken);
  const main = h("main", { tabindex: -1 });
  const trouble = h("div");
  const account = h("div.account", icon("person"), h("span", session.name, session.read_only && h("span.muted", " (read-only)")), h("button.quiet", { onclick: signOut }, "Sign out"));
  fill(document.body, h("div.frame", h("header.side", brand(), h("nav", { "aria-label": "Views" }, [...tabs.values()]), account), main),
    h("div.trouble.stack.tight", { role: "status" }, signedInAs && signedInAs !== session.name && newName(session.name), trouble));
  signedInAs = session.name;

  const nextView = turns(signal);
  let shown, view, approvals, reload;
  // An answer may be older than the rulings that were made while it was on its way.
  const ruledMeanwhile = new Map();

  const announce = unlessSame((title, pending) => {
    document.title = `${pending ? `(${pending}) ` : ""}${title} · Regent`;
    fill(waiting, pending && [String(pending), h("span.unseen", " waiting")]);
  });
  function update() {
    announce(views.get(shown).title, approvals?.filter((approval) => approval.status === "pending").length);
    if (approvals) view.receive?.(approvals);
    if (reload) view.reloaded?.(reload);
  }
  function accept(latest) {
    approvals = latest.map((approval) => ruledMeanwhile.get(approval.id) ?? approval).filter((approval) => approval.status !== "withdrawn");
    update();
  }
  function onRuled(approval) {
    ruledMeanwhile.set(approval.id, approval);
    if (!signal.aborted) accept(approvals);
  }
  const report = unlessSame((message) => {
    fill(trouble, message && failure({ message: `${message} What you see may be out of date.` }));
    main.classList.toggle("stale", Boolean(message));
  });
  async function refresh() {
    ruledMeanwhile.clear();
    accept(await api("approvals", { signal }));
    report();
    return approvalsInterval;
  }
  async function checkReload() {
    reload = await api("reload", { signal });
    broken.hidden = !reload.problems;
    view.reloaded?.(reload);
    return reloadInterval;
  }
  // A token can be given to another name, or made read-only, while its session lasts.
  async function checkName() {
    const now = await api("session", { signal });
    if (now.name !== session.name || now.read_only !== session.read_only) start();
    return sessionInterval;
  }
  function navigate() {
    const route = currentRoute();
    const name = views.has(route.name) ? route.name : "approvals";
    if (name !== shown) {
      if (shown) main.focus({ preventScroll: true });
      shown = name;
      view = views.get(name).open({ session, signal: nextView(), onRuled });
      tabs.forEach((tab, its) => (tab.ariaCurrent = its === name ? "page" : null));
      fill(main, view.element);
      scrollTo(0, 0);
    }
    view.show?.(route);
    update();
  }
  addEventListener("hashchange", navigate, { signal });
  navigate();
  poll(signal, refresh, (error) => report(error.message));
  // That poll reports trouble for these too.
  poll(signal, checkName, () => {});
  if (session.has_policy) poll(signal, checkReload, () => {});
}

async function start() {
  const signal = nextSession();
  const { name, id } = currentRoute();
  // What shows the last name goes before the tab takes up another.
  if (signedInAs) fill(document.body);
  try {
    if (name === "sign-in") {
      history.replaceState(null, "", "#/approvals");
      // A spent link is no news to the browser that spent it.
      await signIn({ link: id }).catch((error) => hasSession() || Promise.reject(error));
    }
    if (adoptSession()) frame(await api("session", { signal, timeout: 10_000 }), signal);
    else showSignIn({});
  } catch (error) {
    if (!signal.aborted) showSignIn({ error, retry: hasSession() && start });
  }
}

function showSignIn(cause) {
  nextSession();
  signedInAs = undefined;
  document.title = "Sign in · Regent";
  fill(document.body, signInPage(cause, start));
}

addEventListener("signedout", ({ detail: cause }) => showSignIn(cause));
addEventListener("hashchange", () => currentRoute().name === "sign-in" && start());
onSessionChange(start);
start();
