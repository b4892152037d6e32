// The foot of a request: where it stands, a note, and the buttons. No key rules by itself.
// One key goes to a button and another presses it, so a key that repeats rules on nothing.
import { api } from "./api.js";
import { effect, progress, termsField, voters, warning } from "./approvers.js";
import { fill, h, unlessSame } from "./dom.js";
import { moment, number } from "./format.js";
import { icon } from "./icons.js";
import { failure, field, link } from "./parts.js";

// A press that was meant for what stood here before must do nothing.
const armingDelay = 700;
const maxNoteBytes = 2000;

export const verbs = { approved: "Approved", rejected: "Rejected" };

export const endings = {
  used: { title: "has been used", about: "The approval has since been used, so the call was let through once." },
  withdrawn: { title: "has been withdrawn", about: "The approval was withdrawn, so the next such call is held again." },
  ended: { title: "has ended", about: "The time that it was approved for is up, so the next such call is held again." },
  expired: { title: "has expired", about: "It expired, and the call did not run." },
  over: { title: "is no longer open", about: "It expired, or its call ran through another replica. Only that replica's log would say so." },
  outdated: { title: "is outdated", about: "The rules that held the call have changed since, so it did not run. A retry is judged afresh." },
};

// Notes that are not sent yet outlast a look at another request or view.
const drafts = new Map();
addEventListener("signedout", () => drafts.clear());

function keyHints() {
  const key = (name) => h("kbd", name);
  return h("p.keys.muted",
    h("span", key("A"), " ", key("Enter"), " approves"), h("span", key("R"), " ", key("Enter"), " rejects"),
    h("span", key("T"), " for a time"), h("span", key("N"), " writes a note"), h("span", key("J"), " ", key("K"), " move"));
}

// A refusal is an error's text, such as "not permitted: ann is a read-only admin".
const refusal = (text) => text && `You cannot rule on this: ${text.replace(/^not permitted: /, "")}.`;

// rulingForm shows nothing until start(), which takes the element that shows the call.
export function rulingForm(id, { onRuled }) {
  const standing = h("div.stack.tight", { role: "status" });
  const noteField = field("Note (the agent reads it if you reject)", "note", { rows: 1, spellcheck: "true", oninput: onNote, onkeydown: leaveField }, "textarea");
  const note = Object.assign(noteField.control, { value: drafts.get(id) ?? "" });
  const termsChoice = termsField({ onchange: drawButtons, onkeydown: leaveField });
  const approve = h("button.primary", { onclick: () => rule(approve, "", { status: "approved", ...termsChoice.terms() }) }, icon("check"), "Approve");
  const reject = h("button.danger", { onclick: () => rule(reject, "", { status: "rejected" }) }, icon("cross"), "Reject");
  const withdraw = h("button", { onclick: () => rule(withdraw, "/withdraw") });
  const undo = h("button", { onclick: () => rule(undo, "/undo") }, icon("back"), "Undo rejection");
  const buttons = [reject, approve, withdraw, undo];
  // Focus rests here, where Enter does nothing, and Tab leads to the buttons.
  const controls = h("div.buttons", { role: "group", "aria-label": `Ruling on request ${id}`, tabindex: -1 }, buttons);
  const answer = h("div.answer", termsChoice, noteField, controls);
  const obstacle = h("p", { role: "status" });
  const problem = h("div");
  const hints = keyHints();
  const element = h("footer.ruling.stack", { tabindex: -1, onkeydown: (event) => event.repeat && event.target.matches("button") && event.key !== "Tab" && event.preventDefault() });
  let call, status, latest, offered, ruledBy, arming, sending, overtaken;

  const focus = () => (call && !answer.hidden && !controls.hidden ? controls : element).focus({ preventScroll: true });

  function leaveField({ key }) {
    if (key === "Escape") focus();
  }

  function onNote() {
    overtaken = false;
    drafts.set(id, note.value);
    drawButtons();
  }

  function drawButtons() {
    const excess = new Blob([note.value]).size - maxNoteBytes;
    const unread = status === "pending" && call.querySelector(".more") !== null;
    for (const button of buttons) {
      button.disabled = excess > 0 || (unread && button === approve);
      // Unlike a disabled one, this takes focus, so a quick Tab does not go astray.
      button.ariaDisabled = arming || sending ? "true" : null;
    }
    note.ariaInvalid = excess > 0 ? "true" : null;
    explain(((controls.hidden || overtaken) && note.value && "Your note was not sent.")
      || (excess > 0 && `The note is too long, by ${number(excess)} of ${number(excess + maxNoteBytes)} bytes. Shorten it to ${number(maxNoteBytes)}.`)
      || refusal(latest?.cannot_rule)
      || (status === "pending" && latest?.cannot_approve && "You cannot approve a call of your own grant.")
      || (!approve.hidden && (unread ? "Part of this call is not shown yet. Show all of it to approve." : warning(termsChoice.terms(), latest))));
  }
  const explain = unlessSame((text) => fill(obstacle, text));

  function arm() {
    clearTimeout(arming);
    arming = setTimeout(() => {
      arming = undefined;
      drawButtons();
    }, armingDelay);
  }

  async function rule(button, path, fields = {}) {
    if (button.ariaDisabled) return;
    const goOn = status === "pending" && "status" in fields;
    sending = true;
    focus();
    fill(problem);
    drawButtons();
    try {
      const ruled = await api(`approvals/${id}${path}`, { method: "POST", body: { ...fields, note: note.value } });
      note.value = termsChoice.control.value = "";
      drafts.delete(id);
      onRuled(ruled, { ruling: fields.status, goOn });
    } catch (error) {
      fill(problem, failure(error.status ? error : { message: `${error.message} Your ruling may not have been recorded.` }));
    }
    sending = false;
    drawButtons();
  }

  // The note's field is never drawn again, so another admin's ruling leaves what is typed.
  const update = unlessSame((approval, state) => {
    const verb = verbs[approval?.status];
    const isRejected = approval?.status === "rejected";
    if (approval) ruledBy = verb && `${verb} by ${(!isRejected && voters(approval)) || approval.approver}. `;
    // One for a time that let no call through has no record to say that it was one.
    const ending = endings[state === "expired" && latest?.scope ? "ended" : state];
    fill(standing,
      verb && h("p", ruledBy, `${isRejected ? "The same call is refused" : effect(approval)} until ${moment(approval.expires)}.`),
      approval && !isRejected && progress(approval),
      approval?.note && (isRejected || !approval.needs) && h("blockquote", approval.note),
      !approval && h("p", ruledBy, ending && `${ending.about} `, link("decisions", { id }, "See its decisions")));
    latest = approval ?? { scope: latest?.scope };
    offer(approval?.status);
    drawButtons();
  });

  // offer shows the buttons that this person can use on a request with some status.
  function offer(next) {
    const may = !latest.cannot_rule;
    const shown = [
      may && (next === "pending" || next === "approved"),
      !latest.cannot_approve && next === "pending" && !latest.voted,
      may && (next === "approved" || (next === "pending" && Boolean(latest.voted))),
      !latest.cannot_approve && next === "rejected",
    ];
    if (offered === `${next} ${shown}`) return;
    overtaken = offered !== undefined && next === "rejected";
    [status, offered] = [next, `${next} ${shown}`];
    const hadFocus = [controls, termsChoice].some((part) => part.contains(document.activeElement)) || document.activeElement === element;
    buttons.forEach((button, i) => (button.hidden = !shown[i]));
    termsChoice.hidden = hints.hidden = approve.hidden;
    controls.hidden = !shown.includes(true);
    answer.hidden = controls.hidden && !note.value;
    fill(withdraw, icon("back"), status === "pending" ? "Withdraw my approval" : "Withdraw approval");
    if (hadFocus) focus();
    arm();
  }

  // toApprove turns the pages of a long call first, so that none is skipped.
  function toApprove() {
    const screen = innerHeight * 0.8;
    if (call.getBoundingClientRect().bottom > innerHeight) scrollBy(0, screen);
    else (call.querySelector(".more") ?? approve).focus();
  }
  const keys = {
    a: () => !approve.hidden && toApprove(), r: () => reject.focus(), n: () => note.focus(),
    t: () => termsChoice.control.focus(), w: () => withdraw.focus(), u: () => undo.focus(),
  };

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
