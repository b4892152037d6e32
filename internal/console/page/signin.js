import { signIn } from "./api.js";
import { fill, h } from "./dom.js";
import { code, failure, field, onSubmit } from "./parts.js";

export const brand = () => h("div.brand", h("img", { src: "logo.svg", alt: "" }), "Regent");

export function signInPage(error, onSignedIn) {
  const problem = h("div", error && failure(error));
  const submit = ({ token }) => signIn({ token }).then(onSignedIn, (refusal) => fill(problem, failure(refusal)));
  return h("main.sign-in", brand(), h("form.card.stack", onSubmit(submit),
    h("h1", "Sign in"),
    problem,
    field("Admin token", "token", { type: "password", required: true, autofocus: true }),
    h("button.primary", "Sign in"),
    h("p.muted", "No token? Make one with ", code("regent admin create"), ", or open the link that Regent prints as it starts in a terminal. ",
      "A link works once. For another, run ",
      code("kill -USR1"), " on the process, or start ", code("regent console"), ".")));
}
