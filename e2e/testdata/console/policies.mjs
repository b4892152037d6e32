import assert from "node:assert/strict";
import { hurry, withRegent, write } from "./regent.mjs";

const team = (word) => ({
  version: "1",
  default: "deny",
  rego: ["extra.rego"],
  tools: { pay: { action: "require_approval" }, read: {}, run: { shell: { path: "args.command", deny: [word] } } },
  methods: { "resources/read": {} },
});
const files = {
  "regent.yaml": "version: 1\ngrants:\n  ci:\nbindings:\n  - policies: [trial.json, team.json]\n    shadow: [trial.json]\n",
  "trial.json": { version: "1", default: "allow", tools: { read: { action: "deny" } } },
  "team.json": team("shred"),
  "extra.rego": 'package regent.rules\n\ndeny contains "Not on a holiday." if input.args.holiday\n',
};

await withRegent(files, async (page, button, server) => {
  await page.clock.install();
  await server.signIn(page, "ann", "#/policies");
  const text = page.getByLabel("The policy");
  await button("team.json").click();
  await button("extra.rego").click();
  await page.getByText("Not on a holiday.").waitFor();

  // A reload is followed, and the chosen files stay chosen.
  write({ "team.json": team("mkfs") });
  await hurry(text.getByText("mkfs"), 2000);
  assert.ok(await page.getByText("Not on a holiday.").isVisible());

  // One that fails is reported with its place, beside what is still in force, until it is mended.
  write({ "team.json": { ...team("dd"), toosl: {} } });
  await hurry(page.getByRole("alert").getByText(/team\.json:\d+:\d+: .*toosl/), 2000);
  assert.match(await text.innerText(), /mkfs/);
  assert.ok(await page.locator("nav .broken").isVisible());
  write({ "team.json": team("wipefs") });
  await hurry(text.getByText("wipefs"), 2000);
  await page.getByRole("alert").first().waitFor({ state: "detached" });

  await page.getByRole("navigation").getByRole("link", { name: "Playground" }).click();
  await page.getByLabel("Grant").fill("ci");
  async function explain(fields) {
    for (const [label, value] of Object.entries(fields)) await page.getByLabel(label).fill(value);
    await button("Explain").click();
    await page.locator(".verdict").waitFor();
    return page.locator("[aria-live]").innerText();
  }
  assert.match(await explain({ Tool: "read" }), /^Allowed[^]*A shadow policy would refuse it:\s+Denied\s+by \/tools\/read\/action in trial\.json/);
  assert.doesNotMatch(await explain({ Tool: "run", Arguments: '{"command": "wipefs x"}' }), /`|shadow policy would/);
  assert.equal(await page.locator(".verdict code.inline").first().innerText(), "wipefs");

  const pay = { tool: "pay", grant: "ci", arguments: { amount: 5 } };
  const [{ approval_id: id }] = server.decide(pay);
  assert.match(await explain({ Tool: "pay", Arguments: '{"amount": 5}' }), new RegExp(`^Held[^]*waiting already, as request ${id}`));
  server.as("bob", "approvals", "approve", id);
  assert.match(await explain({}), new RegExp(`^Allowed[^]*only by a person's approval.*${id}, by bob`));
  assert.match(await explain({ Arguments: '{"amount": 6}' }), new RegExp(`^Held[^]*not used yet[^]*${id} {"amount":5}`));
  assert.equal(server.decide(pay)[0].verdict, "allow");

  assert.match(await explain({ "MCP method": "resources/read", Arguments: '{"uri": "docs://guide"}' }), /^Allowed/);
  assert.match(await explain({ "MCP method": "prompts/get", Arguments: '{"name": "review"}' }), /^Denied/);
});
