import assert from "node:assert/strict";
import { userInfo } from "node:os";
import { hurry, withRegent } from "./regent.mjs";

await withRegent({ "policy.json": { version: "1", default: "require_approval" } }, async (page, button, server) => {
  const session = () => page.evaluate(() => localStorage.getItem("regent-session"));
  const statusOf = async (session) => (await fetch(`${server.origin}api/session`, { headers: { "X-Regent-Session": session } })).status;
  const [{ approval_id: id }] = server.decide({ tool: "pay" });
  await page.context().clock.install();
  await server.signIn(page, "ann");
  await page.getByLabel("Note").fill("Fine.");
  const anns = await session();

  // A link in a second tab changes the name in the first, which says so, and ends the old session.
  const second = await page.context().newPage();
  const ended = second.waitForResponse((response) => response.request().method() === "DELETE");
  await second.goto(server.link);
  await ended;
  await page.bringToFront();
  const { username } = userInfo();
  await page.getByText(`now signed in as ${username}, and no longer as ann`).waitFor();
  assert.equal(await page.locator(".account span").innerText(), username);
  assert.equal(await statusOf(anns), 401);
  await button("Approve").click();
  await page.getByText(`Approved by ${username}`).waitFor();
  const { approver, note } = JSON.parse(server.as("bob", "approvals", "show", id, "--json"));
  assert.deepEqual([approver, note], [username, "Fine."]);

  // A server that takes connections and answers none is pointed out, until it is back.
  server.child.kill("SIGSTOP");
  await hurry(page.getByText("Regent is not answering"));
  server.child.kill("SIGCONT");
  await hurry(page.locator("main:not(.stale)"));
  assert.equal(await page.getByText("Regent is not answering").count(), 0);

  // Signing out offline warns, signs every tab out, and ends the session once it can.
  const last = await session();
  await page.context().setOffline(true);
  await page.setViewportSize({ width: 360, height: 740 });
  await hurry(page.getByText("Regent cannot be reached"));
  await button("Sign out").click();
  await page.getByText("stays valid on the server").waitFor();
  await second.getByLabel("Admin token").waitFor();
  assert.deepEqual([await session(), await statusOf(last)], [null, 200]);
  await page.context().setOffline(false);
  await hurry(page.getByText("You are signed out"));
  assert.equal(await statusOf(last), 401);
}, { requestsFail: true });
