// The Decisions page: the trail, and counts that agree with their lists.
// With $SHOTS, it leaves screenshots in that folder.
import assert from "node:assert/strict";
import { readdirSync, rmSync } from "node:fs";
import { assertFitsWidth } from "./browser.mjs";
import { hurry, withRegent } from "./regent.mjs";

const open = { version: "1", default: "allow" };
const strict = { ...open, hide: ["export"] };
const files = {
  "regent.yaml": { version: 1, bindings: [{ policies: ["baseline.json", "team.json", "twin.json", "next.json", "later.json"], shadow: ["next.json", "later.json"] }] },
  "baseline.json": open,
  "twin.json": open,
  "team.json": { version: "1", default: "deny", tools: { read: {}, export: {}, refund: { action: "require_approval" } } },
  "next.json": strict,
  "later.json": { ...strict, hide: ["export", "drop"] },
};
const note = "Checked with <b>finance</b>.";
const trace = "4bf92f3577b34da6a3ce929d0e0e4736";

await withRegent(files, async (page, button, server) => {
  const rows = page.locator("summary .record-line");
  const counted = async (text, listed) => {
    await page.locator(".counted").filter({ hasText: new RegExp(`^${text} from`) }).waitFor();
    await page.waitForFunction((n) => document.querySelectorAll("summary .record-line").length === n, listed);
  };
  async function look(name) {
    for (const [size, width, colorScheme] of [["phone", 360, "dark"], ["wide", 1280, "light"]]) {
      await page.setViewportSize({ width, height: 800 });
      await page.emulateMedia({ colorScheme });
      await assertFitsWidth(page);
      if (process.env.SHOTS) await page.screenshot({ path: `${process.env.SHOTS}/${name}-${size}.png`, fullPage: true });
    }
  }

  const [held] = server.decide({ tool: "refund" }, { tool: "export" }, { tool: "export" }, { tool: "wipe" });
  server.as("ann", "approvals", "approve", held.approval_id, "--note", note);
  server.decide({ tool: "refund" });
  await fetch(new URL("/access/v1/evaluation", server.origin), {
    method: "POST",
    headers: { "Content-Type": "application/json", traceparent: `00-${trace}-00f067aa0ba902b7-01`, "X-Forwarded-For": "192.0.2.7" },
    body: JSON.stringify({ subject: { type: "identity", id: "default" }, action: { name: "tools/call" }, resource: { type: "tool", id: "read" }, context: { spend: true } }),
  });
  await fetch(`${server.origin}api/sign-in`, { method: "POST", body: '{"token":"wrong"}' });
  await page.clock.install();
  await server.signIn(page, "bob", "#/decisions");
  await counted("6 decisions", 6);

  // A decision has its origin, and the rule of each policy under that policy's own name.
  await rows.first().click();
  for (const text of ["192.0.2.7", trace, "team.json, line", "baseline.json, line", "twin.json, line"]) await page.getByText(text).waitFor();
  await page.getByText("Shadow policies would have refused 2 calls").click();
  await look("decision");

  // Nothing moves while someone reads.
  server.decide({ tool: "read" });
  await hurry(button("Show what is new"));
  await counted("6 decisions", 6);
  await button("List these calls").click();
  await counted("2 decisions", 2);
  await page.getByRole("link", { name: "Clear", exact: true }).click();
  await counted("7 decisions", 7);
  server.decide({ tool: "read" });
  await hurry(rows.nth(7));
  await counted("8 decisions", 8);

  // The bars are one stop of the keyboard, and each lists what it counts.
  await page.mouse.move(0, 0); // A bar that scrolls under the pointer would take the readout.
  await button("All").focus();
  await page.keyboard.press("Tab");
  const focused = () => page.evaluate(() => document.activeElement.ariaLabel);
  const bar = await focused();
  await page.keyboard.press("ArrowLeft");
  assert.notEqual(await focused(), bar);
  await page.keyboard.press("ArrowRight");
  await page.locator(".readout").getByText(bar).waitFor();
  await page.keyboard.press("Enter");
  await page.waitForURL(/since=/);
  const inBar = [...bar.matchAll(/(?:Allowed|Held|Denied) (\d+)/g)].reduce((sum, [, n]) => sum + Number(n), 0);
  await counted(`${inBar} decisions?`, inBar);
  await button("7 days").click();
  await counted("8 decisions", 8);

  // What did ann approve?
  await page.getByLabel("Person").fill("ann");
  await page.keyboard.press("Enter");
  await counted("1 event", 1);
  await rows.first().click();
  await page.locator(".record").getByText(note).waitFor();
  await page.getByRole("link", { name: held.approval_id }).click();
  await counted("2 decisions and 1 event", 3);

  // The heading and the filter say what is listed, also in a search for an id.
  await page.goto(`${server.origin}#/decisions?id=${held.approval_id}`);
  for (const [choice, title, text, listed] of [[null, "Decisions and events", "2 decisions and 1 event", 3], ["Decisions", "Decisions", "2 decisions", 2], ["Events", "Events", "1 event", 1]]) {
    const show = page.locator("select[name=show]");
    if (choice) await show.selectOption({ label: choice });
    await page.getByRole("heading", { name: title, exact: true }).waitFor();
    await counted(text, listed);
    assert.equal(await show.locator(":checked").textContent(), choice ?? "Both");
  }
  await page.getByRole("link", { name: "Clear", exact: true }).click();
  await counted("8 decisions", 8);
  await page.getByLabel("Kind of event").selectOption("refused");
  await rows.getByText("Bad credential").waitFor();
  await page.getByLabel("Verdict").selectOption("deny");
  await counted("1 decision", 1);
  await page.goto(`${server.origin}#/decisions?show=all`);
  await counted("8 decisions and 2 events", 10);
  await rows.filter({ hasText: "Approved" }).click();
  await page.getByText("team.json, line").waitFor();
  await look("events");

  for (const name of readdirSync("state/log")) if (name.startsWith("decisions-")) rmSync(`state/log/${name}`);
  await button(/^(Refresh|Show what is new)$/).click(); // A poll may have noticed already.
  await counted("0 decisions and 2 events", 2);
});
