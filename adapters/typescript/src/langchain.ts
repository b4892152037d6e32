import { createMiddleware, ToolMessage } from "langchain";
import type { AgentMiddleware, ToolCallRequest } from "langchain";
import type { Caller, Client } from "./client.js";
import { Refused } from "./decision.js";
import { isObject } from "./json.js";
import { run, viewAll, viewBlock, viewValue } from "./run.js";
import type { View } from "./run.js";

/** Returns middleware that runs a tool only if Regent allows. Put it last, so that it judges what the tool gets. */
export function guard(client: Client, options: { caller?: (request: ToolCallRequest) => Caller } = {}): AgentMiddleware {
  return createMiddleware({
    name: "Regent",
    async wrapToolCall(request, handler) {
      const { name, args, id = "" } = request.toolCall;
      const decision = await client.decide(name, args, { caller: options.caller?.(request), checksResult: true, signal: request.runtime.signal });
      try {
        return await run(client, decision, () => handler(request), view, isInterrupt);
      } catch (error) {
        if (error instanceof Refused) return new ToolMessage({ content: error.message, tool_call_id: id, name, status: "error" });
        throw error;
      }
    },
  });
}

function isInterrupt(error: unknown): boolean {
  return isObject(error) && error.is_bubble_up === true;
}

function view(output: unknown): View {
  if (ToolMessage.isInstance(output)) {
    const { content, tool_call_id, name, status, id, metadata } = output;
    const body = typeof content === "string" ? viewValue(content) : viewAll(content.map(viewBlock));
    // A copy of the message would keep the original in lc_kwargs.
    const fields = { tool_call_id, name, status, id, metadata, artifact: output.artifact as unknown };
    return {
      texts: body.texts,
      failed: status === "error",
      rebuild: (next) => new ToolMessage({ ...fields, content: body.rebuild(next) as typeof content }),
    };
  }
  if (isObject(output) && isObject(output.update) && Array.isArray(output.update.messages)) {
    const { update, constructor } = output;
    const said = viewAll(output.update.messages.map(view));
    return { ...said, rebuild: (next): unknown => Reflect.construct(constructor, [{ ...output, update: { ...update, messages: said.rebuild(next) } }]) };
  }
  throw new TypeError("it is not a tool's message, or a command with a list of those");
}
