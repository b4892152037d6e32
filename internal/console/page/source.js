import { h, inBatches } from "./dom.js";

const linesAtOnce = 2000;
const maxColouredLength = 1000;
const syntax = /("(?:[^"\\]|\\.)*")(\s*:(?!=))?|(#.*|\/\/.*)|\b(?:package|import|default|if|else|contains|some|every|in|not|with|as|true|false|null|\d[\d.]*)\b/g;

function coloured(line) {
  if (line.length > maxColouredLength) return line;
  const pieces = [];
  let done = 0;
  for (const { 0: text, 1: string, 2: colon, 3: comment, index } of line.matchAll(syntax)) {
    const kind = (colon && "key") || (string && "quoted") || (comment && "comment") || "literal";
    pieces.push(line.slice(done, index), h(`span.${kind}`, text));
    done = index + text.length;
  }
  return [pieces, line.slice(done)];
}

// source lists a policy's or a Rego file's lines, and points out one by its number.
export function source(text, label, pointedLine) {
  const draw = ([i, line]) => {
    const [indent] = line.match(/^[ \t]*/);
    const attributes = { "--indent": indent.replaceAll("\t", "    ").length, "aria-current": i + 1 === pointedLine && "true" };
    return h("li", attributes, h("code", coloured(line.slice(indent.length))));
  };
  const lines = text.trimEnd().split(/\r?\n/);
  const list = h("ol.source", { tabindex: 0, "aria-label": label }, inBatches(lines.entries(), linesAtOnce, draw));
  requestAnimationFrame(() => list.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" }));
  return list;
}
