// What the log says of something that is not a decision.
import { h } from "./dom.js";
import { fullMoment, moment, number, plural, roughly } from "./format.js";
import { icon } from "./icons.js";
import { code, facts, link, section } from "./parts.js";
import { traced, traceLink } from "./record.js";

const looks = {
  approved: ["check", "good"],
  rejected: ["cross", "bad"],
  withdrawn: ["back", "plain"],
  rejection_undone: ["back", "plain", "Reopened"],
  lapsed: ["clock", "plain"],
  usage_reset: ["gauge", "plain", "Count reset"],
  history_cleared: ["dash", "plain", "Cleared"],
  reloaded: ["file", "plain"],
  reload_failed: ["warning", "held"],
  refused: ["warning", "bad"],
};

const causes = {
  credential: "Bad credential",
  unknown_caller: "Unknown caller",
  unreadable: "Unreadable request",
  too_large: "Request too large",
  overload: "Overload",
  panic: "Regent failed",
  forbidden: "Not permitted",
  wrong_site: "Another host or site",
};

export const kindName = (kind) => kind.charAt(0).toUpperCase() + kind.slice(1).replaceAll("_", " ");

const causeOf = ({ cause }) => causes[cause] ?? cause;

// eventLine has the columns of a decision's line.
export function eventLine(event) {
  const [picture, tone, label = kindName(event.event)] = looks[event.event] ?? ["person", "plain"];
  return h("span.record-line",
    h("time.muted", { datetime: event.time }, moment(event.time)),
    h("span", h(`span.badge.${tone}`, icon(picture), label)),
    h("span", h("strong", event.left_out && `${number(event.left_out)} more: `, event.tool || event.name || event.file || causeOf(event)), " ", event.by && h("span.muted", `by ${event.by}`)),
    event.event === "refused" ? h("span.muted", event.address) : h("span", event.grant),
    h("span", event.server),
    h("span.muted", event.left_out ? "Too many to list" : event.note || event.reason));
}

export function eventDetails(event) {
  const { by, grant, server, tool, approval_id: approval } = event;
  const only = (filter, name) => name && link("decisions", { ...filter, show: "all" }, name);
  return h("div.stack.record",
    facts({
      Time: fullMoment(event.time),
      Event: kindName(event.event),
      By: only({ by }, by),
      Groups: event.groups?.join(", "),
      Through: event.via,
      Address: code(event.address),
      Trace: traceLink(event.trace_id),
      Tool: only({ tool }, tool),
      Grant: only({ grant }, grant),
      Server: only({ server }, server),
      Session: event.session,
      Request: only({ id: approval }, approval),
      Approvals: event.event === "approved" && event.needs?.map(({ given, count, group }) => `${given} of ${count}${group ? ` from ${group}` : ""}`).join(", "),
      Covers: event.for_seconds && `${event.scope === "rule" ? "The rule" : "The same call"}, for ${roughly(event.for_seconds)}`,
      Until: event.expires && fullMoment(event.expires),
      Name: event.name,
      "Had reached": event.used && String(event.used),
      File: event.file,
      Cause: causeOf(event),
      "Left out": event.left_out && `${plural(event.left_out, "request")} came too fast to be listed`,
      Id: code(event.id),
    }),
    event.note && section("Note", h("pre", event.note)),
    event.reason && section("Why", h("pre", event.reason)),
    event.rules && section(event.rules.some(({ rule }) => rule) ? "What held the call" : "The policies in force afterwards", h("div.stack.tight", event.rules.map(traced))));
}
