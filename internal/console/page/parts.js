// Pieces that several views share.
import { search } from "./api.js";
import { h, inBatches } from "./dom.js";
import { icon } from "./icons.js";

export const verdicts = {
  allow: { label: "Allowed", icon: "check", tone: "good" },
  approval_required: { label: "Held", icon: "person", tone: "held" },
  rate_limited: { label: "Rate limited", icon: "clock", tone: "limited" },
  deny: { label: "Denied", icon: "cross", tone: "bad" },
};

const states = {
  ...verdicts,
  pending: { label: "Waiting", icon: "person", tone: "held" },
  approved: { label: "Approved", icon: "check", tone: "good" },
  rejected: { label: "Rejected", icon: "cross", tone: "bad" },
  standing: { label: "Standing", icon: "clock", tone: "good" },
  withdrawn: { label: "Withdrawn", icon: "back", tone: "plain" },
  ended: { label: "Ended", icon: "clock", tone: "plain" },
  used: { label: "Used", icon: "play", tone: "plain" },
  expired: { label: "Expired", icon: "clock", tone: "plain" },
  outdated: { label: "Outdated", icon: "file", tone: "plain" },
  closed: { label: "Closed", icon: "dash", tone: "plain" },
};

export const badge = (state, label = states[state].label) => h(`span.badge.${states[state].tone}`, icon(states[state].icon), label);

export const tag = (text) => h("span.badge.plain", text);

export const code = (text) => text && h("code", text);

// Backticks that do not stand around whole words may be a shell's, and are kept.
const quoted = /(?<![^\s(])`([^`]+)`(?![^\s.,:;?!)'])/;

// prose shows a sentence of Regent's, with what it puts in backticks as code.
export const prose = (text) => text.split(quoted).map((part, i) => (i % 2 ? h("code.inline", part) : part));

export const link = (view, query, ...children) => h("a", { href: `#/${view}${search(query)}` }, children);

export const heading = (title, about, ...tools) => h("header.heading", h("div", h("h1", title), h("p.muted", about)), tools);

export const section = (title, ...children) => h("section.block", h("h3", title), children);

export const empty = (iconName, title, ...about) => h("div.empty", icon(iconName), h("h2", title), h("p.muted", about));

export const notice = (...children) => h("p.notice.held", icon("warning"), h("span", children));

export function failure(error, retry) {
  return h("p.notice.bad", { role: "alert" }, icon("warning"), h("span", prose(error.message)), retry && h("button", { type: "button", onclick: retry }, "Try again"));
}

// details is a quiet line of those that are not empty.
export const details = (...all) => h("p.muted", all.filter(Boolean).map((detail, i) => [i > 0 && " · ", detail]));

export const loading = () => h("p.loading.muted", { role: "status" }, "Loading…");

export function noPolicy() {
  return h("div.card", empty("file", "No policy is loaded", "Start the console with ", code("-p policy.json"), " or ", code("-c regent.yaml"), "."));
}

// segments is a row of buttons, of which one is pressed.
export function segments(label, names, chosen, choose) {
  const buttons = names.map((name) => h("button", { "aria-pressed": String(name === chosen), onclick: () => press(name) }, name));
  function press(name) {
    buttons.forEach((button, i) => (button.ariaPressed = String(names[i] === name)));
    choose(name);
  }
  return h("div.segments", { role: "group", "aria-label": label }, buttons);
}

// facts lists the named values that are not empty.
export function facts(values) {
  return h("dl.facts", Object.entries(values).map(([name, value]) => value && h("div", h("dt", name), h("dd", value))));
}

export function field(label, name, attributes = {}, tagName = "input") {
  return h("label.field", h("span", label), h(tagName, { name, autocomplete: "off", autocapitalize: "off", spellcheck: "false", ...attributes }));
}

// onSubmit returns a form's attributes.
export function onSubmit(handle) {
  return {
    onsubmit(event) {
      event.preventDefault();
      handle(Object.fromEntries(new FormData(event.currentTarget)));
    },
  };
}

export function table(columns, rows) {
  const cells = (row) => row.map((cell, i) => h("td", { "data-column": columns[i] }, cell));
  return h("table", h("thead", h("tr", columns.map((name) => h("th", { scope: "col" }, name)))), h("tbody", rows.map((row) => h("tr", cells(row)))));
}

export const commandList = (commands) => h("ol.commands", inBatches(commands.values(), 500, (command) => h("li", h("code", command))));
