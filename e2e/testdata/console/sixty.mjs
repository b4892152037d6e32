import assert from "node:assert/strict";
import { withRegent } from "./regent.mjs";

const policy = { version: "1", default: "allow", tools: { run: { shell: { path: "args.command", require_approval: ["git push"] } } } };
const pushes = Array.from({ length: 64 }, (_, i) => ({ tool: "run", arguments: { command: `git push origin branch-${i}` } }));
const armingDelay = 700;

await withRegent({ "policy.json": policy }, async (page, button, server) => {
  const ids = server.decide(...pushes).map((decision) => decision.approval_id);
  const rulings = [];
  page.on("request", (request) => request.method() === "POST" && request.url().includes("/approvals/") && rulings.push(request.url().split("/").at(-1)));
  await page.clock.install();
  await server.signIn(page, "ann");
  await page.locator(".preview", { hasText: "branch-63" }).waitFor();
  // From here the page's time passes only when the test says so.
  await page.clock.pauseAt(await page.evaluate(() => Date.now() + 30_000));

  const rows = page.locator(".requests a");
  const order = await rows.evaluateAll((all) => all.map((row) => row.hash.split("/").at(-1)));
  const pushOf = (i) => pushes[ids.indexOf(order[i])];
  const opened = (i) => page.locator(".commands li").getByText(pushOf(i).arguments.command, { exact: true }).waitFor();
  const read = async (i) => opened(i).then(() => page.clock.runFor(armingDelay));
  assert.match(await rows.nth(5).innerText(), new RegExp(`${pushOf(5).arguments.command}[^]*${order[5]}`));

  // Half go by the shortcuts, and half by Tab, which needs no manual.
  const ways = [["a", "Enter"], ["r", "Enter"], ["Tab", "Tab", "Enter"], ["Tab", "Enter"]];
  let keys = 0;
  for (let i = 0; i < 60; i++) {
    await read(i);
    const [row, list] = [await rows.nth(i).boundingBox(), await page.locator(".requests").boundingBox()];
    assert.ok(row.y >= list.y - 1 && row.y + row.height <= Math.min(list.y + list.height, 800), `row ${i} is out of sight`);
    for (const key of ways[i % ways.length]) await page.keyboard.press(key).then(() => keys++);
  }
  console.log(`60 calls took ${keys} keys`);
  assert.ok(keys <= 3 * 60);

  // The keys of a ruling do nothing to a request that has only just appeared.
  await opened(60);
  for (const key of ways[0]) await page.keyboard.press(key);
  // A key that is held down rules once.
  await read(60);
  assert.equal(rulings.length, 60);
  await page.keyboard.down("Enter");
  await read(61);
  await page.keyboard.down("Enter");
  await page.keyboard.press("a");
  await page.keyboard.down("Enter");
  await page.keyboard.up("Enter");

  // So does a double click, however late its second half comes, and it opens nothing.
  const { x, y } = await button("Approve").boundingBox();
  await page.mouse.move(x + 5, y + 5);
  const click = (clickCount) => page.mouse.down({ clickCount }).then(() => page.mouse.up({ clickCount }));
  await click(1);
  await read(62);
  await click(2);
  await page.keyboard.press("j");
  await opened(63);
  await page.keyboard.press("k");
  await opened(62);
  assert.deepEqual(rulings, order.slice(0, 62));

  const verdicts = server.decide(...order.map((_, i) => pushOf(i))).map((decision) => decision.verdict);
  assert.deepEqual(verdicts, [...Array(30).fill(["allow", "deny"]).flat(), "allow", "allow", "approval_required", "approval_required"]);
});
