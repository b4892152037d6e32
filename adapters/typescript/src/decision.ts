import type { Duration } from "@bufbuild/protobuf/wkt";
import * as pb from "./gen/regent/v1/decision_pb.js";

export type Verdict = "allow" | "deny" | "rate_limited" | "approval_required";

/** What is left of one limit. `max` and `remaining` are exact decimals. */
export interface Quota {
  rule: string;
  counter: string;
  max: string;
  remaining: string;
  resetAfterMs: number;
}

const verdicts = new Map<pb.Verdict, Verdict>([
  [pb.Verdict.ALLOW, "allow"],
  [pb.Verdict.DENY, "deny"],
  [pb.Verdict.RATE_LIMITED, "rate_limited"],
  [pb.Verdict.APPROVAL_REQUIRED, "approval_required"],
]);

/** Each decision's call and tokens. They are kept apart from it, so that logging it shows neither. */
export const exchanges = new WeakMap<Decision, { call: pb.DecideRequest; reply: pb.DecideResponse }>();

/** The answer to one call. Run the call only if `allowed` is true. */
export class Decision {
  readonly verdict: Verdict = "deny";
  readonly reason: string = "";
  readonly rule: string = "";
  /** The time until a rate-limited call could pass, or 0 if waiting would not help. */
  readonly retryAfterMs: number = 0;
  readonly id: string = "";
  readonly approvalId: string = "";
  readonly policy: string = "";
  readonly policyRevision: string = "";
  readonly quotas: readonly Quota[] = [];
  /** Whether the result must go to `checkResult` before the agent gets it. */
  readonly needsResult: boolean = false;

  constructor(fields: Partial<Omit<Decision, "allowed" | "message">>) {
    Object.assign(this, fields);
  }

  get allowed(): boolean {
    return this.verdict === "allow";
  }

  /** Tells the model why the call is not allowed, and what to do next. It is empty for an allowed call. */
  get message(): string {
    if (this.allowed) return "";
    const text = "Denied: " + (this.reason.trim() || "The policy does not allow this request.");
    const steps = nextSteps(this);
    return [steps.length === 0 || /\p{Sentence_Terminal}$/u.test(text) ? text : text + ".", ...steps].join(" ");
  }
}

function nextSteps({ verdict, reason, retryAfterMs, approvalId }: Decision): string[] {
  const steps = [];
  if (verdict === "rate_limited") {
    if (retryAfterMs > 0) steps.push(`Retry in ${duration(retryAfterMs / 1000)}.`);
    else if (!reason.includes("waiting will not help")) steps.push("Waiting will not help.");
  } else if (verdict === "approval_required") {
    if (!reason.toLowerCase().includes("approv")) steps.push("A person must approve this call.");
    if (approvalId) steps.push(`It is held as request ${approvalId}; once that is approved, retry the call unchanged.`);
  }
  return steps;
}

function duration(seconds: number): string {
  const [unit, name] = seconds > 7200 ? [3600, "hour"] : seconds > 120 ? [60, "minute"] : [1, "second"];
  const count = Math.ceil(seconds / unit);
  return `${count} ${name}${count > 1 ? "s" : ""}`;
}

function milliseconds(time: Duration | undefined): number {
  return time ? Number(time.seconds) * 1000 + time.nanos / 1e6 : 0;
}

export function decisionOf(call: pb.DecideRequest, reply: pb.DecideResponse): Decision {
  const { reason, rule, approvalId, policy, policyRevision, decisionId: id } = reply;
  const verdict = verdicts.get(reply.verdict);
  if (!verdict) {
    return new Decision({ id, reason: `The decision service gave a verdict that this client does not know (${reply.verdict}).` });
  }
  const decision = new Decision({
    verdict, reason, rule, id, approvalId, policy, policyRevision,
    retryAfterMs: milliseconds(reply.retryAfter),
    needsResult: reply.resultToken !== "",
    quotas: reply.quotas.map(({ rule, counter, max, remaining, resetAfter }) => (
      { rule, counter, max, remaining, resetAfterMs: milliseconds(resetAfter) }
    )),
  });
  exchanges.set(decision, { call, reply });
  return decision;
}

/** A guard stopped a call or its result. The message is written for the model. */
export class Refused extends Error {
  override name = "Refused";
}

/** The tool did not run. */
export class Denied extends Refused {
  override name = "Denied";

  constructor(readonly decision: Decision) {
    super(decision.message);
  }
}

/** The tool ran, and this stands in for what it returned or threw. */
export class Withheld extends Refused {
  override name = "Withheld";
}

/** A failed MCP tool result, which clients show to the model. */
export function failedResult(text: string): Record<string, unknown> {
  return { resultType: "complete", isError: true, content: [{ type: "text", text }] };
}
