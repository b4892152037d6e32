import assert from "node:assert/strict";
import { assertFitsWidth } from "./browser.mjs";
import { eventually, regent, withRegent } from "./regent.mjs";

const limits = [{ counter: "payments", window: "day", sliding: true, max: 100 }];
const policy = { version: "1", default: "require_approval", tools: { pay: { action: "require_approval", limits, remember: [{ as: "paid" }] },
  ship: { deny_if: [{ conditions: [{ path: "history.paid", op: "exists", value: false }] }] } } };
const pay = (amount) => ({ tool: "pay", arguments: { amount } });

await withRegent({ "policy.json": policy }, async (page, button, server) => {
  const verdicts = (...calls) => server.decide(...calls).map((decision) => decision.verdict);
  const row = (id) => page.locator(".requests a", { hasText: id });
  const open = (id) => row(id).click().then(() => page.locator(".request .facts").getByText(id).waitFor());
  const [first, other] = server.decide(pay(1), { tool: "other" }).map((decision) => decision.approval_id);
  await server.signIn(page, "ann");

  // A rule is approved for a time, with a word on what that lets through.
  await open(first);
  await page.getByLabel("An approval covers").selectOption({ label: "This rule, for this grant, for 1 hour" });
  await page.getByText("whatever their arguments").waitFor();
  await button("Approve").click();
  await row(first).getByText("Standing").waitFor();
  assert.deepEqual(verdicts(pay(1), pay(2), { ...pay(1), grant: "other" }), ["allow", "allow", "approval_required"]);

  // The choice does not carry over to the next request, whose rejection is undone.
  await page.locator(".request .facts").getByText(other).waitFor();
  assert.equal(await page.getByLabel("An approval covers").inputValue(), "");
  await button("Reject").click();
  await row(other).getByText("Rejected").waitFor();
  assert.deepEqual(verdicts({ tool: "other" }), ["deny"]);
  await open(other);
  await button("Undo rejection").click();
  await row(other).getByText("Waiting").waitFor();
  assert.equal(server.decide({ tool: "other" })[0].approval_id, other);

  // It is listed by itself, and withdrawn, on a phone too.
  await button("Standing approvals (1)").click();
  assert.equal(await page.locator(".requests a:visible").count(), 1);
  await page.getByText("default can run any call on default that only this request's rules hold").waitFor();
  await page.setViewportSize({ width: 360, height: 740 });
  await assertFitsWidth(page);
  await button("Withdraw approval").click();
  await page.getByText("The approval was withdrawn").waitFor();
  assert.deepEqual(verdicts(pay(2)), ["approval_required"]);
  await page.setViewportSize({ width: 1280, height: 800 });

  // An auditor finds what was approved, and has no button that changes anything.
  await button("Sign out").click();
  server.tokens.auditor = regent(["admin", "create", "auditor", "--read-only", "--admins", "admins.yaml"]).trim();
  await eventually(() => server.as("auditor", "usage"));
  await page.goto("about:blank");
  await server.signIn(page, "auditor", `#/approvals/${first}`);
  await page.getByText("By ann. This copy is kept until").waitFor();
  assert.match(await page.locator(".request").innerText(), /amount\s+1/);
  for (const [view, text] of [["Quotas", "payments"], ["History", "paid"]]) {
    await page.getByRole("navigation").getByRole("link", { name: view }).click();
    await page.getByText(text, { exact: true }).waitFor();
    assert.equal(await page.getByRole("button", { name: /^(Reset|Clear)/ }).count(), 0);
  }
}, { flags: ["--keep-approved", "1d"] });
