// One request for approval, whole, with the buttons beneath all that it would run.
import { api } from "./api.js";
import { keptCall } from "./approvers.js";
import { argumentRows } from "./arguments.js";
import { disclosure, fill, h, unlessSame } from "./dom.js";
import { moment } from "./format.js";
import { icon } from "./icons.js";
import { badge, code, commandList, empty, facts, failure, link, loading, notice, prose, section } from "./parts.js";
import { endings, rulingForm } from "./ruling.js";

// request returns an element; focus() and press(key), which are its ruling form's; and
// update(), which takes the request's latest summary, if it is still open, and its state.
export function request(id, { signal, onRuled }) {
  const content = h("div.stack", loading());
  const status = h("span");
  const form = rulingForm(id, { onRuled });
  const element = h("article.request", h("a.back", { href: "#/approvals" }, icon("back"), "All requests"), content, form.element);
  let summary, state, asked, loaded;

  async function load() {
    asked = true;
    try {
      const whole = await api(`approvals/${id}`, { signal });
      const call = callOf(whole);
      fill(content, describe(whole, status, call));
      form.start(call);
      loaded = true;
    } catch (error) {
      if (error.status === 404) asked = false; // It has just closed, and the next poll says how.
      else fill(content, failure(error, load));
    }
    if (loaded) update(summary, state);
  }

  const drawStatus = unlessSame((state) => fill(status, badge(state)));
  const drawEnding = unlessSame((state) => {
    const [title, about] = state in endings ? [`This request ${endings[state].title}`, endings[state].about] : ["No such request", "It may have expired, or be in another state than this console's."];
    fill(content, state === "closed" ? loading() : empty("dash", title, about, " ", link("decisions", { id }, "See its decisions")), state !== "closed" && keptCall(id));
  });

  function update(latest, itsState) {
    [summary, state] = [latest, itsState];
    if (loaded) {
      drawStatus(state);
      form.update(summary, state);
    } else if (!asked) {
      if (summary) load();
      else drawEnding(state);
    }
  }
  return { element, update, focus: form.focus, press: form.press };
}

function callOf({ commands, arguments: json }) {
  const erased = h("p.muted", "They were erased when the approval was used. The call then did not run.");
  return h("div.stack.call", commands && section("Commands it would run", commandList(commands)), section("Arguments", json ? argumentRows(json) : erased));
}

function describe(approval, status, call) {
  const { id, tool, grant, server, session, reason, policy, rule, created, expires } = approval;
  const holds = approval.holds ?? [{ policy, rule, reason }];
  const each = (field) => [...new Set(holds.map((hold) => hold[field]))];
  const title = h("header.title", h("h2", tool), status);
  const disguised = [title, call].some((part) => part.querySelector("mark:not(.blank)"));
  return [
    h("div", title, ...each("reason").map((text) => h("p.muted", prose(text)))),
    facts({ Grant: link("decisions", { grant }, grant), Server: server, Session: session, Asked: moment(created), Expires: approval.status === "pending" && moment(expires) }),
    disguised && notice("This call holds invisible characters or long blanks. Each is spelt out and marked."),
    call,
    disclosure("The JSON as it was sent", () => h("pre", approval.arguments)),
    facts({ Policy: each("policy").join(", "), Rule: code(each("rule").join(", ")), Request: code(id) }),
  ];
}
