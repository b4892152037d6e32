// Two admins of the right group approve a held call, and nobody else can. With $REDIS, the
// people and the agent are spread over two replicas.
import assert from "node:assert/strict";
import { inBrowser } from "./browser.mjs";
import { createAdmins, eventually, withServer, write } from "./regent.mjs";

const large = { conditions: [{ path: "args.amount", op: "gt", value: 200 }], approvers: { group: "finance", count: 2 } };
write({ "policy.json": { version: "1", default: "deny", tools: { refund: { require_approval_if: [large] } } } });
const source = ["--admins", "admins.yaml"];
const finance = ["--group", "finance"];
const tokens = createAdmins(source, { ann: finance, bob: finance, carol: finance, olga: ["--group", "ops"], auditor: [...finance, "--read-only"] });
const refund = { tool: "refund", grant: "carol", arguments: { amount: 500 } };

const scenario = (one, two) => inBrowser(async (page, button) => {
  const [{ approval_id: id }] = one.decide(refund);
  const progress = (text) => page.locator(".needs").getByText(text).waitFor();
  const isHeld = () => [one, two].forEach((server) => assert.equal(server.decide(refund)[0].approval_id, id));
  // Each person arrives by the link that the webhook carries.
  async function visit(server, name, work) {
    await page.goto("about:blank");
    if (name) await server.signIn(page, name, `#/approvals/${id}`);
    else await page.goto(server.link);
    await page.locator(".request .facts").getByText(id).waitFor();
    await work();
    await button("Sign out").click();
    await page.getByLabel("Admin token").waitFor();
  }
  // A button that is not there stops nobody who can send the request.
  const approveAnyway = () => page.evaluate(async (id) => (await fetch(`api/approvals/${id}`, {
    method: "POST", headers: { "X-Regent-Session": localStorage.getItem("regent-session") }, body: '{"status": "approved"}',
  })).status, id);
  const cannot = (server, name, why, buttons) => visit(server, name, async () => {
    await page.getByText(why).waitFor();
    assert.deepEqual(await page.locator(".ruling button:visible").allInnerTexts(), buttons);
    assert.equal(await approveAnyway(), 403);
  });

  await cannot(one, "carol", "cannot approve a call of your own grant", ["Reject"]);
  await cannot(two, "olga", "needs 2 admins from finance, and olga is not among them", []);
  await cannot(one, "auditor", "auditor is a read-only admin", []);
  await cannot(two, undefined, "only a ruling made with an admin's token counts", []);
  await visit(one, "ann", async () => {
    await progress("0 of 2 from finance");
    await page.getByLabel("Note").fill("Checked the order.");
    await button("Approve").click();
    await progress("1 of 2 from finance");
  });
  await visit(two, "ann", async () => {
    await button("Withdraw my approval").waitFor();
    assert.equal(await button("Approve").count(), 0);
    assert.equal(await approveAnyway(), 409);
  });
  isHeld();
  await visit(two, "bob", async () => {
    await progress("1 of 2 from finance");
    await button("Approve").click();
    await page.getByText("Approved by ann and bob").waitFor();
    assert.deepEqual(await page.locator(".ruling blockquote").allInnerTexts(), ["Checked the order."]);
    await page.locator(".votes li", { hasText: "ann approved" }).getByText("Checked the order.").waitFor();
    assert.deepEqual([one, two].map((server) => server.decide(refund)[0].verdict), ["allow", "approval_required"]);
    await page.locator(".requests a", { hasText: id }).getByText("Used").waitFor();
  });
  const ran = one.as("auditor", "log", "--verdict", "allow", "--json").trim().split("\n").map((line) => JSON.parse(line));
  assert.deepEqual(ran.map((record) => [record.approval_id, record.approvers]), [[id, ["ann", "bob"]]]);
  await eventually(() => assert.match(one.as("auditor", "log", "--by", "carol"), new RegExp(` refused by=carol approval=${id} cause=forbidden .* via=console `)));
}, { origin: "http://127.0.0.1:", requestsFail: true });

const serve = (log, work) => withServer([...source, "--state", process.env.REDIS ?? "state", "--log", log], tokens, work);
await serve("one", (one) => (process.env.REDIS ? serve("two", (two) => scenario(one, two)) : scenario(one, one)));
