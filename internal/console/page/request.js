// One request for approval, whole, with the buttons beneath all that it would run.
import { api } from "./api.js";
import { argumentRows } from "./arguments.js";
import { disclosure, fill, h, unlessSame } from "./dom.js";
import { moment } from "./format.js";
import { icon } from "./icons.js";
import { badge, code, commandList, empty, facts, failure, field, link, loading, notice, section } from "./parts.js";

// A click that was meant for what stood here before must find nothing to press.
const armingDelay = 700;

const outcomes = {
  approved: { verb: "Approved", effect: "The agent can run this call once," },
  rejected: { verb: "Rejected", effect: "The same call is refused" },
};

// request returns an element, and update(), which takes the request's latest
// summary, or nothing once it has expired or been used.
export function request(id, { signal, refresh }) {
  const content = h("div.stack", loading());
  const status = h("span");
  const footer = h("footer.ruling.stack");
  const element = h("article.request", h("a.back", { href: "#/approvals" }, icon("back"), "All requests"), content, footer);
  let call, summary, asked, ruling;

  async function load() {
    asked = true;
    try {
      const whole = await api(`approvals/${id}`, { signal });
      call = callOf(whole);
      fill(content, describe(whole, status, call));
      drawState(summary);
    } catch (error) {
      fill(content, failure(error, load));
    }
  }

  const drawState = unlessSame((approval) => {
    const records = link("decisions", { id }, "See its decisions");
    fill(status, badge(approval?.status ?? "closed"));
    if (!approval) {
      fill(footer, h("p", { role: "status" }, ruling ? `${ruling} It has since been used, expired or been outdated by a change to its rules. ` : "This request has been used, has expired or was outdated by a change to its rules. ", records));
      return;
    }
    const outcome = outcomes[approval.status];
    ruling = outcome && `${outcome.verb} by ${approval.approver}.`;
    fill(footer,
      outcome && h("p", { role: "status" }, `${ruling} ${outcome.effect} until ${moment(approval.expires)}.`),
      approval.note && h("blockquote", approval.note),
      approval.status !== "rejected" && buttons(approval, call, onRuled));
  });

  function onRuled(approval) {
    drawState(approval);
    refresh().catch(() => {}); // The next poll reports it.
  }

  function update(latest) {
    summary = latest;
    if (call) drawState(summary);
    else if (summary && !asked) load();
    else if (!asked) fill(content, empty("dash", "No such request", "It may have been used, have expired or be outdated. ", link("decisions", { id }, "See its decisions")));
  }
  return { element, update };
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
    h("div", title, ...each("reason").map((text) => h("p.muted", text))),
    facts({ Grant: link("decisions", { grant }, grant), Server: server, Session: session, Asked: moment(created), Expires: approval.status === "pending" && moment(expires) }),
    disguised && notice("This call holds invisible characters or long blanks. Each is spelt out and marked."),
    call,
    disclosure("The JSON as it was sent", () => h("pre", approval.arguments)),
    facts({ Policy: each("policy").join(", "), Rule: code(each("rule").join(", ")), Request: code(id) }),
  ];
}

function buttons({ id, status }, call, onRuled) {
  const note = field("Note (the agent reads it if you reject)", "note", { maxlength: 500, spellcheck: "true" });
  const problem = h("div");
  const approve = status === "pending" && h("button.primary", { onclick: () => rule("approved") }, icon("check"), "Approve");
  const reject = h("button.danger", { onclick: () => rule("rejected") }, icon("cross"), approve ? "Reject" : "Withdraw approval");
  const controls = h("fieldset.buttons", { disabled: true }, reject, approve);
  setTimeout(() => (controls.disabled = false), armingDelay);

  async function rule(ruling) {
    controls.closest(".pane").focus({ preventScroll: true });
    controls.disabled = true;
    try {
      onRuled(await api(`approvals/${id}`, { method: "POST", body: { status: ruling, note: note.control.value } }));
    } catch (error) {
      fill(problem, failure(error));
      controls.disabled = false;
    }
  }

  const unread = h("p.muted", { hidden: true }, "Part of this call is not shown yet. Show all of it to approve.");
  const checkShown = () => {
    approve.disabled = call.querySelector(".more") !== null;
    unread.hidden = !approve.disabled;
  };
  if (approve) {
    call.addEventListener("reveal", checkShown);
    checkShown();
  }
  return [h("div.answer", note, controls), unread, problem];
}
