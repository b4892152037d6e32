import assert from "node:assert/strict";
import { call, inBrowser, link } from "./browser.mjs";

const payment = '{"amount":12345678901234567890123}';

await inBrowser(async (page, button) => {
  const rows = page.locator(".requests a");
  await page.goto(link);
  await page.getByText("Nothing is waiting").waitFor();
  assert.doesNotMatch(page.url(), /sign-in/);

  const held = await call("pay", payment);
  assert.equal(held.runs, 0);
  await rows.click();
  assert.equal(await page.locator(".arguments dd").innerText(), "12345678901234567890123");
  const id = page.url().split("/").at(-1);
  assert.ok(held.text.includes(id), held.text);

  // Another request arrives while the first is being read, and moves nothing.
  const places = async () => [await button("Approve").boundingBox(), await rows.first().boundingBox(), page.url()];
  await page.getByLabel("Note").fill("Checked.");
  const before = await places();
  await call("pay", '{"amount":7}');
  await rows.nth(1).waitFor();
  assert.deepEqual(await places(), before);
  assert.equal(await page.getByLabel("Note").inputValue(), "Checked.");

  await button("Approve").click();
  await page.getByText("Approved by").waitFor();
  assert.equal((await call("pay", '{"amount":7}')).runs, 0);
  assert.deepEqual(await call("pay", payment), { text: "done", runs: 1 });
  const again = await call("pay", payment);
  assert.ok(again.runs === 1 && !again.text.includes(id), again.text);

  // The next request has opened, and is rejected by keyboard alone.
  await page.locator(".arguments dd", { hasText: /^7$/ }).waitFor();
  await page.keyboard.press("n");
  await page.keyboard.type("Ask finance.");
  await page.keyboard.press("Tab");
  await button("Reject").click({ trial: true });
  await page.keyboard.press("Enter");
  await page.getByText("Rejected by").waitFor();
  assert.match((await call("pay", '{"amount":7}')).text, /Ask finance\./);

  // The used request keeps its row, and has nothing to press.
  await rows.first().getByText("Used").click();
  await page.getByText("has since been used").waitFor();
  assert.equal(await button("Approve").count(), 0);
});
