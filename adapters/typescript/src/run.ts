// Running a tool that is not MCP's between its decision and the check of its result.

import type { Client } from "./client.js";
import { Denied, Withheld } from "./decision.js";
import type { Decision } from "./decision.js";
import { isObject, messageOf, stringify } from "./json.js";

/** The texts in a tool's output, and how to make the output again from their redacted copies. */
export interface View<T = unknown> {
  texts: string[];
  rebuild: (next: () => string) => T;
  failed?: boolean;
}

const internalError = -32603;
const media: unknown[] = ["image", "image_url", "audio", "video", "file"];

/** Reads a string as itself, and anything else as JSON. */
export function viewValue(value: unknown): View {
  if (typeof value === "string") return { texts: [value], rebuild: (next) => next() };
  return { texts: [stringify(value)], rebuild: (next): unknown => JSON.parse(next()) };
}

export function viewAll<T>(views: View<T>[]): View<T[]> {
  return {
    texts: views.flatMap((view) => view.texts),
    rebuild: (next) => views.map((view) => view.rebuild(next)),
    failed: views.some((view) => view.failed),
  };
}

/** Reads one part of a message. As in MCP, media are not read. */
export function viewBlock(block: unknown): View {
  if (!isObject(block)) return viewValue(block);
  if (block.type === "text" && typeof block.text === "string") {
    return { texts: [block.text], rebuild: (next) => ({ ...block, text: next() }) };
  }
  return media.includes(block.type) ? { texts: [], rebuild: () => block } : viewValue(block);
}

/** Throws Refused in place of what the agent may not have. A signal steers a framework, and is not a result. */
export async function run<T>(
  client: Client,
  decision: Decision,
  tool: () => T | Promise<T>,
  view: (output: T) => View,
  isSignal: (error: unknown) => boolean = () => false,
): Promise<T> {
  if (!decision.allowed) throw new Denied(decision);
  if (!decision.needsResult) return tool();
  let output;
  try {
    output = await tool();
  } catch (error) {
    if (isSignal(error)) throw error;
    const checked = await client.checkResult(decision, { error: { code: internalError, message: messageOf(error) } });
    if (checked.action === "pass") throw error;
    throw new Withheld(checked.action === "withhold" ? checked.reason : String(checked.error?.message));
  }
  return check(client, decision, output, view);
}

async function check<T>(client: Client, decision: Decision, output: T, view: (output: T) => View): Promise<T> {
  let seen, outcome;
  try {
    seen = view(output);
    outcome = { result: { content: seen.texts.map((text) => ({ type: "text", text })), isError: seen.failed ?? false } };
  } catch (error) {
    outcome = { unreadable: messageOf(error) };
  }
  const checked = await client.checkResult(decision, outcome);
  if (checked.action === "pass") return output;
  if (checked.action === "withhold") throw new Withheld(checked.reason);
  try {
    const parts = (checked.result?.content as { text: string }[]).values();
    return (seen as View<T>).rebuild(() => (parts.next().value as { text: string }).text);
  } catch {
    throw new Withheld("The call ran, but its result is withheld: the redacted copy does not fit its type.");
  }
}
