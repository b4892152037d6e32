import assert from "node:assert/strict";
import { assertFitsWidth } from "./browser.mjs";
import { hurry, withRegent, write } from "./regent.mjs";

const policy = (reason) => ({
  version: "1",
  default: "allow",
  tools: {
    pay: { action: "require_approval" },
    run: { shell: { path: "args.command", require_approval: ["git push"] } },
    ship: { require_approval_if: [{ conditions: [{ path: "args.to", op: "neq", value: reason }] }] },
  },
});
const pay = (amount) => ({ tool: "pay", arguments: { amount } });

await withRegent({ "policy.json": policy("home") }, async (page, button, server) => {
  const hold = (call) => server.decide(call)[0].approval_id;
  const row = (id) => page.locator(".requests a", { hasText: id });
  const open = async (id) => {
    await hurry(row(id));
    await row(id).click();
    await page.locator(".request .facts").getByText(id).waitFor();
  };
  const note = page.getByLabel("Note");
  const [first, second, third] = [1, 2, 3].map((amount) => hold(pay(amount)));
  const push = hold({ tool: "run", arguments: { command: "git push" } });
  await page.clock.install();
  await server.signIn(page, "ann");

  // A reason's backticks become code.
  await open(push);
  assert.doesNotMatch(await page.locator(".request").innerText(), /`/);
  assert.equal(await page.locator(".request code.inline").first().innerText(), "git push");

  // A pasted note is kept whole, and one that is too long says so.
  await note.focus();
  await page.keyboard.insertText("é".repeat(1001));
  await page.getByText("too long, by 2 of 2,002 bytes").waitFor();
  assert.ok((await note.inputValue()).length === 1001 && await button("Reject").isDisabled());
  const long = `Two lines.\n${"x".repeat(1989)}`;
  await note.fill(long);
  await button("Reject").click();
  await row(push).getByText("Rejected").waitFor();
  assert.equal(JSON.parse(server.as("bob", "approvals", "show", push, "--json")).note, long);

  // A note outlasts a look at another request, and other admins' rulings.
  await open(first);
  await note.fill("Half a");
  await open(second);
  assert.equal(await note.inputValue(), "");
  await open(first);
  await note.press("End");
  server.as("bob", "approvals", "approve", first);
  await hurry(page.getByText("Approved by bob"));
  await page.keyboard.type(" thought");
  server.as("bob", "approvals", "reject", first);
  await hurry(page.getByText("Your note was not sent"));
  await page.keyboard.type(".");
  assert.equal(await note.inputValue(), "Half a thought.");

  // A list that left before a ruling does not take it back when it comes.
  await open(second);
  const held = [];
  await page.route("**/api/approvals", (route) => held.push({ route, response: route.fetch() }), { times: 2 });
  const nextList = async () => {
    while (held.length === 0) await page.clock.fastForward(100);
    // The clock is not moved on while the server answers, or the page would give up.
    const { route, response } = held.shift();
    return { route, response: await response };
  };
  const stale = await nextList();
  await button("Approve").click();
  await row(second).getByText("Approved").waitFor();
  await stale.route.fulfill({ response: stale.response });
  const fresh = await nextList();
  assert.match(await row(second).innerText(), /Approved/);
  await fresh.route.fulfill({ response: fresh.response });

  // Each ending has its own name.
  const shipment = hold({ tool: "ship", arguments: { to: "sea" } });
  await hurry(row(shipment));
  server.as("bob", "approvals", "approve", third);
  assert.equal(server.decide(pay(3))[0].verdict, "allow");
  write({ "policy.json": policy("port") });
  await hurry(row(third).getByText("Used"));
  await hurry(row(shipment).getByText("Outdated"));

  // Clearing keeps an approval that can still be used, and offers the rejections back.
  await button("Clear finished").click();
  assert.match((await page.locator(".requests a:visible").allInnerTexts()).join("|"), new RegExp(`^[^|]*Approved[^|]*${second}[^|]*$`));
  await button("Show 2 rejections").click();
  assert.equal(await page.locator(".requests a:visible").count(), 3);

  // On a phone, going back finds the same place in a long list.
  const many = server.decide(...Array.from({ length: 30 }, (_, i) => pay(100 + i))).map((decision) => decision.approval_id);
  await page.setViewportSize({ width: 360, height: 740 });
  await page.getByRole("navigation").getByRole("link", { name: "Approvals" }).click();
  await open(many[25]);
  await assertFitsWidth(page);
  await page.getByRole("link", { name: "All requests" }).click();
  await page.locator(".requests a:focus", { hasText: many[25] }).waitFor();
  const { y } = await row(many[25]).boundingBox();
  assert.ok(y > 0 && y < 620, `the row is at ${y}`);
}, { requestsFail: true });
