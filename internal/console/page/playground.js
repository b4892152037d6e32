import { api, turns } from "./api.js";
import { fill, h } from "./dom.js";
import { roughly } from "./format.js";
import { badge, code, empty, failure, field, heading, loading, noPolicy, notice, onSubmit, section } from "./parts.js";

// What was typed outlasts a look at another view.
let draft = {};
addEventListener("signedout", () => (draft = {}));

export function playground({ session, signal }) {
  const title = heading("Playground", "Try a call against the policies and today's counts. Nothing runs, is spent or is logged.");
  if (!session.has_policy) return { element: h("div", title, noPolicy()) };
  const nextCall = turns(signal);
  const result = h("div.card.padded.stack", { "aria-live": "polite" }, empty("flask", "Describe a call", "You will see its verdict, and what each rule made of it."));

  async function explain(call) {
    const signal = nextCall();
    fill(result, loading());
    try {
      fill(result, describe(await api("explain", { method: "POST", body: { ...call, arguments: call.arguments.trim(), claims: call.claims.trim() }, signal })));
      result.firstChild.scrollIntoView({ block: "nearest" });
    } catch (error) {
      if (!signal.aborted) fill(result, failure(error));
    }
  }

  const form = h("form.card.padded.stack", {
    ...onSubmit(explain),
    oninput: ({ target }) => (draft[target.name] = target.value),
    onkeydown: (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && form.requestSubmit(),
  },
  field("Tool", "tool", { required: true }),
  field("Arguments", "arguments", { rows: 7, placeholder: '{"command": "git push"}' }, "textarea"),
  h("div.filters", field("Grant", "grant", { placeholder: "default" }), field("Server", "server", { placeholder: "default" }), field("Session", "session")),
  field("Claims", "claims", { rows: 2, placeholder: "{}" }, "textarea"),
  h("button.primary", "Explain"));
  for (const [name, value] of Object.entries(draft)) form.elements[name].value = value;
  return { element: h("div", title, h("div.halves", form, result)) };
}

function describe({ verdict, rule, reason, retry_after_seconds: wait, explanation }) {
  return [
    h("div.stack.tight.verdict", h("p", badge(verdict), rule && [" by ", code(rule)]), reason && h("p", reason), wait && h("p.muted", `It could pass in ${roughly(wait)}.`)),
    explanation.map(({ policy, shadow, failure: fault, rules, commands }) => [
      commands && section("Commands", outcomes(commands.map((c) => [c.verdict, code(c.command), c.rule]))),
      section(["Rules of ", policy, shadow && " (shadow)"],
        fault ? notice(fault) : outcomes(rules.map((r) => [r.verdict, code(r.rule), [`${r.file}${r.line ? `:${r.line}` : ""}`, r.detail && [" · ", r.detail]]]))),
    ]),
  ];
}

function outcomes(rows) {
  if (rows.length === 0) return h("p.muted", "None concerns this tool.");
  return h("ul.outcomes", rows.map(([verdict, subject, detail]) => h("li",
    h("span", verdict ? badge(verdict) : h("span.muted", "No effect")),
    h("div", subject, h("p.muted", detail)))));
}
