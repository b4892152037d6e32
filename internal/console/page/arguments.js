// Shows a JSON object row by row. JSON.parse would round its numbers and reorder its keys.
import { h, inBatches } from "./dom.js";

const rowsAtOnce = 500;
// Deeper rows name their level, as more indentation would squeeze them out of sight.
const maxIndent = 5;

function* tokens(json) {
  const token = /["{}[\]]|[^\s"{}[\],:]+/g;
  for (let match; (match = token.exec(json)); ) {
    if (match[0] === '"') {
      let end = token.lastIndex;
      while (end < json.length && json[end] !== '"') end += json[end] === "\\" ? 2 : 1;
      token.lastIndex = end + 1;
    }
    yield json.slice(match.index, token.lastIndex);
  }
}

function* rows(json) {
  const open = [];
  let key;
  for (const token of tokens(json)) {
    const parent = open.at(-1);
    if (token === "}" || token === "]") {
      open.pop();
    } else if (parent?.token === "{" && key === undefined) {
      key = JSON.parse(token);
    } else {
      if (parent) yield { depth: open.length - 1, key, index: parent.length++, token };
      if (token === "{" || token === "[") open.push({ token, length: 0 });
      key = undefined;
    }
  }
}

function value(token) {
  if (token === "{" || token === "[") return h("span.kind", token === "{" ? "object" : "array");
  return token[0] === '"' ? h("span.string", JSON.parse(token)) : h("span.literal", token);
}

function row({ depth, key, index, token }) {
  return h("div", { "--depth": Math.min(depth, maxIndent) },
    h("dt", depth > maxIndent && h("span.kind", `level ${depth + 1} `), key === undefined ? h("span.kind", `item ${index}`) : key),
    h("dd", value(token)));
}

export function argumentRows(json) {
  const drawn = inBatches(rows(json), rowsAtOnce, row);
  return drawn.length > 0 ? h("dl.arguments", drawn) : h("p.muted", "None.");
}
