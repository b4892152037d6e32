// Every view, on each kind of screen. It saves pictures in $SCREENSHOTS, and the README's as $README_PICTURE.
import assert from "node:assert/strict";
import { assertFitsWidth } from "./browser.mjs";
import { withRegent } from "./regent.mjs";

const files = {
  "regent.yaml": "version: 1\ngrants: {deploy-agent: {}, support-agent: {}, ci-bot: {}}\nservers: {terminal: {}, billing: {}}\nbindings:\n  - policies: [team.json, trial.json]\n    shadow: [trial.json]\n",
  "team.json": {
    version: "1",
    default: "allow",
    rego: ["hours.rego"],
    tools: {
      run: { shell: { path: "args.command", require_approval: ["git push", "terraform apply"] } },
      type: { shell: { path: "args.input", form: "terminal", terminal_id: "args.terminal", deny: ["shred"] } },
      refund: { action: "require_approval" },
      read_inbox: { remember: [{ as: "untrusted" }], limits: [{ counter: "reads", window: "hour", sliding: true, max: 5, scope: "server" }] },
      send_email: { log_values: ["args.to"], limits: [{ counter: "emails", window: "day", sliding: true, max: 3, per: ["args.to"] }] },
    },
  },
  "trial.json": { version: "1", default: "allow", tools: { run: { shell: { path: "args.command", deny: ["git push"] } } } },
  "hours.rego": 'package regent.rules\n\ndeny contains "Nothing ships on a holiday." if input.args.holiday\n',
};
const run = (grant, command, more) => ({ tool: "run", grant, server: "terminal", arguments: { command, ...more } });
const billing = (tool, args) => ({ tool, grant: "support-agent", server: "billing", arguments: args });

const screens = {
  desktop: { width: 1280, height: 800, colorScheme: "light", text: 16 },
  dark: { width: 1280, height: 800, colorScheme: "dark", text: 16 },
  phone: { width: 360, height: 740, colorScheme: "dark", text: 16 },
  large: { width: 360, height: 740, colorScheme: "light", text: 28 },
};
const views = { Approvals: ".preview", Decisions: "summary .record-line", Quotas: ".entry", History: ".entry", Policies: ".source", Playground: "form" };

await withRegent(files, async (page, button, server) => {
  const held = server.decide(
    billing("refund", { order: "A-1042", amount: 120.5 }),
    run("deploy-agent", "git tag v2.4.1 && git push origin v2.4.1 && kubectl rollout restart deploy/checkout -n production", { cwd: "/srv/checkout" }),
    run("ci-bot", "terraform apply -auto-approve"),
    billing("refund", { order: "A-1057", amount: 18 }),
    run("ci-bot", "git push --force origin main"),
    billing("refund", { order: "A-1063", amount: 940 }),
    ...Array(4).fill([billing("read_inbox", {}), billing("send_email", { to: "ada@example.com" })]).flat(),
    billing("send_email", { to: "max@example.com" }),
    { tool: "type", grant: "deploy-agent", server: "terminal", arguments: { terminal: "t1", input: "cd /srv/checkout; psql app\n" } });
  server.as("bob", "approvals", "reject", held[4].approval_id);
  await page.setViewportSize({ width: 1400, height: 875 });
  await server.signIn(page, "ann");
  await button("Approve").click();
  await page.locator(".commands").waitFor();
  await button("Approve").click({ trial: true });
  await page.mouse.move(0, 0);
  if (process.env.README_PICTURE) await page.screenshot({ path: process.env.README_PICTURE });

  const devTools = await page.context().newCDPSession(page);
  for (const [screen, { width, height, colorScheme, text }] of Object.entries(screens)) {
    await page.setViewportSize({ width, height });
    await page.emulateMedia({ colorScheme });
    await devTools.send("Page.setFontSizes", { fontSizes: { standard: text } });
    async function look(name) {
      if (process.env.SCREENSHOTS) await page.screenshot({ path: `${process.env.SCREENSHOTS}/${screen}-${name.toLowerCase()}.png` });
      await assertFitsWidth(page);
    }
    for (const [view, content] of Object.entries(views)) {
      await page.getByRole("navigation").getByRole("link", { name: view }).click();
      await page.getByRole("heading", { name: view, level: 1 }).waitFor();
      await page.locator(content).first().waitFor();
      await look(view);
      if (view === "Approvals") {
        await page.locator(".requests a", { hasText: "git tag" }).click();
        await button("Approve").click({ trial: true });
        await look("request");
      }
    }
    for (const [label, value] of Object.entries({ Tool: "run", Grant: "ci-bot", Server: "terminal", Arguments: '{"command": "make && git push"}' })) await page.getByLabel(label).fill(value);
    await button("Explain").click();
    await page.locator(".verdict").waitFor();
    await look("explanation");

    // A tab's label is whole and inside its tab, or is left to screen readers.
    const cut = await page.locator("nav .label").evaluateAll((labels) => labels
      .filter((label) => label.clientWidth > 1 && label.scrollWidth > label.parentNode.clientWidth).map((label) => label.textContent));
    assert.deepEqual(cut, [], screen);
  }
}, { deviceScaleFactor: process.env.README_PICTURE ? 1.5 : 1 });
