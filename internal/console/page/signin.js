import { signIn } from "./api.js";
import { fill, h } from "./dom.js";
import { code, failure, field, notice, onSubmit } from "./parts.js";

export const brand = () => h("div.brand", h("img", { src: "logo.svg", alt: "" }), "Regent");

// An answer that comes within this time needs no warning before it.
const usualWait = 500;

// signingOut warns, until the promise is kept, that Regent still honours the session.
function signingOut(ended) {
  const line = h("div", { role: "status" });
  const warning = setTimeout(() => fill(line, notice("Regent has not confirmed the sign-out. This browser has forgotten the session, but it stays valid on the server, ",
    "for up to 12 hours. Keep this tab open, and it will try again.")), usualWait);
  ended.then(() => {
    clearTimeout(warning);
    fill(line, h("p.muted", "You are signed out."));
  });
  return line;
}

// signInPage says why it is shown: for an error, or a sign-out that has ended or will.
export function signInPage({ error, retry, ended }, onSignedIn) {
  const problem = h("div", error && failure(error, retry));
  const submit = ({ token }) => signIn({ token }).then(onSignedIn, (refusal) => fill(problem, failure(refusal)));
  return h("main.sign-in", brand(), h("form.card.stack", onSubmit(submit),
    h("h1", "Sign in"),
    ended && signingOut(ended),
    problem,
    field("Admin token", "token", { type: "password", required: true, autofocus: true }),
    h("button.primary", "Sign in"),
    h("p.muted", "No token? Make one with ", code("regent admin create"), ", or open the link that Regent prints as it starts in a terminal. ",
      "A link works once. For another, run ",
      code("kill -USR1"), " on the process, or start ", code("regent console"), ".")));
}
