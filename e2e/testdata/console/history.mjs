import assert from "node:assert/strict";
import { createAdmins, hurry, withRegent } from "./regent.mjs";

const policy = {
  version: "1",
  default: "allow",
  tools: {
    read_inbox: { remember: [{ as: "untrusted" }] },
    post: { deny_if: [{ conditions: [{ path: "history.untrusted", op: "exists", value: true }] }] },
    type: { shell: { path: "args.input", form: "terminal", terminal_id: "args.id", deny: ["shred"] } },
  },
};

const { auditor } = createAdmins(["--admins", "admins.yaml"], { auditor: ["--read-only"] });

await withRegent({ "policy.json": policy }, async (page, button, server) => {
  const entry = (grant, text) => page.locator(".group", { has: page.getByRole("heading", { name: grant }) }).locator(".entry", { hasText: text });
  const verdicts = () => server.decide({ tool: "post", grant: "mail" }, { tool: "post", grant: "other" }).map((decision) => decision.verdict);
  await page.clock.install();
  await server.signIn(page, "ann", "#/history");
  await page.getByText("Nothing is remembered").waitFor();

  server.decide({ tool: "read_inbox", grant: "mail" }, { tool: "read_inbox", grant: "other" },
    { tool: "type", grant: "mail", arguments: { id: "t1", input: "cd /srv/app; key=hunter2\n" } });
  await hurry(entry("mail", "default/t1").getByText("in /srv/app"), 3000);
  assert.doesNotMatch(await page.locator("main").innerText(), /hunter2/);
  assert.deepEqual(verdicts(), ["deny", "deny"]);

  // Clearing takes one grant's name, and leaves the other's.
  for (const name of ["untrusted", "default/t1"]) {
    await entry("mail", name).getByRole("button", { name: "Clear" }).click();
    await button("Clear it").click();
    await entry("mail", name).waitFor({ state: "detached" });
  }
  assert.deepEqual(verdicts(), ["allow", "deny"]);
  assert.equal(server.as("bob", "history", "--json").trim().split("\n").length, 1);

  // A name leads to the call that it came from.
  await entry("other", "untrusted").getByRole("link", { name: "read_inbox" }).click();
  assert.match(await page.locator("summary .record-line").innerText(), /read_inbox\s+other/);

  // A read-only admin sees it, has no button, and is refused without one.
  server.tokens.auditor = auditor;
  await button("Sign out").click();
  await server.signIn(page, "auditor", "#/history");
  await entry("other", "untrusted").waitFor();
  assert.equal(await button("Clear").count(), 0);
  const session = await page.evaluate(() => localStorage.getItem("regent-session"));
  const { id } = JSON.parse(server.as("bob", "history", "--json"));
  assert.equal((await fetch(`${server.origin}api/history/${id}`, { method: "DELETE", headers: { "X-Regent-Session": session } })).status, 403);
  assert.deepEqual(verdicts(), ["allow", "deny"]);
}, { requestsFail: true });
