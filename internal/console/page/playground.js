import { api, turns } from "./api.js";
import { fill, h } from "./dom.js";
import { moment, roughly } from "./format.js";
import { badge, code, details, empty, failure, field, heading, link, loading, noPolicy, notice, onSubmit, prose, section } from "./parts.js";
import { failedReload } from "./policies.js";

// What was typed outlasts a look at another view.
let draft = {};
addEventListener("signedout", () => (draft = {}));

export function playground({ session, signal }) {
  const title = heading("Playground", "Try a call against the policies and today's counts. Nothing runs, is spent or is logged.");
  if (!session.has_policy) return { element: h("div", title, noPolicy()) };
  const nextCall = turns(signal);
  const [failed, reloaded] = failedReload();
  const result = h("div.card.padded.stack", { "aria-live": "polite" }, empty("flask", "Describe a call", "You will see its verdict, and what each rule made of it."));

  async function explain(call) {
    const signal = nextCall();
    fill(result, loading());
    try {
      const body = { ...call, arguments: call.arguments.trim(), claims: call.claims.trim() };
      const decision = await api("explain", { method: "POST", body, signal });
      // The last poll may be older than a ruling that the decision has met.
      const approvals = await api("approvals", { signal });
      fill(result, describe(decision, requests(decision, call, approvals)));
      result.firstChild.scrollIntoView({ block: "nearest" });
    } catch (error) {
      if (!signal.aborted) fill(result, failure(error));
    }
  }

  const form = h("form.card.padded.stack", {
    ...onSubmit(explain),
    oninput({ target }) {
      draft[target.name] = target.value;
      fitMethod();
    },
    onkeydown: (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && form.requestSubmit(),
  },
  h("div.filters", field("Tool", "tool"), field("MCP method", "method", { placeholder: "tools/call", list: "methods" })),
  h("datalist", { id: "methods" }, ["tools/call", "resources/read", "resources/subscribe", "prompts/get", "completion/complete"].map((value) => h("option", { value }))),
  field("Arguments", "arguments", { rows: 7 }, "textarea"),
  h("div.filters", field("Grant", "grant", { placeholder: "default" }), field("Server", "server", { placeholder: "default" }), field("Session", "session")),
  field("Claims", "claims", { rows: 2, placeholder: "{}" }, "textarea"),
  h("button.primary", "Explain"));

  // Another method has no tool, and its params stand for the arguments.
  function fitMethod() {
    const { tool, method, arguments: json } = form.elements;
    tool.required = ["", "tools/call"].includes(method.value);
    tool.disabled = !tool.required;
    json.placeholder = tool.required ? '{"command": "git push"}' : '{"uri": "docs://guide"}';
  }
  for (const [name, value] of Object.entries(draft)) form.elements[name].value = value;
  fitMethod();
  return { element: h("div", title, h("div.stack", failed, h("div.halves", form, result))), reloaded };
}

const byRequest = {
  allow: "It is allowed only by a person's approval, which this try has not used:",
  rate_limited: "It has an approval that is not used yet:",
  approval_required: "It is waiting already, as",
  deny: "It is refused by a person's rejection:",
};

// requests tells of the people's rulings that bear on a call.
function requests({ verdict, approval_id: id }, call, approvals) {
  const open = (id) => link(`approvals/${id}`, {}, code(id));
  if (id) {
    const approver = approvals.find((approval) => approval.id === id)?.approver;
    return notice(byRequest[verdict], " request ", open(id), approver && [", by ", approver], ".");
  }
  const isAlike = ({ status, tool, grant, server }) => status === "approved" && tool === (call.tool ?? call.method) && grant === (call.grant || "default") && server === (call.server || "default");
  const unused = verdict === "approval_required" ? approvals.filter(isAlike).slice(0, 5) : [];
  return unused.length > 0 && notice("This grant has approvals for this tool that are not used yet. Each serves only its own arguments, and only the proxy or hook that asked.",
    unused.map((approval) => h("span.line", open(approval.id), " ", code(approval.preview))));
}

function describe({ verdict, rule, policy, reason, retry_after_seconds: wait, shadow = [], explanation }, rulings) {
  return [
    h("div.stack.tight.verdict", h("p", badge(verdict), rule && [" by ", code(rule)], policy && explanation.length > 1 && [" in ", policy]),
      reason && h("p", prose(reason)), wait && h("p.muted", `It could pass in ${roughly(wait)}.`)),
    rulings,
    shadow.filter((would) => would.verdict !== "allow").map((would) => notice("A shadow policy would refuse it: ", badge(would.verdict), would.rule && [" by ", code(would.rule)], would.policy && [" in ", would.policy])),
    explanation.map(working),
  ];
}

function working({ policy, shadow, tool, failure: fault, rules, commands, history = [], terminals = [], printed }) {
  const whose = [policy, shadow && " (shadow)", tool && [", for the inner call of ", tool]];
  const known = [...history.map(({ name, tool, at }) => [name, `from ${tool ?? "a prompt"} on ${moment(at)}`]), ...terminals.map(({ name, state }) => [name, state])];
  return [
    commands && section("Commands", outcomes(commands.map((c) => [c.verdict, code(c.command), details(c.rule)]))),
    section(["Rules of ", whose],
      fault ? notice(fault) : outcomes(rules.map((r) => [r.verdict, code(r.rule), ruleDetails(r)]))),
    known.length > 0 && section("Remembered", known.map(([name, about]) => h("p", code(name), " ", h("span.muted", about)))),
    printed && section("Printed by its Rego", printed.map((line) => h("pre", line))),
  ];
}

const wanted = ({ group, count }) => `${count}${group ? ` from ${group}` : " of the admins"}`;

function ruleDetails({ rule, file, line, detail, approvers }) {
  const place = line ? `${file}:${line}` : file;
  return details(place !== rule && place, detail && prose(detail), approvers && `needs ${approvers.map(wanted).join(" and ")}`); // A custom rule is named by its place.
}

function outcomes(rows) {
  if (rows.length === 0) return h("p.muted", "None concerns this call.");
  return h("ul.outcomes", rows.map(([verdict, subject, detail]) => h("li",
    h("span", verdict ? badge(verdict) : h("span.muted", "No effect")),
    h("div", subject, detail))));
}
