// Turns any string into nodes that show all of it and act on none of it.

const blanks = String.raw`[ \t\r\n]{2,}|[\t\r\n]`;
// The last three are drawn as nothing, though Unicode counts them as symbols.
const invisible = String.raw`(?! )[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u2800\ufffc\u{1d159}]`;
// Accents that have no letter, or pile up, are drawn over their neighbours.
const strayAccent = String.raw`(?<![\p{L}\p{M}])\p{M}|(?<=\p{M}{3})\p{M}`;
const special = new RegExp(`(${blanks})|(${invisible}|${strayAccent})\\2{0,99999}`, "gu");

const names = { " ": "space", "\t": "\\t", "\n": "\\n", "\r": "\\r" };
const maxPlainBlanks = 24;
const maxPlainBreaks = 2;
const maxListedRuns = 4;
// Many more would freeze the page.
export const marksAtOnce = 5000;

export function visible(text) {
  if (!/[^ -~]| {2}/.test(text)) return document.createTextNode(text);
  // Right-to-left letters would otherwise reorder the words around them.
  const out = document.createElement("bdo");
  out.dir = "ltr";
  let done = 0;
  let marks = 0;
  for (const { 0: run, 1: blank, 2: character, index } of text.matchAll(special)) {
    out.append(text.slice(done, index));
    if (marks >= marksAtOnce) {
      const rest = text.slice(index);
      out.append(moreButton(`Show more (${rest.length} characters are left)`, () => [visible(rest)]));
      return out;
    }
    const nodes = blank ? blankRun(run) : [mark(spell(character, run.length / character.length), "hidden-character")];
    out.append(...nodes);
    marks += nodes.filter((node) => node instanceof Node).length;
    done = index + run.length;
  }
  out.append(text.slice(done));
  return out;
}

// moreButton stands for what is not drawn yet, and gives way to it when pressed.
export function moreButton(label, draw) {
  const button = Object.assign(document.createElement("button"), { type: "button", className: "more", textContent: label });
  button.addEventListener("click", () => {
    const parent = button.parentNode;
    button.replaceWith(...draw());
    parent.dispatchEvent(new Event("reveal", { bubbles: true }));
  });
  return button;
}

function blankRun(run) {
  const times = (character) => run.split(character).length - 1;
  if (run.length <= maxPlainBlanks && times("\n") <= maxPlainBreaks) {
    return [...run].flatMap((c) => (c === " " ? c : [mark(names[c], c === "\r" ? "hidden-character" : "blank"), c === "\n" ? c : ""]));
  }
  const runs = run.match(/ +|\t+|\r+|\n+/g);
  const label = runs.length <= maxListedRuns
    ? runs.map((same) => spell(same[0], same.length)).join(" ")
    : "a mix of " + Object.keys(names).filter(times).map((c) => spell(c, times(c))).join(", ");
  return [mark(label, "long-blank"), run.includes("\n") ? "\n" : ""];
}

function spell(character, times) {
  const hex = character.codePointAt(0).toString(16);
  const escape = hex.length > 4 ? `\\u{${hex}}` : `\\u${hex.padStart(4, "0")}`;
  return (names[character] ?? escape) + (times > 1 ? ` ×${times}` : "");
}

function mark(label, kind) {
  return Object.assign(document.createElement("mark"), { className: kind, textContent: label });
}
