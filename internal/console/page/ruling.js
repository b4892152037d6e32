// The foot of a request: where it stands, a note, and the buttons. No key rules by itself.
// One key goes to a button and another presses it, so a key that repeats rules on nothing.
import { api } from "./api.js";
import { fill, h, unlessSame } from "./dom.js";
import { moment, number } from "./format.js";
import { icon } from "./icons.js";
import { failure, field, link } from "./parts.js";

// A press that was meant for what stood here before must do nothing.
const armingDelay = 700;
const maxNoteBytes = 2000;

export const outcomes = {
  approved: { verb: "Approved", effect: "The agent can run this call once," },
  rejected: { verb: "Rejected", effect: "The same call is refused" },
};

export const endings = {
  used: { title: "has been used", about: "The approval has since been used, so the call was let through once." },
  expired: { title: "has expired", about: "It expired, and the call did not run." },
  outdated: { title: "is outdated", about: "The rules that held the call have changed since, so it did not run. A retry is judged afresh." },
};

// Notes that are not sent yet outlast a look at another request or view.
const drafts = new Map();
addEventListener("signedout", () => drafts.clear());

function keyHints() {
  const key = (name) => h("kbd", name);
  return h("p.keys.muted",
    h("span", key("A"), " ", key("Enter"), " approves"), h("span", key("R"), " ", key("Enter"), " rejects"),
    h("span", key("N"), " writes a note"), h("span", key("J"), " ", key("K"), " next and previous"));
}

// rulingForm shows nothing until start(), which takes the element that shows the call.
export function rulingForm(id, { onRuled }) {
  const standing = h("div.stack.tight", { role: "status" });
  const noteField = field("Note (the agent reads it if you reject)", "note", { rows: 1, spellcheck: "true", oninput: onNote, onkeydown: leaveNote }, "textarea");
  const note = Object.assign(noteField.control, { value: drafts.get(id) ?? "" });
  const approve = h("button.primary", { onclick: () => rule("approved", approve) }, icon("check"), "Approve");
  const reject = h("button.danger", { onclick: () => rule("rejected", reject) });
  // Focus rests here, where Enter does nothing, and Tab leads to the buttons.
  const controls = h("div.buttons", { role: "group", "aria-label": `Ruling on request ${id}`, tabindex: -1 }, reject, approve);
  const answer = h("div.answer", noteField, controls);
  const obstacle = h("p", { role: "status" });
  const problem = h("div");
  const hints = keyHints();
  const element = h("footer.ruling.stack", { tabindex: -1, onkeydown: (event) => event.repeat && event.target.matches("button") && event.key !== "Tab" && event.preventDefault() });
  let call, status, ruledBy, arming, sending;

  const focus = () => (call && !answer.hidden && !controls.hidden ? controls : element).focus({ preventScroll: true });

  function leaveNote({ key }) {
    if (key === "Escape") focus();
  }

  function onNote() {
    drafts.set(id, note.value);
    drawButtons();
  }

  function drawButtons() {
    const excess = new Blob([note.value]).size - maxNoteBytes;
    const unread = status === "pending" && call.querySelector(".more") !== null;
    approve.disabled = unread || excess > 0;
    reject.disabled = excess > 0;
    // Unlike disabled ones, these take focus, so a quick Tab does not go astray.
    approve.ariaDisabled = reject.ariaDisabled = arming || sending ? "true" : null;
    note.ariaInvalid = excess > 0 ? "true" : null;
    explain((controls.hidden && note.value && "Your note was not sent.")
      || (excess > 0 && `The note is too long, by ${number(excess)} of ${number(excess + maxNoteBytes)} bytes. Shorten it to ${number(maxNoteBytes)}.`)
      || (unread && "Part of this call is not shown yet. Show all of it to approve."));
  }
  const explain = unlessSame((text) => fill(obstacle, text));

  function arm() {
    clearTimeout(arming);
    arming = setTimeout(() => {
      arming = undefined;
      drawButtons();
    }, armingDelay);
  }

  async function rule(ruling, button) {
    if (button.ariaDisabled) return;
    const goOn = status === "pending";
    sending = true;
    focus();
    fill(problem);
    drawButtons();
    try {
      const ruled = await api(`approvals/${id}`, { method: "POST", body: { status: ruling, note: note.value } });
      note.value = "";
      drafts.delete(id);
      onRuled(ruled, { ruling, goOn });
    } catch (error) {
      fill(problem, failure(error.status ? error : { message: `${error.message} Your ruling may not have been recorded.` }));
    }
    sending = false;
    drawButtons();
  }

  // The note's field is never drawn again, so another admin's ruling leaves what is typed.
  const update = unlessSame((approval, state) => {
    const outcome = outcomes[state];
    if (approval) ruledBy = outcome && `${outcome.verb} by ${approval.approver}. `;
    fill(standing,
      outcome && h("p", ruledBy, `${outcome.effect} until ${moment(approval.expires)}.`),
      approval?.note && h("blockquote", approval.note),
      !approval && h("p", ruledBy, endings[state] && `${endings[state].about} `, link("decisions", { id }, "See its decisions")));
    if (state === status) return;
    status = state;
    const hadFocus = controls.contains(document.activeElement) || document.activeElement === element;
    approve.hidden = hints.hidden = status !== "pending";
    controls.hidden = status !== "pending" && status !== "approved";
    answer.hidden = controls.hidden && !note.value;
    fill(reject, icon("cross"), status === "approved" ? "Withdraw approval" : "Reject");
    if (hadFocus) focus();
    arm();
    drawButtons();
  });

  // toApprove turns the pages of a long call first, so that none is skipped.
  function toApprove() {
    const screen = innerHeight * 0.8;
    if (call.getBoundingClientRect().bottom > innerHeight) scrollBy(0, screen);
    else (call.querySelector(".more") ?? approve).focus();
  }
  const keys = { a: () => status === "pending" && toApprove(), r: () => reject.focus(), n: () => note.focus() };

  return {
    element,
    focus,
    update,
    start(shown) {
      call = shown;
      call.addEventListener("reveal", drawButtons);
      fill(element, standing, answer, obstacle, problem, hints);
    },
    // press reports whether the key is one of the form's.
    press(key) {
      if (call) keys[key]?.();
      return key in keys;
    },
  };
}
