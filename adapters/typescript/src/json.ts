/** A JSON object, or its text. */
export type ObjectOrText = object | string;

export type JSONObject = Record<string, unknown>;

export function isObject(value: unknown): value is JSONObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** JSON.stringify, which keeps a bigint's digits, and throws where that would hide a value from the policy. */
export function stringify(value: unknown): string {
  return JSON.stringify(value ?? null, (_, item: unknown) => {
    if (typeof item === "bigint") return (JSON as JSON & { rawJSON(text: string): unknown }).rawJSON(String(item));
    if (typeof item === "number" && !Number.isFinite(item)) throw new TypeError(`${item} is not a finite number`);
    if (typeof item === "function" || typeof item === "symbol") throw new TypeError(`a ${typeof item} cannot be written as JSON`);
    if (isObject(item) && !isPlain(item)) throw new TypeError(`an instance of ${item.constructor.name} cannot be written as JSON`);
    return item;
  });
}

function isPlain(value: object): boolean {
  const prototype: unknown = Object.getPrototypeOf(value);
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}

export function objectText(value: ObjectOrText | undefined): string {
  if (value instanceof Uint8Array) return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(value);
  return typeof value === "string" ? value : value === undefined ? "" : stringify(value);
}

export function parseObject(text: string): JSONObject | undefined {
  try {
    const value: unknown = JSON.parse(text);
    return isObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}
