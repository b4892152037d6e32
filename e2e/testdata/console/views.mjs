import assert from "node:assert/strict";
import { adminToken, assertFitsWidth, base, call, inBrowser } from "./browser.mjs";

await inBrowser(async (page, button) => {
  const open = (name) => page.getByRole("navigation").getByRole("link", { name }).click();
  const records = page.locator("summary .record-line");
  for (let i = 0; i < 55; i++) await call("notify", "{}");

  await page.goto(base);
  await page.getByLabel("Admin token").fill(adminToken);
  await page.keyboard.press("Enter");
  await page.getByText("ann", { exact: true }).waitFor();
  assert.deepEqual(await page.context().cookies(), []);
  assert.ok(!(await page.evaluate(() => JSON.stringify(localStorage))).includes(adminToken));

  await open("Decisions");
  await button("Show older decisions").click();
  await records.nth(54).waitFor();
  await page.getByRole("toolbar", { name: "55 decisions" }).waitFor();
  assert.deepEqual(await page.locator(".legend dd").allInnerTexts(), ["2", "0", "53", "0"]);
  await records.first().click();
  await page.getByText("policy.json, line 7").waitFor();
  await page.getByLabel("Verdict").selectOption("allow");
  await page.getByRole("toolbar", { name: "2 decisions" }).waitFor();
  await records.nth(1).waitFor();
  assert.equal(await records.count(), 2);

  await open("Quotas");
  await page.getByText("2 of 2, used up").waitFor();
  await button("Reset").click();
  await button("Reset count").click();
  await page.getByText("No quota is in use").waitFor();
  assert.equal((await call("notify", "{}")).runs, 3);

  await open("Policies");
  await page.getByText("package regent.policy").waitFor();

  await open("Playground");
  await page.getByLabel("Tool").fill("wipe");
  await page.getByLabel("Arguments").fill('{"command": "ls && git push"}');
  await button("Explain").click();
  assert.match(await page.locator(".verdict").innerText(), /Held\s+by \/tools\/wipe\/shell\/require_approval\/0/);
  await open("Approvals");
  await page.getByText("Nothing is waiting").waitFor();

  await page.setViewportSize({ width: 360, height: 740 });
  for (const [view, content] of Object.entries({ Decisions: ".column", Quotas: ".count", Policies: ".source", Playground: "form" })) {
    await open(view);
    await page.locator(content).first().waitFor();
    await assertFitsWidth(page);
  }
});
