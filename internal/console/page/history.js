import { byGrant } from "./bygrant.js";
import { h } from "./dom.js";
import { moment, roughly } from "./format.js";
import { icon } from "./icons.js";
import { code, details, empty, link, tag } from "./parts.js";

export const remembered = (frame) => byGrant(frame, {
  title: "History",
  about: "What policies remember of each grant's calls and terminals.",
  path: "history",
  list: "names",
  row,
  action: {
    label: "Clear",
    question: "Clear this from history?",
    confirm: "Clear it",
    effect: (item) => (item.terminal
      ? ["Regent forgets the folder, definitions and unfinished text of the terminal ", code(nameOf(item)), ". The terminal itself stays as it is, and the next write of ", item.grant, " is judged as if it were new."]
      : [code(item.name), " and its values are forgotten for ", item.grant, ". Calls that it held back may then be allowed, and those that need it refused."]),
  },
  nothing: ({ grant }) => (grant
    ? empty("history", "Nothing is remembered of this grant", "Names must match exactly. ", link("history", {}, "Clear the filter"))
    : empty("history", "Nothing is remembered", "A name appears here once a call sets off a policy's ", code("remember"), ", and a terminal once a call changes its state.")),
});

const nameOf = ({ name, terminal }) => (terminal ? name.replace(/^terminal:/, "") : name);

function row(item) {
  const { terminal, tool, decision_id: id, session, policy } = item;
  const source = tool ? link("decisions", { id }, tool) : "a user's prompt";
  return [
    h("div.remembered",
      icon(terminal ? "terminal" : "tag"),
      h("div",
        h("p", h("strong", nameOf(item)), [terminal && "Terminal", item.shadow && "Shadow"].map((label) => label && [" ", tag(label)])),
        terminal && details(...terminal.split("; ")),
        details(h("span", { title: policy }, policy.split(/[/\\]/).at(-1)), session && ["session ", session]))),
    h("div",
      h("p.title", h("span", terminal ? "Changed by " : "From ", source, ` on ${moment(item.at)}`),
        h("span.muted", `ends in ${roughly(Math.max(0, new Date(item.expires) - Date.now()) / 1000)}`)),
      item.uncertain && h("p.muted.aside", "Unconfirmed: that call may not have run, so later ones are judged both with and without it."),
      item.incomplete && h("p.muted.aside", "In part: it had too many values to keep, so any value may be among them.")),
  ];
}
