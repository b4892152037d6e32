import { byGrant } from "./bygrant.js";
import { h } from "./dom.js";
import { roughly, windowName } from "./format.js";
import { code, details, empty, field, link, tag } from "./parts.js";

const nearlyFull = 0.8;

export const quotas = (frame) => byGrant(frame, {
  title: "Quotas",
  about: "What each grant has spent of its limits.",
  path: "usage",
  list: "counts",
  filters: field("Split by value", "value"),
  row,
  action: {
    label: "Reset",
    question: "Reset this count?",
    confirm: "Reset count",
    effect: (count) => [code(count.counter), count.per && [" for ", split(count)], ` goes from ${count.used} to 0 for `,
      count.grant || "all grants that share it", ", so its quota can be spent again."],
  },
  nothing: ({ grant, value }) => (grant || value
    ? empty("gauge", "No count matches", "Names and values must match exactly. ", link("quotas", {}, "Clear the filters"))
    : empty("gauge", "No quota is in use", "A count appears here once a call spends from one of a policy's ", code("limits"), ".")),
  pointed(counts, { count: id }) {
    const picked = counts.find((count) => count.id === id);
    return { picked, name: "The count that refused the call", missing: id && !picked && "The count that refused the call is at 0. It has cleared or been reset, or that call alone cost too much." };
  },
});

// split says which values a count is for. The state has only their digest.
function split({ per, values, limits }) {
  const paths = limits?.[0].per ?? ["value"];
  if (!values) return [code(paths.join(", ")), " ", h("span.muted", { title: "The value is not logged. To find a value's count, filter by it." }, `#${per.slice(0, 8)}`)];
  return values.map((value, i) => [i > 0 && ", ", code(paths[i]), " ", h("strong", value.length > 200 ? `${value.slice(0, 200)}…` : value)]);
}

function row(count) {
  const share = Number(count.used) >= Number(count.max) ? 1 : count.used / count.max;
  const tone = (share >= 1 && "bad") || (share >= nearlyFull && "held") || "accent";
  const others = count.limits?.filter((limit) => limit.max !== count.max) ?? [];
  return [
    h("div.count",
      h("p", h("strong", count.counter), " ", count.shadow && tag("Shadow")),
      count.per && h("p", split(count)),
      details(`per ${count.sliding ? "sliding " : ""}${windowName(count.window_seconds)}`,
        count.server && ["server ", count.server], count.session && ["session ", count.session], count.policy && ["policy ", count.policy])),
    h("div",
      h("p.title", h("span", h("strong", count.used), ` of ${count.max}`, share >= 1 && ", used up"), h("span.muted", `clears in ${roughly(count.reset_after_seconds)}`)),
      h(`div.meter.${tone}`, { "--share": share, "aria-hidden": "true" }),
      !count.limits && h("p.muted.aside", "The maximum is its latest call's. No limit that is loaded here has this count."),
      others.map((limit) => h("p.muted.aside", `Another limit allows ${limit.max}: `, code(limit.rule), " in ", limit.policy))),
  ];
}
