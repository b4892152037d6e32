import { marksAtOnce, moreButton, visible } from "./text.js";

// h makes an element from "tag.class.class", optional attributes, and children.
// Every string among the children passes through visible().
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  if (classes.length > 0) element.className = classes.join(" ");
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) element.style.setProperty(name, value);
    else if (value !== false && value !== undefined) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, children);
}

// fill replaces an element's children. It skips those that are falsy.
export function fill(element, ...children) {
  const nodes = children.flat(Infinity).filter(Boolean);
  element.replaceChildren(...nodes.map((child) => (child instanceof Node ? child : visible(child))));
  return element;
}

// inBatches draws an iterator's first items, and a button if there are more.
export function inBatches(iterator, size, draw, next = iterator.next()) {
  const nodes = [];
  for (let marks = 0; !next.done && nodes.length < size && marks < marksAtOnce; next = iterator.next()) {
    nodes.push(draw(next.value));
    marks += nodes.at(-1).querySelectorAll("mark").length;
  }
  if (!next.done) nodes.push(moreButton("Show more", () => inBatches(iterator, size, draw, next)));
  return nodes;
}

// disclosure draws its content when it is first opened.
export function disclosure(summary, draw) {
  const details = h("details", h("summary", summary));
  details.addEventListener("toggle", () => details.append(draw()), { once: true });
  return details;
}

// unlessSame wraps a function that draws, so that a poll which brings nothing
// new leaves focus and selection alone.
export function unlessSame(draw) {
  let last;
  return (...data) => {
    const text = JSON.stringify(data);
    if (text !== last) draw(...data);
    last = text;
  };
}
