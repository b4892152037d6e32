import assert from "node:assert/strict";
import { assertFitsWidth, call, inBrowser, link } from "./browser.mjs";

const markup = '<img src=x onerror=alert(1)><script>alert(2)</script><a href="/x">&amp;</a>';
// Each is what an agent sends, and what is shown, with every mark in «».
const cases = [
  [markup, markup],
  ["\u001b[2J\u0007\u007f\u009b", "«\\u001b»[2J«\\u0007»«\\u007f»«\\u009b»"],
  ["a\u202etxt.exe\u2066", "a«\\u202e»txt.exe«\\u2066»"],
  ["r\u200b\u200bm\u00ad\ufeff", "r«\\u200b ×2»m«\\u00ad»«\\ufeff»"],
  ["\u{e0041}\ufe0f\u3164\u2800\u00a0\u2028", "«\\u{e0041}»«\\ufe0f»«\\u3164»«\\u2800»«\\u00a0»«\\u2028»"],
  ["ls\rrm\tx\n  y", "ls«\\r»rm«\\t»x«\\n»\n  y"],
  [`ls${" ".repeat(9000)}; rm`, "ls«space ×9000»; rm"],
  [`ls${"\n".repeat(500)}rm`, "ls«\\n ×500»\nrm"],
  [`ls${" \n".repeat(500)}rm`, "ls«a mix of space ×500, \\n ×500»\nrm"],
  [`a${"\u0301".repeat(40)};\u0338`, "a\u0301\u0301\u0301«\\u0301 ×37»;«\\u0338»"],
  ["\\u202e, café, 日本語", "\\u202e, café, 日本語"],
  ['", "forged": "}\\', '", "forged": "}\\'],
  ["\u200b\u200c".repeat(100) + "rm", "«\\u200b»«\\u200c»".repeat(100) + "rm"],
  ["x".repeat(5000), "x".repeat(5000)],
  ["א 1 ב", "א 1 ב"],
];

const shown = (locator) => locator.evaluateAll((elements) => elements.map((element) => {
  const copy = element.cloneNode(true);
  copy.querySelectorAll("mark").forEach((mark) => mark.replaceWith(`«${mark.textContent}»`));
  return copy.textContent;
}));

async function assertInert(page) {
  assert.equal(await page.locator('main :is(img, script, a[href="/x"])').count(), 0);
  assert.doesNotMatch(await page.locator("body").textContent(), /(?![ \n])[\p{C}\p{Z}]/u);
  await assertFitsWidth(page);
  const overflowing = (element) => element.scrollWidth > element.clientWidth;
  for (const part of await page.locator(".arguments dd, .commands li").all()) assert.ok(!(await part.evaluate(overflowing)), "a value runs out of its box");
}

await inBrowser(async (page, button) => {
  await call("pay", JSON.stringify({ [`${markup}\u202e`]: null, memo: cases.map(([sent]) => sent) }));
  await call("wipe", JSON.stringify({ command: `git push${" ".repeat(9000)}; echo '\u202e${markup}'` }));
  await call("pay", JSON.stringify({ long: "a\u200b".repeat(6000) + "the end" }));
  await call(`${markup}\u202e`, "{}");

  await page.goto(link);
  await button("Approve").waitFor();
  await page.locator(".preview").nth(2).getByText("long").waitFor();
  assert.deepEqual(await shown(page.locator(".string")), cases.map(([, expected]) => expected));
  assert.equal((await shown(page.locator(".arguments dt")))[0], `${markup}«\\u202e»`);
  await page.getByText("holds invisible characters").waitFor();
  const lefts = await page.locator(".string bdo").last().evaluate((element) => [0, 2, 4].map((offset) => {
    const range = new Range();
    range.setStart(element.lastChild, offset);
    range.setEnd(element.lastChild, offset + 1);
    return range.getBoundingClientRect().left;
  }));
  assert.ok(lefts[0] < lefts[1] && lefts[1] < lefts[2], "right-to-left letters were reordered");
  await page.getByText("The JSON as it was sent").click();
  await page.locator(".request pre").waitFor();
  await assertInert(page);

  await page.locator(".requests a").nth(1).click();
  await page.locator(".commands").waitFor();
  assert.deepEqual(await shown(page.locator(".commands li")), ["git push", `echo '«\\u202e»${markup}'`]);

  // What is too long to draw at once must be unfolded before it is approved.
  await page.locator(".requests a").nth(2).click();
  await page.getByText("Show all of it to approve").waitFor();
  await button("Reject").click({ trial: true });
  assert.ok(await button("Approve").isDisabled());
  await page.getByRole("button", { name: "Show more" }).click();
  assert.deepEqual(await shown(page.locator(".string")), ["a«\\u200b»".repeat(6000) + "the end"]);
  assert.ok(await button("Approve").isEnabled());

  await page.locator(".requests a").first().click();
  await page.setViewportSize({ width: 360, height: 740 });
  await page.locator(".string").nth(1).waitFor();
  await assertInert(page);

  await page.getByRole("link", { name: "Decisions" }).click();
  const records = page.locator("summary .record-line");
  await records.first().click();
  await records.last().click();
  await page.getByText("Logged arguments").waitFor();
  assert.equal((await shown(records.locator("strong")))[0], `${markup}«\\u202e»`);
  assert.deepEqual(await shown(page.locator(".string")), cases.map(([, expected]) => expected));
  await assertInert(page);
});
