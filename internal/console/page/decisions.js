import { api, search, turns } from "./api.js";
import { chart } from "./chart.js";
import { disclosure, fill, h } from "./dom.js";
import { localInput, moment } from "./format.js";
import { badge, code, empty, failure, field, heading, link, loading, onSubmit, tag, verdicts } from "./parts.js";
import { recordDetails, shadowRefusals } from "./record.js";

const times = ["since", "until"];

export function decisions({ session, signal }) {
  const title = heading("Decisions", "What agents asked for, and what they were told.");
  if (!session.has_log) {
    const about = ["The log is off, or goes to standard output. Name a folder with ", code("--log"), "."];
    return { element: h("div", title, h("div.card", empty("chart", "There is no log to read", about))) };
  }
  const nextQuery = turns(signal);
  const plot = chart((change) => go({ ...query, ...change }));
  const form = filters((fields) => go({ period: query.period, ...fields }));
  const list = h("div.card.records");
  let query;

  function go(to) {
    const address = `#/decisions${search(to)}`;
    if (address === location.hash) show({ query });
    else location.hash = address;
  }

  function show(route) {
    query = route.query;
    for (const input of form.querySelectorAll("[name]")) {
      const value = query[input.name] ?? "";
      if (input.type === "checkbox") input.checked = Boolean(value);
      else input.value = times.includes(input.name) ? localInput(value) : value;
    }
    const signal = nextQuery();
    plot.show(query, signal);
    const head = h("div.record-line.column-names", { "aria-hidden": "true" }, ["Time", "Verdict", "Tool", "Grant", "Server", "Rule"].map((name) => h("span", name)));
    fill(list, head, pageOf(query, signal));
  }

  title.append(h("button", { onclick: () => show({ query }) }, "Refresh"));
  return { element: h("div", title, h("div.stack", plot.element, form, list)), show };
}

function filters(apply) {
  const submit = (fields) => {
    for (const name of times) fields[name] &&= new Date(fields[name]).toISOString();
    apply(fields);
  };
  const atOnce = { onchange: (event) => event.target.form.requestSubmit() };
  const verdict = field("Verdict", "verdict", atOnce, "select");
  fill(verdict.control, h("option", { value: "" }, "Any"), Object.entries(verdicts).map(([value, { label }]) => h("option", { value }, label)));
  return h("form.filters", { role: "search", ...onSubmit(submit) },
    verdict, field("Tool", "tool"), field("Grant", "grant"), field("Server", "server"), field("Decision or request id", "id"),
    field("From", "since", { type: "datetime-local" }), field("To", "until", { type: "datetime-local" }),
    h("div.filter-actions",
      h("label.check", h("input", { type: "checkbox", name: "shadow", ...atOnce }), "Only what a shadow policy would refuse"),
      link("decisions", {}, "Clear"),
      h("button", "Filter")));
}

// pageOf loads the records after last, and ends in a button for the next page.
function pageOf(query, signal, last) {
  const page = h("div");
  async function load() {
    fill(page, loading());
    try {
      const { records, more } = await api("decisions", { query: { ...query, last_time: last?.time, last_id: last?.id }, signal });
      const older = h("button.more", { onclick: () => older.replaceWith(pageOf(query, signal, records.at(-1))) }, "Show older decisions");
      fill(page, records.map(recordRow), more && older, records.length === 0 && !last && nothing(query));
      if (last) page.querySelector("summary")?.focus({ preventScroll: true });
    } catch (error) {
      fill(page, failure(error, load));
    }
  }
  load();
  return page;
}

function nothing(query) {
  return Object.keys(query).some((name) => name !== "period")
    ? empty("chart", "No decision matches", "Names must match exactly. ", link("decisions", {}, "Clear the filters"))
    : empty("chart", "No decisions yet", "Calls through ", code("serve"), ", ", code("proxy"), " and ", code("hook"), " are recorded here.");
}

function recordRow(record) {
  const line = h("span.record-line",
    h("time.muted", { datetime: record.time }, moment(record.time)),
    h("span", badge(record.verdict)),
    h("span", h("strong", record.tool || record.method || "(no tool)"), " ", record.result && [tag(`Result ${record.result}`), " "],
      shadowRefusals(record).length > 0 && [tag("Shadow"), " "], h("code.muted", record.commands?.join(", "))),
    h("span", record.grant),
    h("span", record.server),
    h("code.muted", record.rule || record.fault));
  return disclosure(line, () => recordDetails(record));
}
