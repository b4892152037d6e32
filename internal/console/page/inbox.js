// The inbox never moves what a person may be about to press: new requests join
// the end, finished ones keep their place, and only a person changes the open one.
import { turns } from "./api.js";
import { fill, h, unlessSame } from "./dom.js";
import { clock } from "./format.js";
import { badge, empty, heading, loading } from "./parts.js";
import { request } from "./request.js";

const wide = matchMedia("(min-width: 1000px)");

function newRow({ id, tool, grant, server, created }) {
  const status = h("span");
  const anchor = h("a", { href: `#/approvals/${id}` }, h("strong", tool), status, h("span.muted", grant, " on ", server), h("span.muted", clock(created)));
  return { anchor, element: h("li", anchor), mark: unlessSame((state) => fill(status, badge(state))) };
}

export function inbox({ signal, refresh }) {
  const rows = new Map();
  const list = h("ul.requests.card", { "aria-label": "Requests", onkeydown: moveFocus });
  const pane = h("div.pane.card", { tabindex: -1 });
  const body = h("div.inbox", loading());
  const clear = h("button", { disabled: true, onclick: clearFinished }, "Clear finished");
  const nextRequest = turns(signal);
  let live, openID, opened;

  function clearFinished() {
    for (const [id, row] of rows) {
      if (live.get(id)?.status !== "pending") row.element.hidden = true;
    }
    location.hash = "#/approvals";
    draw();
  }

  function moveFocus(event) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step) return;
    event.preventDefault();
    const anchors = [...list.querySelectorAll("li:not([hidden]) a")];
    anchors[anchors.indexOf(event.target) + step]?.focus();
  }

  const layOut = unlessSame((isEmpty) => fill(body, isEmpty
    ? h("div.card.whole", empty("inbox", "Nothing is waiting", "A call that a policy holds for approval will appear here at once."))
    : [list, pane]));

  const open = unlessSame((id) => {
    const signal = nextRequest();
    opened = id ? request(id, { signal, refresh }) : undefined;
    fill(pane, opened?.element ?? empty("inbox", "Choose a request", "You will see exactly what it would run."));
    body.classList.toggle("reading", Boolean(id));
    rows.forEach((row, its) => (row.anchor.ariaCurrent = its === id ? "true" : null));
    if (id) scrollTo(0, 0);
  });

  function draw() {
    const listed = [...rows].filter(([, row]) => !row.element.hidden);
    for (const [id, row] of listed) row.mark(live.get(id)?.status ?? "closed");
    clear.disabled = listed.every(([id]) => live.get(id)?.status === "pending");
    layOut(listed.length === 0 && !openID);
    open(openID);
    opened?.update(live.get(openID));
  }

  return {
    element: h("div", heading("Approvals", "Calls that wait for a person. An approval lets the same call run once.", clear), body),
    show({ id }) {
      openID = id;
      if (!live) return;
      draw();
      if (id) pane.focus({ preventScroll: true });
    },
    receive(approvals) {
      const pending = approvals.filter((approval) => approval.status === "pending");
      if (!live && !openID && pending.length > 0 && wide.matches) {
        openID = pending[0].id;
        history.replaceState(null, "", `#/approvals/${openID}`);
      }
      live = new Map(approvals.map((approval) => [approval.id, approval]));
      for (const approval of [...pending, ...approvals]) {
        if (rows.has(approval.id)) continue;
        rows.set(approval.id, newRow(approval));
        list.append(rows.get(approval.id).element);
      }
      draw();
    },
  };
}
