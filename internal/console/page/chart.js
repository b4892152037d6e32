// Verdicts over time. Each has a pattern and a name as well as a colour, and the
// same numbers stand in a table.
import { api, poll } from "./api.js";
import { fill, h, unlessSame } from "./dom.js";
import { clock, dayAndClock, number, plural } from "./format.js";
import { badge, code, failure, loading, table, verdicts } from "./parts.js";

const periods = { "1h": "1 hour", "24h": "24 hours", "7d": "7 days", "30d": "30 days" };
const whileCounting = 300;
const whenComplete = 5000;
const names = Object.keys(verdicts);

const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);

// chart calls filter with the fields to change when a person picks a part of it.
export function chart(filter) {
  const buttons = Object.entries(periods).map(([value, label]) => h("button", { value, onclick: () => filter({ period: value }) }, label));
  const progress = h("span.muted", { role: "status" });
  const figure = h("div.stack", loading());
  const numbers = h("div.scrolls");
  const shadow = h("details.card.shadow", { hidden: true });
  const element = h("div.stack",
    h("section.card.stack.chart",
      h("header.title", h("h2", "Verdicts over time"), progress, h("div.segments", { role: "group", "aria-label": "Period" }, buttons)),
      figure,
      h("details", h("summary", "As a table"), numbers)),
    shadow);

  const drawSteps = unlessSame((data, verdict) => {
    if (data.problem) return void fill(figure, failure({ message: data.problem }));
    const steps = stepsOf(data);
    fill(figure, legend(steps), plot(steps, names.includes(verdict) ? [verdict] : names, filter));
    fill(numbers, table(["From", ...names.map((name) => verdicts[name].label)], steps.map((step) => [dayAndClock(step.since), ...names.map((name) => number(step[name]))])));
  });
  const drawShadow = unlessSame((rules) => {
    shadow.hidden = rules.length === 0;
    fill(shadow, shadowSummary(rules, filter));
  });

  function show({ period = "24h", grant, server, tool, shadow: onlyShadow, verdict, id }, signal) {
    element.hidden = Boolean(id);
    if (id) return;
    for (const button of buttons) button.ariaPressed = String(button.value === period);
    poll(signal, async () => {
      const { shadow: rules, complete, ...data } = await api("chart", { query: { period, grant, server, tool, shadow: onlyShadow }, signal });
      fill(progress, !complete && "Still counting…");
      drawSteps(data, verdict);
      drawShadow(rules);
      return complete ? whenComplete : whileCounting;
    }, (error) => drawSteps({ problem: error.message }));
  }
  return { element, show };
}

function stepsOf({ start, step_seconds: seconds, steps }) {
  const at = (i) => new Date(Date.parse(start) + i * seconds * 1000).toISOString();
  return steps.map((counts, i) => ({ ...counts, since: at(i), until: at(i + 1) }));
}

function legend(steps) {
  return h("dl.legend", names.map((name) => h("div",
    h("dt", h(`span.swatch.${name}`), verdicts[name].label),
    h("dd", number(sum(steps.map((step) => step[name])))))));
}

// scaleFor returns a round number that is at least most, and has a whole half.
function scaleFor(most) {
  const power = 10 ** Math.floor(Math.log10(Math.max(most, 1)));
  return [1, 1.2, 1.6, 2, 3, 4, 6, 8, 10].map((factor) => factor * power).find((top) => top >= most && top % 2 === 0);
}

function plot(steps, shown, filter) {
  const totals = steps.map((step) => sum(shown.map((name) => step[name])));
  const top = scaleFor(Math.max(...totals));
  const column = (step) => h("div.column", {
    title: [dayAndClock(step.since), ...shown.map((name) => `${verdicts[name].label}: ${number(step[name])}`)].join("\n"),
    onclick: () => filter({ since: step.since, until: step.until }),
  }, shown.map((name) => step[name] > 0 && h(`span.swatch.${name}`, { "--share": step[name] / top })));
  const spansDays = Date.parse(steps.at(-1).since) - Date.parse(steps[0].since) > 86400000;
  const ticks = [0, 1, 2, 3].map((quarter) => steps[(quarter * steps.length) / 4].since).map(spansDays ? dayAndClock : clock);
  return h("div.plot", { role: "img", "aria-label": `${plural(sum(totals), "decision")} since ${dayAndClock(steps[0].since)}. The table below has the numbers.` },
    h("div.scale", [top, top / 2, 0].map((n) => h("span", number(n)))),
    h("div.columns", steps.map(column)),
    h("div.ticks", ticks.map((tick) => h("span", tick))));
}

function shadowSummary(rules, filter) {
  const total = (name) => sum(rules.map((rule) => rule[name]));
  const row = ({ policy, rule, verdict, calls, allowed }) => [policy || "All other rules", code(rule), badge(verdict), number(calls), number(allowed)];
  return [
    h("summary", h("strong", `Shadow policies would have made ${plural(total("calls"), "refusal")}`), h("span.muted", `, stopping ${plural(total("allowed"), "allowed call")}`)),
    table(["Policy", "Rule", "Would be", "Calls", "Of which allowed"], rules.map(row)),
    h("button", { onclick: () => filter({ shadow: "on" }) }, "List these calls"),
  ];
}
