// All that the log says of one decision.
import { api } from "./api.js";
import { keptCall } from "./approvers.js";
import { argumentRows } from "./arguments.js";
import { disclosure, fill, h } from "./dom.js";
import { fullMoment } from "./format.js";
import { badge, code, commandList, facts, failure, link, loading, section } from "./parts.js";
import { source } from "./source.js";

const faults = {
  unreadable: "The call could not be read.",
  unbound: "No policy applies to this caller.",
  deadline: "The decision took too long.",
  rule_error: "A rule could not be evaluated.",
  store: "The store failed.",
  panic: "Regent failed.",
  overload: "Regent was overloaded.",
  full: "The grant holds all the counts or requests that it may.",
};

export const shadowRefusals = (record) => record.shadow?.filter((outcome) => outcome.verdict !== "allow") ?? [];

export const traceLink = (trace) => trace && link("decisions", { trace, show: "all" }, code(trace));

export function recordDetails(record) {
  const { grant, server, tool, approval_id: approval } = record;
  const only = (filter, name) => name && link("decisions", filter, name);
  const keys = record.argument_keys?.flatMap((key) => [code(key), " "]);
  return h("div.stack.record",
    facts({
      Time: fullMoment(record.time),
      Tool: only({ tool }, tool),
      Method: record.method,
      Grant: only({ grant }, grant),
      Server: only({ server }, server),
      Session: record.session,
      Address: code(record.address),
      Trace: traceLink(record.trace_id),
      Decision: code(record.id),
      Request: only({ id: approval }, approval),
      Approver: record.approvers?.join(", ") ?? record.approver,
      "Approved for a time in": record.standing_approvals?.flatMap((id) => [only({ id }, id), " "]),
      Quota: record.count_id && link("quotas", { grant, count: record.count_id }, "See its count"),
      Result: record.result,
      "Its call": only({ id: record.decision_id }, record.decision_id),
      Fault: record.fault && (faults[record.fault] ?? record.fault),
      "Argument keys": (keys || record.keys_cut) && [keys, record.keys_cut && "and more that were not logged"],
    }),
    record.commands && section("Programs", commandList(record.commands)),
    record.arguments && section("Logged arguments", argumentRows(record.arguments)),
    record.approvers && keptCall(approval),
    record.claims && section("Logged claims", argumentRows(record.claims)),
    record.rule && section("The rule that decided", traced(record)),
    record.enforced?.filter((outcome) => outcome.policy !== record.policy).map((outcome) => section("Another policy that applied", traced(outcome))),
    shadowRefusals(record).map((outcome) => section("A shadow policy would have refused it", traced(outcome))));
}

// traced shows a rule as it read then, whatever the policy says now.
export function traced({ verdict, policy, policy_revision: revision, rule, rule_id: id }) {
  const named = h("p", verdict && [badge(verdict), rule ? " by " : " under "], rule && [code(rule), id && [" (", code(id), ")"], " in "], policy, revision && [", revision ", code(revision)]);
  if (!rule || !revision) return named;
  const origin = h("div.stack.tight", loading());
  const draw = ({ file, line, text, file_text: whole, missing }) => fill(origin,
    missing ? h("p.muted", missing) : [h("p.muted", `${file}, line ${line}:`), h("pre", text)],
    whole && disclosure(`${file} as it was then`, () => source(whole, "The file", line)));
  api("rule", { query: { policy, revision, rule } }).then(draw, (error) => fill(origin, failure(error)));
  return h("div.stack.tight", named, origin);
}
