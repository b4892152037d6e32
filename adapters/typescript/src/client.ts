import { setTimeout as sleep } from "node:timers/promises";
import { create } from "@bufbuild/protobuf";
import type { MessageInitShape } from "@bufbuild/protobuf";
import { Connection } from "./connection.js";
import type { ConnectionOptions } from "./connection.js";
import { Decision, decisionOf, exchanges, failedResult } from "./decision.js";
import * as pb from "./gen/regent/v1/decision_pb.js";
import { messageOf, objectText, parseObject } from "./json.js";
import type { JSONObject, ObjectOrText } from "./json.js";

/** Who is calling which server. None of it may come from something that the agent can vary. */
export interface Caller {
  grant?: string;
  server?: string;
  session?: string;
  claims?: object;
  instance?: string;
}

export interface ClientOptions extends ConnectionOptions {
  caller?: Caller;
  /** How long a held call waits for a person; 0 by default. */
  approvalWaitMs?: number;
}

export interface DecideOptions {
  /** Takes the place of the client's. */
  caller?: Caller;
  /** An MCP method other than tools/call. It has no tool, and its arguments are the request's params. */
  method?: string;
  /** Nothing is spent or stored. */
  dryRun?: boolean;
  /** Your program asks a person itself. */
  noApprovalRequest?: boolean;
  /** You will give the agent only what `checkResult` returns. Without this, a call with result rules is denied. */
  checksResult?: boolean;
  /** Denies the call, and ends any wait for an approval. */
  signal?: AbortSignal;
}

/** An MCP result, a JSON-RPC error object, or why neither can be given. With `more`, the call is not over. */
export type Outcome = { result: ObjectOrText; more?: boolean } | { error: ObjectOrText } | { unreadable: string };

/** What the agent is to get. */
export type ResultDecision =
  | { action: "pass" }
  | { action: "replace"; result?: JSONObject; error?: JSONObject; rule: string }
  | { action: "withhold"; result: JSONObject; reason: string; rule: string };

/** What is not as it was pinned. */
export interface Changed {
  tools: string[];
  instructions: boolean;
}

const rpc = pb.DecisionService.method;
const pollMs = 250;

/** A client of `regent serve`. */
export class Client {
  readonly caller: Caller;
  readonly #connection: Connection;
  readonly #approvalWaitMs: number;

  /** Connects on first use, to HOST:PORT or unix:PATH. */
  constructor(address = "127.0.0.1:9191", options: ClientOptions = {}) {
    this.#connection = new Connection(address, options);
    this.caller = options.caller ?? {};
    this.#approvalWaitMs = options.approvalWaitMs ?? 0;
  }

  /** Ends the connection. Calls after it are denied. */
  close(): void {
    this.#connection.close();
  }

  #who({ grant, server, session, claims }: Caller = this.caller) {
    return { grant, server, session, claimsJson: objectText(claims) };
  }

  /** Judges a call and, if it is allowed, spends its quota. Any failure is a denial that names its cause. */
  async decide(tool: string, args?: ObjectOrText, options: DecideOptions = {}): Promise<Decision> {
    const { caller = this.caller, method, dryRun, noApprovalRequest, signal } = options;
    let call;
    try {
      call = create(pb.DecideRequestSchema, {
        ...this.#who(caller), tool, method, dryRun, noApprovalRequest,
        instance: caller.instance,
        argumentsJson: objectText(args),
        results: options.checksResult ? pb.ResultSupport.REPLACES : undefined,
      });
      if (Object.values(call).some((field) => typeof field === "string" && !field.isWellFormed())) {
        throw new TypeError("it has an unpaired surrogate");
      }
    } catch (error) {
      return new Decision({ reason: `The call cannot be read: ${messageOf(error)}.` });
    }
    const decision = await this.#decideWaiting(call, signal);
    if (!signal?.aborted) return decision;
    await this.refund(decision, { ran: false }).catch(() => false);
    return new Decision({ reason: "The request to the decision service was cancelled." });
  }

  /** Polls by dry runs, which leave no record, and decides anew when their answer changes. */
  async #decideWaiting(call: pb.DecideRequest, signal: AbortSignal | undefined): Promise<Decision> {
    let decision = await this.#decide(call);
    const deadline = performance.now() + (call.dryRun ? 0 : this.#approvalWaitMs);
    while (heldAs(decision) && performance.now() < deadline && !signal?.aborted) {
      await sleep(pollMs);
      const probe = await this.#decide({ ...call, dryRun: true });
      if (heldAs(probe) !== decision.approvalId && !signal?.aborted) decision = await this.#decide(call);
    }
    return decision;
  }

  async #decide(call: pb.DecideRequest): Promise<Decision> {
    try {
      return decisionOf(call, await this.#connection.ask(rpc.decide, call));
    } catch (error) {
      return new Decision({ reason: messageOf(error) });
    }
  }

  /** Gives back the quota of a call that had no effect, and its approval too unless it ran. */
  async refund(decision: Decision, { ran }: { ran: boolean }): Promise<boolean> {
    const reply = exchanges.get(decision)?.reply;
    const refundToken = (!ran && reply?.undoToken) || reply?.refundToken;
    return !!refundToken && (await this.#connection.ask(rpc.refund, { refundToken })).refunded;
  }

  /**
   * Says what the agent gets of a call's outcome. Any failure withholds. Given a caller in place of a decision, it
   * passes only if that caller's policies have no rule for any result.
   */
  async checkResult(of: Decision | { caller: Caller }, outcome: Outcome): Promise<ResultDecision> {
    if ("caller" in of) return this.#check({ call: this.#who(of.caller) });
    if (!of.allowed) return withheld(of.message);
    if (!of.needsResult) return { action: "pass" };
    const exchange = exchanges.get(of);
    return this.#check({ call: exchange?.call, resultToken: exchange?.reply.resultToken, ...outcomeFields(outcome) });
  }

  async #check(request: MessageInitShape<typeof pb.CheckResultRequestSchema>): Promise<ResultDecision> {
    let reply;
    try {
      reply = await this.#connection.ask(rpc.checkResult, request);
    } catch (error) {
      return withheld(messageOf(error));
    }
    if (reply.action === pb.ResultAction.PASS) return { action: "pass" };
    const result = request.resultJson ? parseObject(reply.resultJson) : undefined;
    const error = request.errorJson ? parseObject(reply.errorJson) : undefined;
    if (reply.action === pb.ResultAction.REPLACE && (result ?? error)) return { action: "replace", result, error, rule: reply.rule };
    return withheld(reply.reason || "The decision service gave an answer that this client does not know.", reply.rule);
  }

  /** Returns the names that the caller may see. */
  async filterTools(tools: string[], caller?: Caller): Promise<string[]> {
    return (await this.#connection.ask(rpc.filterTools, { ...this.#who(caller), tools })).tools;
  }

  /** Takes tools as an MCP server lists them, or its instructions, and returns what is not as it was pinned. */
  async checkDefinitions(listed: { tools?: { name: string }[]; instructions?: string }, caller?: Caller): Promise<Changed> {
    const tools = listed.tools?.map((tool) => ({ name: tool.name, definitionJson: JSON.stringify(tool) }));
    const reply = await this.#connection.ask(rpc.checkDefinitions, { ...this.#who(caller), tools, instructions: listed.instructions });
    return { tools: reply.changedTools, instructions: reply.changedInstructions };
  }

  /** Has Regent remember what the user wrote. Never give it an agent's text. */
  async reportPrompt(text: string, caller?: Caller): Promise<void> {
    await this.#connection.ask(rpc.reportPrompt, { ...this.#who(caller), text });
  }
}

function heldAs(decision: Decision): string {
  return decision.verdict === "approval_required" ? decision.approvalId : "";
}

function withheld(reason: string, rule = ""): ResultDecision {
  return { action: "withhold", result: failedResult(reason), reason, rule };
}

function outcomeFields(outcome: Outcome): { resultJson?: string; errorJson?: string; unreadable?: string; more?: boolean } {
  try {
    if ("result" in outcome) return { resultJson: objectText(outcome.result), more: outcome.more };
    return "error" in outcome ? { errorJson: objectText(outcome.error) } : { unreadable: outcome.unreadable };
  } catch (error) {
    return { unreadable: messageOf(error) };
  }
}
