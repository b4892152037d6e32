import { api, poll, search, turns } from "./api.js";
import { chart, summaryOf } from "./chart.js";
import { disclosure, fill, h } from "./dom.js";
import { eventDetails, eventLine, kindName } from "./event.js";
import { localInput, moment } from "./format.js";
import { badge, code, empty, failure, field, heading, link, loading, onSubmit, tag, verdicts } from "./parts.js";
import { recordDetails, shadowRefusals } from "./record.js";

const times = ["since", "until"];
const views = { "": "Decisions", events: "Events", all: "Decisions and events" };
const whileCounting = 50;
const whenComplete = 5000;

export function decisions({ session, signal }) {
  const title = heading("Decisions", "What agents asked for, what they were told, and what people did about it.");
  if (!session.has_log) {
    const about = ["The log is off, or goes to standard output. Name a folder with ", code("--log"), "."];
    return { element: h("div", title, h("div.card", empty("chart", "There is no log to read", about))) };
  }
  const nextQuery = turns(signal);
  const nextList = turns(signal);
  const plot = chart((change) => go({ ...query, ...change }));
  const form = filters((fields) => go({ period: query.period, ...fields }));
  const list = h("div.card.records");
  const refresh = h("button", { onclick: () => show({ query }) });
  let query;

  function go(to) {
    const address = `#/decisions${search(to)}`;
    if (address === location.hash) show({ query });
    else location.hash = address;
  }

  const isInUse = () => plot.isInUse() || list.contains(document.activeElement) || list.querySelector("[open], .older") !== null;

  // The list has the very times that the chart has counted. Both follow the log, and both
  // stand still while someone is reading.
  function show(route) {
    query = route.query;
    const asked = { ...query, period: periodOf(query) };
    const signal = nextQuery();
    let shown;
    form.show(query);
    fill(title.querySelector("h1"), views[viewOf(query)]);
    plot.begin(asked.period);
    fill(refresh, "Refresh");
    nextList();
    fill(list, loading());
    poll(signal, async () => {
      const data = await api("chart", { query: shown?.complete === false ? { ...asked, ...shown.bounds } : asked, signal });
      plot.say(!data.complete && "Still counting…");
      const isNews = shown?.complete && summaryOf(data) !== shown.summary;
      if (isNews && isInUse()) {
        fill(refresh, "Show what is new");
      } else if (!shown?.complete || isNews) {
        // Until all is counted, the oldest entry is not known.
        const bounds = { since: asked.period === "all" ? "" : asked.period ? data.since : query.since, until: data.until };
        if (!shown || isNews) fill(list, columnNames(), pageOf(query, bounds, nextList(), form.offer));
        plot.draw(data, contentsOf(query));
        fill(refresh, "Refresh");
        shown = { bounds, summary: summaryOf(data), complete: data.complete };
      }
      return data.complete ? whenComplete : whileCounting;
    }, (error) => {
      if (shown) return plot.say(error.message);
      plot.fail(failure(error));
      fill(list);
    });
  }

  title.append(refresh);
  return { element: h("div", title, h("div.stack", plot.element, form.element, list)), show };
}

// periodOf returns "" if the filters give the times. What has an id may be of any age.
function periodOf({ period, since, until, id, trace }) {
  return since || until ? "" : period || (id || trace ? "all" : "24h");
}

// contentsOf says what the filters can select.
function contentsOf({ show, kind, by, id, verdict, shadow }) {
  const hasVerdict = verdict || shadow;
  const asksForEvents = show === "events" || kind || (by && !hasVerdict);
  return { hasRecords: show === "all" || !asksForEvents, hasEvents: asksForEvents || ((show === "all" || (id && !show)) && !hasVerdict) };
}

// viewOf returns the key in views of what the filters can select.
function viewOf(query) {
  const { hasRecords, hasEvents } = contentsOf(query);
  return hasEvents ? (hasRecords ? "all" : "events") : "";
}

const columnNames = () => h("div.record-line.column-names", { "aria-hidden": "true" }, ["Time", "Outcome", "Tool", "Grant", "Server", "Rule or note"].map((name) => h("span", name)));

function filters(apply) {
  let current = {};
  const submit = (fields) => {
    // A field has only minutes, so one that is untouched keeps its exact time.
    for (const name of times) fields[name] &&= fields[name] === localInput(current[name]) ? current[name] : new Date(fields[name]).toISOString();
    // No decision has a kind, and no event a verdict, so the latest choice wins.
    const isPicked = (name) => fields[name] && fields[name] !== current[name];
    if (!fields.show && current.show) Object.assign(fields, { kind: "", by: "" });
    if (isPicked("verdict") || isPicked("shadow")) Object.assign(fields, { kind: "", show: fields.show === "all" ? "all" : "" });
    if (fields.kind || fields.show === "events") Object.assign(fields, { verdict: "", shadow: "" });
    // A search for an id brings its events too, until they are turned off.
    if (fields.id && !fields.show && fields.id === current.id && !fields.verdict && !fields.shadow) fields.show = "decisions";
    apply(fields);
  };
  const atOnce = { onchange: (event) => event.target.form.requestSubmit() };
  const options = (choices) => Object.entries(choices).map(([value, label]) => h("option", { value }, label));
  const choice = (label, name, choices) => {
    const element = field(label, name, atOnce, "select");
    fill(element.control, options(choices));
    return element;
  };
  const kind = choice("Kind of event", "kind", { "": "Any" });
  const element = h("form.filters", { role: "search", ...onSubmit(submit) },
    choice("Show", "show", { "": "Decisions", events: "Events", all: "Both" }),
    choice("Verdict", "verdict", { "": "Any", ...Object.fromEntries(Object.entries(verdicts).map(([value, { label }]) => [value, label])) }),
    kind, field("Person", "by"), field("Tool", "tool"), field("Grant", "grant"), field("Server", "server"),
    field("Decision or request id", "id"), field("Trace id", "trace"),
    field("From", "since", { type: "datetime-local" }), field("To", "until", { type: "datetime-local" }),
    h("div.filter-actions",
      h("label.check", h("input", { type: "checkbox", name: "shadow", ...atOnce }), "Only what a shadow policy would refuse"),
      link("decisions", {}, "Clear"),
      h("button", "Filter")));

  function show(query) {
    current = { ...query, show: query.show === "all" ? "all" : viewOf(query) };
    for (const input of element.querySelectorAll("[name]")) {
      const value = current[input.name] ?? "";
      if (input.type === "checkbox") input.checked = Boolean(value);
      else input.value = times.includes(input.name) ? localInput(value) : value;
    }
  }

  // offer takes the kinds of event that the server knows.
  function offer(kinds) {
    if (kind.control.length > 1) return;
    kind.control.append(...options(Object.fromEntries(kinds.map((name) => [name, kindName(name)]))));
    kind.control.value = current.kind ?? "";
  }
  return { element, show, offer };
}

// pageOf loads the entries after last, and ends in a button for the next page.
function pageOf(query, bounds, signal, onKinds, last) {
  const page = h(last ? "div.older" : "div");
  async function load() {
    fill(page, loading());
    try {
      const { records, more, kinds } = await api("decisions", { query: { ...query, ...bounds, last_time: last?.time, last_id: last?.id }, signal });
      const final = records.at(-1)?.event ?? records.at(-1);
      const older = h("button.more", { onclick: () => older.replaceWith(pageOf(query, bounds, signal, onKinds, final)) }, `Show older ${views[viewOf(query)].toLowerCase()}`);
      onKinds(kinds);
      fill(page, records.map(row), more && older, records.length === 0 && !last && nothing(query));
      if (last) page.querySelector("summary")?.focus({ preventScroll: true });
    } catch (error) {
      fill(page, failure(error, load));
    }
  }
  load();
  return page;
}

function nothing(query) {
  const isFiltered = Object.keys(query).some((name) => name !== "period");
  const earlier = periodOf(query) !== "all" && [link("decisions", { ...query, period: "all", since: "", until: "" }, "Look in the whole log"), ". "];
  if (isFiltered) return empty("chart", "Nothing matches", "Names must match exactly. ", earlier, link("decisions", {}, "Clear the filters"), ".");
  return empty("chart", earlier ? "No decisions in this period" : "No decisions yet", earlier, "Calls through ", code("serve"), ", ", code("proxy"), " and ", code("hook"), " are recorded here.");
}

const row = (entry) => (entry.event ? disclosure(eventLine(entry.event), () => eventDetails(entry.event)) : recordRow(entry));

function recordRow(record) {
  const line = h("span.record-line",
    h("time.muted", { datetime: record.time }, moment(record.time)),
    h("span", badge(record.verdict)),
    h("span", h("strong", record.tool || record.method || "(no tool)"), " ", record.result && [tag(`Result ${record.result}`), " "],
      record.approver && [h("span.muted", `by ${record.approvers?.join(", ") ?? record.approver}`), " "], shadowRefusals(record).length > 0 && [tag("Shadow"), " "], h("code.muted", record.commands?.join(", "))),
    h("span", record.grant),
    h("span", record.server),
    h("code.muted", record.rule || record.fault));
  return disclosure(line, () => recordDetails(record));
}
