// A view of what the state holds for each grant, which follows it and lets a row be removed.
import { api, poll, search, turns } from "./api.js";
import { fill, h, unlessSame } from "./dom.js";
import { number } from "./format.js";
import { failure, field, heading, link, loading, notice, onSubmit } from "./parts.js";

const interval = 3000;
const atOnce = 100;

// following returns a function that keeps a parent's children in step with a list, after
// those that it has. An item keeps its element, and so its focus, and what is unfolded stays so.
// make(key) returns that element and update(item).
function following(parent, make) {
  const fixed = [...parent.children];
  const more = h("button.more", { onclick: unfold });
  let made = new Map();
  let shown = atOnce;
  let last;
  function unfold() {
    shown += atOnce;
    draw(last);
  }
  function draw(entries) {
    last = entries;
    made = new Map(entries.slice(0, shown).map(([key, item]) => {
      const part = made.get(key) ?? make(key);
      part.update(item);
      return [key, part];
    }));
    more.textContent = `Show more (${number(entries.length - shown)} left)`;
    const wanted = new Set([...fixed, ...made.values().map((part) => part.element), ...(entries.length > shown ? [more] : [])]);
    [...parent.children].forEach((child) => wanted.has(child) || child.remove());
    let next = parent.firstChild;
    for (const element of wanted) {
      if (element === next) next = next.nextSibling;
      else parent.insertBefore(element, next);
    }
  }
  return draw;
}

// byGrant takes a view's words, and:
//   path     the API's list, under which a DELETE of an item's id removes it
//   list     the list's name in the answer
//   filters  fields besides the grant's, which are also the address's query
//   row      draws an item; it is drawn again only if that comes out differently
//   action   the labels of a row's button and of its dialog, and effect(item)
//   nothing  draws an empty list, given the query
//   pointed  may pick an item to go first, given all and the query: {picked, name, missing}
export function byGrant({ session, signal }, { title, about, path, list, filters = [], row, action, nothing, pointed }) {
  const nextQuery = turns(signal);
  const problem = h("div");
  const remarks = h("div.stack");
  const groups = h("div.stack", { tabindex: -1 });
  const dialog = h("dialog.card", { "aria-label": action.question });
  const form = h("form.answer", { role: "search", ...onSubmit((fields) => (location.hash = location.hash.split("?")[0] + search(fields))) },
    field("Grant", "grant"), filters, h("button", "Filter"));
  let route;

  function newRow() {
    let item, drawn;
    const content = h("div.cells");
    const element = h("div.entry", content, !session.read_only && h("button", { onclick: () => confirm(item) }, action.label));
    function update(latest) {
      item = latest;
      const cells = h("div", row(item));
      if (cells.isEqualNode(drawn)) return;
      drawn = cells.cloneNode(true);
      fill(content, [...cells.children]);
    }
    return { element, update };
  }

  function newGroup(key) {
    const [grant, name] = JSON.parse(key);
    const links = grant && h("p.links", Object.entries({ decisions: "Decisions", quotas: "Quotas", history: "History" })
      .map(([view, label]) => label !== title && link(view, { grant }, label)));
    const element = h(`section.card.group${name ? ".pointed" : ""}`, h("header.title", h("h2", name || grant || "Shared by several grants"), links));
    const draw = following(element, newRow);
    return { element, update: (items) => draw(items.map((item) => [item.id, item])) };
  }
  const drawGroups = following(groups, newGroup);

  const remark = unlessSame((cut, missing, isEmpty, query) => fill(remarks,
    cut && notice(`Only ${number(cut)} are listed, and there may be more.`, !query.grant && " Name a grant to see its own."),
    missing && notice(missing),
    isEmpty && h("div.card", nothing(query))));

  function draw({ [list]: items, cut }) {
    const { picked, name, missing } = pointed?.(items, route.query) ?? {};
    remark(cut && items.length, missing, items.length === 0, route.query);
    drawGroups([...Map.groupBy(picked ? [picked, ...items.filter((item) => item !== picked)] : items, (item) => JSON.stringify([item.grant, item === picked && name]))]);
  }

  function show(to) {
    route = to;
    for (const input of form.querySelectorAll("[name]")) input.value = route.query[input.name] ?? "";
    const signal = nextQuery();
    poll(signal, async () => {
      draw(await api(path, { query: route.query, signal }));
      fill(problem);
      return interval;
    }, (error) => fill(problem, error.status && failure(error))); // The frame tells of a server that does not answer.
  }

  function confirm(item) {
    const refusal = h("div");
    function done() {
      dialog.close();
      // The button is about to go, and the next Tab should go on from its place.
      const entry = document.activeElement.closest(".entry");
      ((entry?.nextElementSibling ?? entry?.previousElementSibling)?.querySelector("button") ?? groups).focus({ preventScroll: true });
      show(route);
    }
    async function remove({ currentTarget: button, detail: clicks }) {
      if (clicks > 1) return; // The first opened the dialog.
      button.disabled = true;
      await api(`${path}/${item.id}`, { method: "DELETE" }).then(done, (error) => fill(refusal, failure(error)));
      button.disabled = false;
    }
    fill(dialog, h("div.stack",
      h("h2", action.question),
      h("p", action.effect(item)),
      refusal,
      h("div.buttons", h("button", { onclick: () => dialog.close() }, "Cancel"), h("button.danger", { onclick: remove }, action.confirm))));
    dialog.showModal();
  }

  fill(remarks, loading());
  return { element: h("div", heading(title, about, form), h("div.stack", problem, remarks, groups), dialog), show };
}
