// The inbox never moves what a person may be about to press: new requests join
// the end, finished ones keep their place, and only a person changes the open one.
import { api, turns } from "./api.js";
import { total } from "./approvers.js";
import { fill, h, unlessSame } from "./dom.js";
import { clock, plural } from "./format.js";
import { badge, empty, heading, loading } from "./parts.js";
import { request } from "./request.js";
import { verbs } from "./ruling.js";

const wide = matchMedia("(min-width: 1000px)");
const steps = { ArrowDown: 1, ArrowUp: -1, j: 1, k: -1 };

const isWaiting = (approval) => approval?.status === "pending";
const isMine = (approval) => isWaiting(approval) && !approval.cannot_approve && !approval.voted;
// An approval that is not used yet can still be withdrawn, so it stays in sight.
const isFinished = (approval) => !approval || approval.status === "rejected";

function newRow({ id, tool, grant, server, created }) {
  const status = h("span");
  const call = h("code.preview");
  const anchor = h("a", { href: `#/approvals/${id}`, tabindex: -1 },
    h("p", h("strong", tool), status),
    call,
    h("p.muted", h("span", grant, " on ", server), h("code", id), h("time", { datetime: created }, clock(created))));
  return {
    id, created, anchor, call,
    element: h("li", anchor),
    mark: unlessSame((state, label) => fill(status, badge(state, label))),
    preview: unlessSame((text) => fill(call, text)),
  };
}

export function inbox({ session, signal, onRuled }) {
  const rows = new Map();
  // What became of the requests that Regent no longer lists, by id.
  const endings = new Map();
  const list = h("ul.requests.card", { "aria-label": "Requests", onclick: reenter });
  const pane = h("div.pane.card", { tabindex: -1 });
  const body = h("div.inbox", loading());
  const clear = h("button", { disabled: true, onclick: clearFinished }, "Clear finished");
  const restore = h("button.quiet", { hidden: true, onclick: restoreRejected });
  const standing = h("button", { hidden: true, "aria-pressed": "false", onclick: toggleStanding });
  const title = heading("Approvals", "Calls that wait for a person. An approval lets the same call run once, or for a time.", h("div.buttons", restore, standing, clear));
  const lastRuling = Object.assign(title.querySelector("p"), { role: "status" });
  const nextRequest = turns(signal);
  let live, openID, opened, onlyStanding;

  const isListed = (row) => !row.cleared && (!onlyStanding || onlyStanding.has(row.id));
  const listed = () => [...rows.values()].filter(isListed);
  const standingIDs = () => [...live.values()].filter((approval) => approval.scope).map((approval) => approval.id);
  const clearedButLive = () => [...rows.values()].filter((row) => row.cleared && live.has(row.id));

  function clearFinished() {
    rows.forEach((row) => (row.cleared = isFinished(live.get(row.id))));
    const stays = openID && !isFinished(live.get(openID));
    go(stays ? openID : wide.matches && listed().find((row) => isWaiting(live.get(row.id)))?.id);
    if (!openID) listed()[0]?.anchor.focus({ preventScroll: true });
  }

  // One that is withdrawn keeps its row, as any other does.
  function toggleStanding() {
    onlyStanding = onlyStanding ? undefined : new Set(standingIDs());
    standing.ariaPressed = String(Boolean(onlyStanding));
    go(wide.matches && listed().find((row) => onlyStanding || isWaiting(live.get(row.id)))?.id);
  }

  function restoreRejected() {
    const restored = clearedButLive();
    restored.forEach((row) => (row.cleared = false));
    draw();
    restored[0].anchor.focus();
  }

  // go opens a request, or none, and adds nothing to the browser's history.
  function go(id) {
    history.replaceState(null, "", id ? `#/approvals/${id}` : "#/approvals");
    show({ id });
  }

  function show({ id }) {
    const left = rows.get(openID);
    openID = id || undefined;
    if (!live) return;
    draw();
    if (opened) opened.focus();
    else left?.anchor.focus();
  }

  // The open request's own row changes no address.
  function reenter({ target }) {
    if (target.closest("a")?.ariaCurrent) opened.focus();
  }

  function after(id) {
    const all = listed();
    const at = all.findIndex((row) => row.id === id);
    return [...all.slice(at + 1), ...all.slice(0, Math.max(at, 0))];
  }

  function ruled(approval, { ruling, goOn }) {
    onRuled(approval);
    const next = after(approval.id).find((row) => isMine(live.get(row.id)));
    if (signal.aborted || !goOn || !next || openID !== approval.id) return;
    fill(lastRuling, `${verbs[ruling]} by ${session.name}: `,
      h("a", { href: `#/approvals/${approval.id}` }, approval.tool, " ", h("code", rows.get(approval.id).call.textContent)));
    title.classList.add("ruled");
    go(next.id);
  }

  function onKey(event) {
    if (event.ctrlKey || event.metaKey || event.altKey || !live || event.target.matches("input, textarea, select")) return;
    const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
    const step = steps[key];
    const all = listed();
    if (step && list.contains(event.target)) {
      all[all.findIndex((row) => row.anchor === event.target) + step]?.anchor.focus();
    } else if (step && key.length === 1) { // Elsewhere the arrows scroll.
      const next = all[all.findIndex((row) => row.id === openID) + step];
      if (next) go(next.id);
    } else if (!opened?.press(key)) {
      return;
    }
    event.preventDefault();
  }
  addEventListener("keydown", onKey, { signal });

  // The second click of two was aimed at what the first has replaced.
  const dropSecondClick = (event) => {
    if (event.detail < 2) return;
    event.preventDefault();
    event.stopPropagation();
  };
  addEventListener("click", dropSecondClick, { capture: true, signal });

  // stateOf is a request's status, or its ending, or "closed" until that is known.
  function stateOf(id) {
    if (live.has(id)) {
      endings.delete(id);
      return live.get(id).scope ? "standing" : live.get(id).status;
    }
    if (!endings.has(id)) {
      endings.set(id, "closed");
      api(`approvals/${encodeURIComponent(id)}/ending`, { query: { since: rows.get(id)?.created }, signal }).then(({ ending }) => {
        if (ending === "open") return void endings.delete(id); // The next poll has it.
        endings.set(id, ending);
        draw();
      }, () => endings.delete(id));
    }
    return endings.get(id);
  }

  const layOut = unlessSame((isEmpty) => fill(body, isEmpty
    ? h("div.card.whole", empty("inbox", "Nothing is waiting", "A call that a policy holds for approval will appear here at once."))
    : [list, pane]));

  const open = unlessSame((id) => {
    const signal = nextRequest();
    opened = id && request(id, { signal, onRuled: ruled });
    fill(pane, opened?.element ?? empty("inbox", "Choose a request", "You will see exactly what it would run."));
    body.classList.toggle("reading", Boolean(id));
    if (!id) return;
    scrollTo(0, 0);
    reveal(rows.get(id));
  });

  // reveal scrolls the list alone, and only as far as it takes to show a row and the next.
  function reveal(row) {
    if (!row) return;
    const { offsetTop: top, offsetHeight: height } = row.element;
    list.scrollTop = Math.min(top, Math.max(list.scrollTop, top + 2 * height - list.clientHeight));
  }

  function draw() {
    const inForce = standingIDs();
    inForce.forEach((id) => onlyStanding?.add(id));
    offerStanding(inForce.length, Boolean(onlyStanding));
    for (const row of rows.values()) {
      const approval = live.get(row.id);
      row.cleared &&= isFinished(approval);
      row.element.hidden = !isListed(row);
      row.anchor.ariaCurrent = row.id === openID ? "true" : null;
      if (!row.cleared) row.mark(stateOf(row.id), isWaiting(approval) && approval.needs ? total(approval) : undefined);
    }
    const all = listed();
    // The list is one stop for the Tab key, however long it is.
    const stop = all.find((row) => row.id === openID) ?? all[0];
    all.forEach((row) => (row.anchor.tabIndex = row === stop ? 0 : -1));
    clear.disabled = !all.some((row) => isFinished(live.get(row.id)));
    offerRestore(clearedButLive().length);
    layOut(all.length === 0 && !openID);
    open(openID);
    opened?.update(live.get(openID), stateOf(openID));
  }

  const offerRestore = unlessSame((count) => (fill(restore, `Show ${plural(count, "rejection")}`).hidden = count === 0));

  const offerStanding = unlessSame((count, isOn) => (fill(standing, `Standing approvals (${count})`).hidden = count === 0 && !isOn));

  function receive(approvals) {
    const isFirst = !live;
    const waiting = approvals.filter(isWaiting);
    live = new Map(approvals.map((approval) => [approval.id, approval]));
    for (const approval of [...waiting, ...approvals]) {
      if (!rows.has(approval.id)) list.append(rows.set(approval.id, newRow(approval)).get(approval.id).element);
      if (approval.preview) rows.get(approval.id).preview(approval.preview);
    }
    if (isFirst) go(openID ?? (wide.matches && (waiting.find(isMine) ?? waiting[0])?.id));
    else draw();
  }

  return { element: h("div", title, body), show, receive };
}
