import { isDeepStrictEqual } from "node:util";
import type { Caller, Client } from "./client.js";
import { stringify } from "./json.js";
import { run, viewValue } from "./run.js";
import type { View } from "./run.js";

/**
 * Wraps a function so that it rejects with Refused unless Regent allows the call and its result. The policy sees the
 * first parameter, which is the object of the tool's arguments.
 */
export function guard<Parameters extends [args?: object, ...rest: never[]] | [args: object, ...rest: unknown[]], Result>(
  name: string,
  tool: (...parameters: Parameters) => Result | Promise<Result>,
  client: Client,
  options: { caller?: (...parameters: Parameters) => Caller } = {},
): (...parameters: Parameters) => Promise<Result> {
  return async (...parameters) => {
    const args: unknown = parameters[0];
    // Regent refuses a string, which must not be taken for the text of an object.
    const judged = typeof args === "string" ? stringify(args) : parameters[0];
    const decision = await client.decide(name, judged, { caller: options.caller?.(...parameters), checksResult: true });
    return run(client, decision, () => tool(...parameters), view);
  };
}

/** Keeps the function's return type: only plain data comes back as a redacted copy. */
function view(output: unknown): View {
  const plain = viewValue(output);
  return {
    texts: plain.texts,
    rebuild(next) {
      if (!isDeepStrictEqual(plain.rebuild(() => plain.texts.join("")), withoutUndefined(output))) {
        throw new TypeError("the type cannot be made from JSON");
      }
      return plain.rebuild(next);
    },
  };
}

function withoutUndefined(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutUndefined);
  if (typeof value !== "object" || value === null || "toJSON" in value) return value;
  return Object.fromEntries(Object.entries(value).flatMap(([key, item]) => (item === undefined ? [] : [[key, withoutUndefined(item)]])));
}
