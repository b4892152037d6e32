// Who must approve a request, who has, and for how long.
import { api } from "./api.js";
import { argumentRows } from "./arguments.js";
import { fill, h } from "./dom.js";
import { moment, plural, windowName } from "./format.js";
import { icon } from "./icons.js";
import { commandList, failure, section } from "./parts.js";

const scopes = { call: "This call", rule: "This rule, for this grant" };
const periods = [15 * 60, 3600, 8 * 3600, 86400, 7 * 86400];

const period = (seconds) => windowName(seconds).replace(/^(?=\D)/, "1 ");

export const voters = ({ votes = [] }) => new Intl.ListFormat("en-US").format(votes.map((vote) => vote.approver));

// total returns such as "1 of 3", for all of a request's needs together.
export function total({ needs }) {
  const sum = (of) => needs.reduce((all, need) => all + of(need), 0);
  return `${sum(({ given, count }) => Math.min(given, count))} of ${sum(({ count }) => count)}`;
}

// progress shows each need of a request, and each approval that it has.
export function progress({ needs, votes = [] }) {
  if (!needs) return undefined;
  const need = ({ group, count, given }) => h(`span.badge.${given < count ? "held" : "good"}`,
    icon(given < count ? "person" : "check"), `${Math.min(given, count)} of ${count}${group ? ` from ${group}` : ""}`);
  const vote = ({ approver, at, note, scope, for_seconds: seconds }) => h("li.muted",
    `${approver} approved at ${moment(at)}`, scope && ` (${scopes[scope].toLowerCase()}, for ${period(seconds)})`, note && h("blockquote", note));
  return h("div.stack.tight", h("p.needs", h("span.muted", "Approvals"), needs.map(need)), h("ul.votes", votes.map(vote)));
}

// effect says what an approval lets the agent do.
export function effect({ scope, grant, server }) {
  if (scope === "rule") return `${grant} can run any call on ${server} that only this request's rules hold,`;
  return scope ? "The agent can run this call any number of times," : "The agent can run this call once,";
}

// termsField offers to approve for a time. Its terms() are the fields of the ruling.
export function termsField(attributes) {
  const options = (scope) => periods.map((seconds) => h("option", { value: `${scope} ${seconds}` }, `${scopes[scope]}, for ${period(seconds)}`));
  const select = h("select", { name: "terms", ...attributes }, h("option", { value: "" }, "This call, once"), Object.keys(scopes).map(options));
  const terms = () => {
    const [scope, seconds] = select.value.split(" ");
    return scope ? { scope, for_seconds: Number(seconds) } : {};
  };
  return Object.assign(h("label.field.terms", h("span", "An approval covers"), select), { terms });
}

// warning says what some terms let through that the person has not seen.
export function warning({ scope }, { grant, needs }) {
  const most = Math.max(...(needs ?? []).map(({ count }) => count));
  return [
    scope === "rule" && `This lets through other calls of ${grant} that these rules hold, whatever their arguments.`,
    scope && most > 1 && `It takes ${plural(most, "admin")}, and the least that any of them gives applies.`,
  ].filter(Boolean).join(" ");
}

// keptCall shows what was approved in a request that is over, if the operator keeps that.
export function keptCall(id) {
  const element = h("div.stack");
  api(`approvals/${encodeURIComponent(id)}/kept`).then((kept) => kept && fill(element,
    section("What was approved", h("p.muted", `By ${voters(kept)}. This copy is kept until ${moment(kept.expires)}.`),
      kept.commands && commandList(kept.commands), kept.arguments && argumentRows(kept.arguments))), (error) => fill(element, failure(error)));
  return element;
}
