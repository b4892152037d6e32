// The guard stands on the server's transport. There it sees every method, and each tool and result as the client
// will, in both major versions of the SDK.

import type { Caller, Client } from "./client.js";
import { failedResult } from "./decision.js";
import { isObject, messageOf } from "./json.js";
import type { JSONObject } from "./json.js";
import { Rounds } from "./rounds.js";
import type { Round } from "./rounds.js";

/** What this needs of the SDK's Server. */
interface Server {
  readonly transport?: unknown;
  connect(transport: never): Promise<void>;
}

/** What the SDK's transport knows of a request. `authInfo` is there if your server has verified a token. */
export interface RequestInfo {
  authInfo?: { token: string; clientId: string; scopes: string[]; extra?: Record<string, unknown> };
}

export interface GuardOptions {
  /** Names the caller of each request, in place of the client's. If it throws, the request is denied. */
  caller?: (info: RequestInfo) => Caller | Promise<Caller>;
}

interface Message {
  jsonrpc: "2.0";
  id?: string | number;
  method?: string;
  params?: JSONObject;
  result?: JSONObject;
  error?: JSONObject;
}

interface Transport {
  sessionId?: string;
  onmessage?: (message: Message, info?: RequestInfo) => void;
  onerror?: (error: Error) => void;
  onclose?: () => void;
  start(): Promise<void>;
  send(message: Message, options?: unknown): Promise<void>;
}

interface Pending {
  request: Message;
  cancel: AbortController;
  /** Set once the server has the request. */
  allowed?: Round & { caller: Caller; call: unknown };
}

const codes = { denied: -31000, failed: -31001, invalidRequest: -32600, methodNotFound: -32601 };
// These differ from one sending of a request to the next, so a retry would not find its approval.
const unjudged = ["_meta", "requestState", "inputResponses"];
const taskResults: unknown[] = ["tasks/get", "tasks/result", "tasks/list"];
// Over HTTP, each round of a call may reach a new server.
const roundsOf = new WeakMap<Client, Rounds>();

/** Puts each request to Regent, filters the list of tools and has results checked. Call it before `connect`. */
export function guard<S extends Server | { server: Server }>(server: S, client: Client, options: GuardOptions = {}): S {
  const inner: Server = "server" in server ? server.server : server;
  if (inner.transport) throw new Error("guard the server before it connects");
  const rounds = roundsOf.get(client) ?? new Rounds();
  roundsOf.set(client, rounds);
  const connect = inner.connect.bind(inner);
  inner.connect = (transport: Transport) => {
    const start = transport.start.bind(transport);
    // The SDK has set its handlers by the time that it starts the transport.
    transport.start = () => {
      new Relay(transport, client, rounds, options).attach();
      return start();
    };
    return connect(transport as never);
  };
  return server;
}

class Relay {
  readonly #pending = new Map<Message["id"], Pending>();
  readonly #toServer: Transport["onmessage"];
  readonly #toClient: Transport["send"];

  constructor(readonly transport: Transport, readonly client: Client, readonly rounds: Rounds, readonly options: GuardOptions) {
    this.#toServer = transport.onmessage;
    this.#toClient = transport.send.bind(transport);
  }

  attach(): void {
    const { transport } = this;
    const { onclose } = transport;
    transport.onmessage = (message, info) => {
      this.#receive(message, info).catch((cause: unknown) => transport.onerror?.(new Error(messageOf(cause), { cause })));
    };
    transport.send = (message, options) => this.#send(message, options);
    transport.onclose = () => {
      for (const id of this.#pending.keys()) this.#cancel(id);
      onclose?.();
    };
  }

  #cancel(id: Message["id"]): void {
    const pending = this.#pending.get(id);
    pending?.cancel.abort();
    // The server may answer all the same, so an id whose reply needs a check stays taken.
    if (!pending?.allowed?.decision.needsResult && pending?.request.method !== "tools/list") this.#pending.delete(id);
  }

  async #receive(request: Message, info: RequestInfo | undefined): Promise<void> {
    const { id, method, params } = request;
    if (id === undefined || method === undefined) {
      if (method === "notifications/cancelled") this.#cancel(params?.requestId as Message["id"]);
      this.#toServer?.(request, info);
      return;
    }
    if (this.#pending.has(id)) {
      // Its reply could be checked by the other request's rules.
      const text = "Denied: The request's id is that of an earlier one whose result may still come; use a new id.";
      return this.#toClient(failure(request, codes.invalidRequest, text));
    }
    const pending: Pending = { request, cancel: new AbortController() };
    this.#pending.set(id, pending);
    const refusal = await this.#judge(pending, info ?? {}).catch((error: unknown) => `Denied: ${messageOf(error)}`);
    if (pending.cancel.signal.aborted) return;
    if (refusal === undefined) {
      this.#toServer?.(request, info);
      return;
    }
    this.#pending.delete(id);
    return this.#toClient(refuse(request, refusal));
  }

  /** Returns the text of a refusal, or nothing. */
  async #judge(pending: Pending, info: RequestInfo): Promise<string | undefined> {
    const { method, params = {} } = pending.request;
    const named = this.options.caller ? await this.options.caller(info) : this.client.caller;
    const caller = { ...named, session: named.session ?? this.transport.sessionId };
    const [tool, args] = method === "tools/call"
      ? [params.name, params.arguments]
      : ["", Object.fromEntries(Object.entries(params).filter(([key]) => !unjudged.includes(key)))];
    const decide = (dry: boolean) => this.client.decide(
      typeof tool === "string" ? tool : "",
      typeof args === "string" ? JSON.stringify(args) : (args ?? undefined),
      { caller, method, checksResult: true, signal: pending.cancel.signal, dryRun: dry, noApprovalRequest: dry },
    );
    const call = [caller, method, tool, args];
    const continues = (params.requestState ?? params.inputResponses ?? null) !== null;
    const resumed = continues ? this.rounds.take(call, params.requestState, await decide(true)) : undefined;
    const { decision, number } = resumed ?? { decision: await decide(false), number: 0 };
    if (!decision.allowed) return decision.message;
    if (taskResults.includes(method)) {
      const checked = await this.client.checkResult({ caller }, { unreadable: "it is a task's" });
      if (checked.action === "withhold") return checked.reason;
    }
    pending.allowed = { decision, number, caller, call };
    return undefined;
  }

  async #send(message: Message, options: unknown): Promise<void> {
    if (message.method !== undefined || (message.id ?? null) === null) return this.#toClient(message, options);
    const pending = this.#pending.get(message.id);
    if (!pending?.allowed) return; // It was cancelled, so nothing says how to check it.
    this.#pending.delete(message.id);
    return this.#toClient(await this.#check(pending.request, pending.allowed, message), options);
  }

  async #check(request: Message, allowed: Required<Pending>["allowed"], reply: Message): Promise<Message> {
    const { decision, caller, call } = allowed;
    const more = reply.result?.resultType === "input_required";
    if (more) this.rounds.expect(allowed, call, reply.result?.requestState);
    if (reply.error?.code === codes.methodNotFound) await this.client.refund(decision, { ran: false }).catch(() => false);
    if (reply.result) {
      try {
        reply = { ...reply, result: await this.#visible(request.method, reply.result, caller) };
      } catch (error) {
        return failure(request, codes.failed, `The server's tool list could not be filtered: ${messageOf(error)}`);
      }
    }
    if (!decision.needsResult) return reply;
    const { result, error } = reply;
    const checked = await this.client.checkResult(
      decision,
      !result ? { error: JSON.stringify(error) }
      : "taskId" in result || "task" in result ? { unreadable: "it is a task, which this guard cannot follow" }
      : { result: JSON.stringify(result), more },
    );
    if (checked.action === "pass") return reply;
    if (checked.action === "withhold") return refuse(request, checked.reason);
    return result ? { ...reply, result: checked.result } : { ...reply, error: checked.error };
  }

  /** Leaves out the tools that are hidden, and what is not as it was pinned. */
  async #visible(method: string | undefined, result: JSONObject, caller: Caller): Promise<JSONObject> {
    const { instructions } = result;
    if ((method === "initialize" || method === "server/discover") && typeof instructions === "string") {
      const changed = await this.client.checkDefinitions({ instructions }, caller).catch(() => ({ instructions: true }));
      return changed.instructions ? { ...result, instructions: "" } : result;
    }
    if (method !== "tools/list") return result;
    const tools = result.tools as { name: string }[];
    const changed = await this.client.checkDefinitions({ tools }, caller);
    const visible = new Set(await this.client.filterTools(tools.map((tool) => tool.name), caller));
    return {
      ...result,
      ...(["cacheScope", "resultType", "ttlMs"].some((key) => key in result) && { cacheScope: "private" }),
      tools: tools.filter(({ name }) => visible.has(name) && !changed.tools.includes(name)),
    };
  }
}

function refuse(request: Message, text: string): Message {
  if (request.method !== "tools/call" || isObject(request.params?.task)) return failure(request, codes.denied, text);
  return { jsonrpc: "2.0", id: request.id, result: failedResult(text) };
}

function failure({ id }: Message, code: number, message: string): Message {
  return { jsonrpc: "2.0", id, error: { code, message } };
}
