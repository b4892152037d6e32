// MCP calls that continue after input_required, which are charged and approved once.

import { createHash } from "node:crypto";
import { create } from "@bufbuild/protobuf";
import { Decision, exchanges } from "./decision.js";
import { DecideResponseSchema } from "./gen/regent/v1/decision_pb.js";
import { isObject } from "./json.js";

// Each round may run the tool again.
const maxRounds = 16;
const maxOpen = 1024;
// How long a person may take to give the input.
const lifeMs = 3_600_000;

/** One sending of a call. */
export interface Round {
  decision: Decision;
  number: number;
}

/** Leave to send calls once more. It is kept here, as a client could copy or make up any requestState. */
export class Rounds {
  #open: { key: string; number: number; approvalId: string; resultToken: string; expires: number }[] = [];

  expect({ decision, number }: Round, call: unknown, state: unknown): void {
    if (number >= maxRounds) return;
    const resultToken = exchanges.get(decision)?.reply.resultToken ?? "";
    const next = { key: keyOf(call, state), number: number + 1, approvalId: decision.approvalId, resultToken, expires: performance.now() + lifeMs };
    this.#open = [...this.#open.slice(1 - maxOpen), next];
  }

  /** Returns the round that a request is due, unless a dry run shows that the policy has come to refuse it. */
  take(call: unknown, state: unknown, now: Decision): Round | undefined {
    const [key, sent] = [keyOf(call, state), exchanges.get(now)?.call];
    const due = this.#open.find((each) => each.key === key && each.expires > performance.now());
    if (!due || !sent || now.verdict === "deny" || (now.verdict === "approval_required" && !due.approvalId)) return undefined;
    this.#open = this.#open.filter((each) => each !== due);
    const { approvalId, resultToken, number } = due;
    const decision = new Decision({ verdict: "allow", approvalId, needsResult: resultToken !== "" });
    exchanges.set(decision, {
      call: { ...sent, dryRun: false, noApprovalRequest: false },
      reply: create(DecideResponseSchema, { resultToken }),
    });
    return { decision, number };
  }
}

function keyOf(call: unknown, state: unknown): string {
  const sorted = (_: string, value: unknown) =>
    isObject(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
    : typeof value === "bigint" ? String(value)
    : value;
  return createHash("sha256").update(JSON.stringify([call, state ?? ""], sorted)).digest("base64");
}
