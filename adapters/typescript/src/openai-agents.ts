import type { RunContext, Tool } from "@openai/agents";
import type { Caller, Client } from "./client.js";
import { Refused } from "./decision.js";
import { isObject } from "./json.js";
import { run, viewAll, viewBlock, viewValue } from "./run.js";
import type { View } from "./run.js";

/** Returns copies of function tools that run only if Regent allows. The model reads a refusal as their output. */
export function guard<Context>(
  tools: Tool<Context>[],
  client: Client,
  options: { caller?: (context: RunContext<Context>) => Caller } = {},
): Tool<Context>[] {
  return tools.map((tool) => {
    if (tool.type !== "function") throw new TypeError(`${tool.name} is not a function tool, so it cannot be guarded`);
    const invoke: typeof tool.invoke = async (context, input, details) => {
      const decision = await client.decide(tool.name, input, { caller: options.caller?.(context), checksResult: true, signal: details?.signal });
      try {
        return await run<unknown>(client, decision, () => tool.invoke(context, input, details), view);
      } catch (error) {
        if (error instanceof Refused) return error.message;
        throw error;
      }
    };
    return { ...tool, invoke };
  });
}

// The SDK turns a tool's error into this text before the guard sees it.
const failure = "An error occurred while running the tool";

function view(output: unknown): View {
  if (typeof output === "string") return { ...viewValue(output), failed: output.startsWith(failure) };
  const parts: unknown[] = Array.isArray(output) ? output : [output];
  if (parts.length > 0 && parts.every(isPart)) return viewAll(parts.map(viewBlock));
  // The model gets what JSON.stringify makes of it.
  return viewValue(typeof output === "object" ? JSON.parse(JSON.stringify(output)) : output);
}

/** Tells a part of a message from a record that happens to have a `type`. */
function isPart(value: unknown): boolean {
  if (!isObject(value) || typeof value.type !== "string" || !["text", "image", "file"].includes(value.type)) return false;
  return value.type in value && Object.keys(value).every((key) => [value.type, "type", "detail", "providerData"].includes(key));
}
