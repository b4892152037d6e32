import { api, poll, search, turns } from "./api.js";
import { fill, h, inBatches, unlessSame } from "./dom.js";
import { number, roughly, windowName } from "./format.js";
import { code, empty, failure, field, heading, link, loading, notice, onSubmit, tag } from "./parts.js";

const interval = 5000;
const atOnce = 100;
const nearlyFull = 0.8;

export function quotas({ signal }) {
  const nextQuery = turns(signal);
  const body = h("div.stack", loading());
  const problem = h("div");
  const dialog = h("dialog.card", { "aria-label": "Reset a count" });
  const grantField = field("Grant", "grant");
  const form = h("form.answer", { role: "search", ...onSubmit((fields) => (location.hash = `#/quotas${search(fields)}`)) }, grantField, h("button", "Filter"));
  let route, unfolded;
  body.addEventListener("reveal", () => (unfolded = true));

  const draw = unlessSame((counts, cut) => {
    const focused = document.activeElement.id;
    const groups = Map.groupBy(counts, (count) => count.grant);
    fill(body,
      cut && notice(`Only ${number(counts.length)} counts are listed. Name a grant to see its own.`),
      inBatches(groups.entries(), atOnce, ([grant, own]) => h("section.card.quotas",
        h("header.title", h("h2", grant || "Shared by all grants"), grant && link("decisions", { grant }, "Decisions")),
        inBatches(own.values(), atOnce, (count) => countRow(count, () => confirmReset(count))))),
      counts.length === 0 && h("div.card", empty("gauge", "No quota is in use", "A count appears here once a call spends from one of a policy's ", code("limits"), ".")));
    document.getElementById(focused)?.focus({ preventScroll: true });
  });

  function show(to) {
    route = to;
    unfolded = false;
    grantField.control.value = route.query.grant ?? "";
    const signal = nextQuery();
    poll(signal, async () => {
      const { counts, cut } = await api("usage", { query: route.query, signal });
      fill(problem);
      // Drawing again would fold what was unfolded.
      if (!dialog.open && !unfolded) draw(counts, cut);
      return interval;
    }, (error) => fill(problem, failure(error)));
  }

  function confirmReset(count) {
    const refusal = h("div");
    const done = () => {
      dialog.close();
      show(route);
    };
    const reset = () => api(`usage/${count.id}`, { method: "DELETE" }).then(done, (error) => fill(refusal, failure(error)));
    fill(dialog, h("div.stack",
      h("h2", "Reset this count?"),
      h("p", code(count.counter), " goes from ", count.used, " to 0 for ", count.grant || "all grants", ", so its quota can be spent again."),
      refusal,
      h("div.buttons", h("button", { onclick: () => dialog.close() }, "Cancel"), h("button.danger", { onclick: reset }, "Reset count"))));
    dialog.showModal();
  }

  return { element: h("div", heading("Quotas", "What each grant has spent of its limits.", form), h("div.stack", problem, body), dialog), show };
}

function countRow(count, onReset) {
  const share = Math.min(1, Number(count.used) / Number(count.max));
  const tone = (share >= 1 && "bad") || (share >= nearlyFull && "held") || "accent";
  const owners = Object.entries({ server: count.server, session: count.session, policy: count.policy, "value digest": count.per });
  return h("div.count",
    h("div",
      h("strong", count.counter), " ", count.shadow && tag("Shadow"),
      h("p.muted", `per ${count.sliding ? "sliding " : ""}${windowName(count.window_seconds)}`, owners.map(([name, value]) => value && [` · ${name} `, value]))),
    h("div",
      h("p.title", h("span", h("strong", count.used), ` of ${count.max}`, share >= 1 && ", used up"), h("span.muted", `clears in ${roughly(count.reset_after_seconds)}`)),
      h(`div.meter.${tone}`, { "--share": share, "aria-hidden": "true" })),
    h("button", { id: `reset-${count.id}`, onclick: onReset }, "Reset"));
}
