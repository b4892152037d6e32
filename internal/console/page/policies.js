import { api, turns } from "./api.js";
import { fill, h, unlessSame } from "./dom.js";
import { moment } from "./format.js";
import { code, facts, failure, heading, loading, noPolicy, notice, prose, segments, tag } from "./parts.js";
import { source } from "./source.js";

const compiled = "Compiled";
const problemsShown = 20;

// failedReload returns an element, and a function that has it say why the files do not load.
export function failedReload() {
  const element = h("div");
  const draw = unlessSame(({ problems, failed, loaded }) => fill(element, problems && h("div.card.padded.stack.tight.failed.bad", { role: "alert" },
    h("h2", "The latest edit did not load"),
    h("p", `It failed on ${moment(failed)}. The policies of ${moment(loaded)} stay in force, and are the ones that you see here.`),
    h("ul", problems.slice(0, problemsShown).map((problem) => h("li", h("code", problem)))),
    problems.length > problemsShown && h("p", code("regent validate"), " lists the rest."))));
  return [element, draw];
}

export function policies({ session, signal }) {
  const body = h("div.stack", session.has_policy ? loading() : noPolicy());
  const [failed, drawFailure] = failedReload();
  const nextLoad = turns(signal);
  // These outlast a reload.
  let policyName, regoName;

  function draw(all, loaded) {
    if (all.length === 0) return void fill(body, noPolicy());
    const shown = h("div.stack");
    function choose(name) {
      const policy = all.find((policy) => policy.name === name) ?? all[0];
      policyName = policy.name;
      fill(shown, describe(policy, loaded));
    }
    const places = [...body.querySelectorAll(".source")].map((list) => list.scrollTop);
    choose(policyName);
    fill(body, all.length > 1 && segments("Policy", all.map((policy) => policy.name), policyName, choose), shown);
    body.querySelectorAll(".source").forEach((list, i) => (list.scrollTop = places[i] ?? 0));
  }

  function describe(policy, loaded) {
    const files = new Map([[compiled, policy.rego], ...(policy.custom ?? []).map(({ name, text }) => [name, text])]);
    const rego = h("div");
    function choose(name) {
      regoName = files.has(name) ? name : compiled;
      fill(rego, source(files.get(regoName), regoName === compiled ? "Its Rego" : regoName));
    }
    choose(regoName);
    return [
      h("div.card.padded", facts({ File: policy.name, Revision: code(policy.revision), Loaded: moment(loaded), "Applies to": policy.bindings.map(callers) })),
      policy.warnings?.map((warning) => notice(prose(warning))),
      h("div.halves",
        h("section.card.listing", h("header.title", h("h2", "Policy")), source(policy.source, "The policy")),
        h("section.card.listing", h("header.title", h("h2", "Rego"), files.size > 1 && segments("Rego file", [...files.keys()], regoName, choose)), rego)),
    ];
  }

  function load(loaded) {
    const signal = nextLoad();
    api("policies", { signal }).then((all) => draw(all, loaded), (error) => signal.aborted || fill(body, failure(error, () => load(loaded))));
  }
  const follow = unlessSame(load);

  return {
    element: h("div", heading("Policies", "Each policy that is in force, beside the Rego that it runs as."), h("div.stack", failed, body)),
    reloaded(status) {
      drawFailure(status);
      follow(status.loaded);
    },
  };
}

function callers({ server, grant, claims = {}, shadow }) {
  const terms = [["server", server], ["grant", grant], ...Object.entries(claims).map(([name, value]) => [`claim ${name}`, value])].filter(([, value]) => value);
  return h("div", terms.length === 0 ? "Every caller " : terms.map(([name, value]) => [`${name} `, code(value), " "]), shadow && tag("Shadow"));
}
