// Verdicts over time. Each has a pattern and a name as well as a colour, and the
// same numbers stand in a table.
import { fill, h, unlessSame } from "./dom.js";
import { clock, dayAndClock, moment, number, plural } from "./format.js";
import { badge, code, loading, notice, table, verdicts } from "./parts.js";

const periods = { "1h": "1 hour", "24h": "24 hours", "7d": "7 days", "30d": "30 days", all: "All" };
const labels = { ...Object.fromEntries(Object.entries(verdicts).map(([name, { label }]) => [name, label])), event: "Events" };

const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);
const total = (steps, names) => sum(steps.flatMap(({ counts }) => names.map((name) => counts[name] ?? 0)));

// summaryOf is the same for two charts that count the same entries.
export const summaryOf = ({ steps }) => JSON.stringify(steps.map(({ counts }) => counts).filter((counts) => Object.keys(counts).length > 0));

// chart calls filter with the fields to change when a person picks a part of it.
export function chart(filter) {
  const buttons = Object.entries(periods).map(([value, label]) => h("button", { value, onclick: () => filter({ period: value, since: "", until: "" }) }, label));
  const heading = h("h2", { tabindex: -1 }, "Over time");
  const progress = h("span.muted", { role: "status" });
  const figure = h("div.stack.tight");
  const numbers = h("div.scrolls");
  const shadow = h("details.card.shadow", { hidden: true });
  const share = h("div", { hidden: true });
  const element = h("div.stack", share,
    h("section.card.stack.chart",
      h("header.title", heading, progress, h("div.segments", { role: "group", "aria-label": "Period" }, buttons)),
      figure,
      h("details", h("summary", "As a table"), numbers)),
    shadow);

  const drawShadow = unlessSame((counts, rules) => fill(shadow, shadowSummary(counts, rules, filter)));

  // A period of "" is one that the filters give.
  function begin(period) {
    for (const button of buttons) button.ariaPressed = String(button.value === period);
    if (figure.contains(document.activeElement)) heading.focus();
    if (!figure.hasChildNodes()) fill(figure, loading());
  }

  function draw(data, { hasRecords, hasEvents }) {
    const { since, until, steps, results } = data;
    const names = [...(hasRecords ? Object.keys(verdicts) : []), ...(hasEvents ? ["event"] : [])];
    const counted = [hasRecords && plural(total(steps, Object.keys(verdicts)), "decision"), hasEvents && plural(total(steps, ["event"]), "event")].filter(Boolean).join(" and ");
    fill(figure,
      h("p.muted.counted", `${counted} from ${moment(since)} to ${moment(until)}`, results > 0 && `, with ${number(results)} about a call's result`),
      legend(steps, names), plot(data, names, counted, filter));
    fill(numbers, table(["From", ...names.map((name) => labels[name])], steps.map((step) => [moment(step.since), ...names.map((name) => number(total([step], [name])))])));
    shadow.hidden = data.shadow.calls === 0;
    drawShadow(data.shadow, data.shadow_rules);
    share.hidden = !data.replica;
    fill(share, notice("This is one replica's share of the log, from ", code(data.replica), ". Each replica logs only what it handles."));
  }

  function fail(problem) {
    shadow.hidden = true;
    fill(figure, problem);
    fill(numbers);
  }
  return { element, begin, draw, fail, say: (text) => fill(progress, text), isInUse: () => figure.contains(document.activeElement) };
}

function legend(steps, names) {
  return h("dl.legend", names.map((name) => h("div", h("dt", h(`span.swatch.${name}`), labels[name]), h("dd", number(total(steps, [name]))))));
}

// scaleFor returns a round number that is at least most, and has a whole half.
function scaleFor(most) {
  const power = 10 ** Math.floor(Math.log10(Math.max(most, 1)));
  return [1, 1.2, 1.6, 2, 3, 4, 6, 8, 10].map((factor) => factor * power).find((top) => top >= most && top % 2 === 0);
}

function plot({ since, until, steps }, names, counted, filter) {
  const top = scaleFor(Math.max(...steps.map((step) => total([step], names))));
  const [from, length] = [Date.parse(since), Date.parse(until) - Date.parse(since)];
  const hint = "Pick a bar to list what it counts. Arrow keys move between bars.";
  const readout = h("p.readout", { "aria-hidden": "true" }, hint);
  const bars = steps.map((step) => {
    const present = names.filter((name) => step.counts[name] > 0);
    const about = `From ${moment(step.since)}: ${present.map((name) => `${labels[name]} ${number(step.counts[name])}`).join(", ") || "nothing"}`;
    const tell = () => fill(readout, about);
    return h("button.column", { type: "button", tabindex: -1, "aria-label": about, onfocus: tell, onpointerenter: tell, onclick: () => filter({ since: step.since, until: step.until }) },
      present.map((name) => h(`span.swatch.${name}`, { "--share": step.counts[name] / top })));
  });
  (bars.findLast((bar) => bar.hasChildNodes()) ?? bars.at(-1)).tabIndex = 0;
  const tick = length > 86400000 * 1.5 ? dayAndClock : length > 300000 ? clock : moment;
  return h("div.plot",
    h("div.scale", { "aria-hidden": "true" }, [top, top / 2, 0].map((n) => h("span", number(n)))),
    h("div.columns", { role: "toolbar", "aria-label": `${counted} over time`, onkeydown: (event) => moveAlong(bars, event), onpointerleave: () => fill(readout, hint) }, bars),
    h("div.ticks", { "aria-hidden": "true" }, [0, 1, 2, 3].map((quarter) => h("span", tick(from + (quarter * length) / 4)))),
    readout);
}

// moveAlong keeps the bars to one stop of the Tab key.
function moveAlong(bars, event) {
  const at = bars.indexOf(event.target);
  const next = bars[{ ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: bars.length - 1 }[event.key]];
  if (!next || event.altKey || event.metaKey) return;
  event.preventDefault();
  for (const bar of bars) bar.tabIndex = bar === next ? 0 : -1;
  next.focus();
}

function shadowSummary({ calls, allowed }, rules, filter) {
  const row = (rule) => [rule.policy, code(rule.rule), badge(rule.verdict), number(rule.calls), number(rule.allowed)];
  return [
    h("summary", h("strong", `Shadow policies would have refused ${plural(calls, "call")}`), h("span.muted", `, ${number(allowed)} of them allowed`)),
    table(["Policy", "Rule", "Would be", "Calls", "Of which allowed"], rules.map(row)),
    sum(rules.map((rule) => rule.calls)) > calls && h("p.muted", "A call that several policies would refuse is in a row of each."),
    h("button", { onclick: () => filter({ shadow: "on" }) }, "List these calls"),
  ];
}
