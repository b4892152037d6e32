import { api } from "./api.js";
import { fill, h } from "./dom.js";
import { code, facts, failure, heading, loading, noPolicy, notice, tag } from "./parts.js";
import { source } from "./source.js";

export function policies({ session, signal }) {
  const body = h("div.stack", session.has_policy ? loading() : noPolicy());

  function draw(all) {
    const shown = h("div.stack");
    const buttons = all.map((policy, i) => h("button", { onclick: () => choose(i) }, policy.name));
    function choose(chosen) {
      buttons.forEach((button, i) => (button.ariaPressed = String(i === chosen)));
      fill(shown, describe(all[chosen]));
    }
    if (all.length === 0) return void fill(body, noPolicy());
    fill(body, all.length > 1 && h("div.segments", { role: "group", "aria-label": "Policy" }, buttons), shown);
    choose(0);
  }

  const load = () => api("policies", { signal }).then(draw, (error) => fill(body, failure(error, load)));
  if (session.has_policy) load();
  return { element: h("div", heading("Policies", "Each policy that is loaded, beside the Rego that it runs as."), body) };
}

function callers({ server, grant, claims = {}, shadow }) {
  const terms = [["server", server], ["grant", grant], ...Object.entries(claims).map(([name, value]) => [`claim ${name}`, value])].filter(([, value]) => value);
  return h("div", terms.length === 0 ? "Every caller " : terms.map(([name, value]) => [`${name} `, code(value), " "]), shadow && tag("Shadow"));
}

function describe(policy) {
  const pane = (title, text, label) => h("section.card.listing", h("h2", title), source(text, label));
  return [
    h("div.card.padded", facts({ File: policy.name, Revision: code(policy.revision), "Applies to": policy.bindings.map(callers) })),
    policy.warnings?.map((warning) => notice(warning)),
    h("div.halves", pane("Policy", policy.source, "The policy"), pane("Rego", policy.rego, "Its Rego")),
  ];
}
