// The frame around the views, and the choice of one by the address.
import { api, hasSession, poll, signIn, signOut, turns } from "./api.js";
import { decisions } from "./decisions.js";
import { fill, h, unlessSame } from "./dom.js";
import { icon } from "./icons.js";
import { inbox } from "./inbox.js";
import { failure } from "./parts.js";
import { playground } from "./playground.js";
import { policies } from "./policies.js";
import { quotas } from "./quotas.js";
import { brand, signInPage } from "./signin.js";

// A view's open({session, signal, refresh}) returns its element. It may also return
// show(route), for each address, and receive(approvals), for each poll.
const views = new Map([
  ["approvals", { title: "Approvals", icon: "inbox", open: inbox }],
  ["decisions", { title: "Decisions", icon: "chart", open: decisions }],
  ["quotas", { title: "Quotas", icon: "gauge", open: quotas }],
  ["policies", { title: "Policies", icon: "file", open: policies }],
  ["playground", { title: "Playground", icon: "flask", open: playground }],
]);
const approvalsInterval = 1000;
const nextSession = turns();

function currentRoute() {
  const [, name, id, query] = location.hash.match(/^#\/([^/?]*)\/?([^?]*)(.*)/) ?? [];
  return { name, id, query: Object.fromEntries(new URLSearchParams(query)) };
}

function frame(session, signal) {
  const waiting = h("span.waiting", { role: "status" });
  const tabs = new Map([...views].map(([name, view]) => [name, h("a", { href: `#/${name}` }, icon(view.icon), h("span", view.title))]));
  tabs.get("approvals").append(waiting);
  const main = h("main", { tabindex: -1 });
  const trouble = h("div.trouble");
  const account = h("div.account", icon("person"), h("span", session.name), h("button.quiet", { onclick: signOut }, "Sign out"));
  fill(document.body, h("div.frame", h("header.side", brand(), h("nav", { "aria-label": "Views" }, [...tabs.values()]), account), main), trouble);

  const nextView = turns(signal);
  let shown, view, approvals;
  let asked = 0;

  const announce = unlessSame((title, pending) => {
    document.title = `${pending ? `(${pending}) ` : ""}${title} · Regent`;
    fill(waiting, pending && [String(pending), h("span.unseen", " waiting")]);
  });
  function update() {
    announce(views.get(shown).title, approvals?.filter((approval) => approval.status === "pending").length);
    if (approvals) view.receive?.(approvals);
  }
  async function refresh() {
    const turn = ++asked;
    const latest = await api("approvals", { signal });
    if (turn === asked) approvals = latest;
    fill(trouble);
    update();
    return approvalsInterval;
  }
  function navigate() {
    const route = currentRoute();
    const name = views.has(route.name) ? route.name : "approvals";
    if (name !== shown) {
      if (shown) main.focus({ preventScroll: true });
      shown = name;
      view = views.get(name).open({ session, signal: nextView(), refresh });
      tabs.forEach((tab, its) => (tab.ariaCurrent = its === name ? "page" : null));
      fill(main, view.element);
      scrollTo(0, 0);
    }
    view.show?.(route);
    update();
  }
  addEventListener("hashchange", navigate, { signal });
  navigate();
  poll(signal, refresh, (error) => fill(trouble, failure({ message: `${error.message} What you see may be out of date.` })));
}

async function start() {
  const signal = nextSession();
  const { name, id } = currentRoute();
  try {
    if (name === "sign-in") {
      history.replaceState(null, "", "#/approvals");
      // A spent link is no news to the browser that spent it.
      await signIn({ link: id }).catch((error) => hasSession() || Promise.reject(error));
    }
    if (hasSession()) frame(await api("session", { signal }), signal);
    else showSignIn();
  } catch (error) {
    if (!signal.aborted) showSignIn(error);
  }
}

function showSignIn(error) {
  nextSession();
  document.title = "Sign in · Regent";
  fill(document.body, signInPage(error, start));
}

addEventListener("signedout", ({ detail: cause }) => showSignIn(cause));
addEventListener("hashchange", () => currentRoute().name === "sign-in" && start());
start();
