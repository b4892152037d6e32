import assert from "node:assert/strict";
import { hurry, withRegent, write } from "./regent.mjs";

const limit = (counter, max, more) => ({ limits: [{ counter, window: "day", sliding: true, max, ...more }] });
const policy = (sends) => ({
  version: "1",
  default: "allow",
  tools: {
    send: limit("sends", sends, { scope: "global" }),
    mail: { ...limit("mails", 5, { per: ["args.to"] }), log_values: ["args.to"] },
    text: limit("texts", 1, { per: ["args.phone"] }),
    ping: limit("pings", 9, { per: ["args.n"] }),
  },
});

await withRegent({ "policy.json": policy(2) }, async (page, button, server) => {
  const entry = (text) => page.locator(".entry", { hasText: text });
  const filter = async (fields) => {
    for (const [label, value] of Object.entries(fields)) await page.getByLabel(label).fill(value);
    await button("Filter").click();
  };
  const text = (phone) => ({ tool: "text", grant: "ci", arguments: { phone } });
  const decisions = server.decide({ tool: "send", grant: "bot" }, { tool: "send", grant: "bot" }, { tool: "send", grant: "ci" },
    ...["a@example.com", "b@example.com", "b@example.com"].map((to) => ({ tool: "mail", grant: "ci", arguments: { to } })),
    text(111), text(222), text(222));
  await page.clock.install();

  // A grant's filter keeps the shared count that blocks it, whose maximum follows an edit.
  await server.signIn(page, "ann", "#/quotas?grant=ci");
  await entry("sends").getByText("2 of 2, used up").waitFor();
  write({ "policy.json": policy(7) });
  await hurry(entry("sends").getByText("2 of 7"), 3000);

  // Split counts show a value that is logged. One that is not can be asked for.
  assert.match(await entry("args.to a@example.com").innerText(), /1 of 5/);
  assert.match(await entry("args.to b@example.com").innerText(), /2 of 5/);
  assert.equal(await entry(/args\.phone #/).count(), 2);
  await filter({ "Split by value": "222" });
  await entry("args.phone 222").waitFor();
  assert.equal(await page.locator(".entry").count(), 1);

  // A refused call leads to its own count, of the two that look alike.
  await page.goto(`${server.origin}#/decisions?id=${decisions.at(-1).decision_id}`);
  await page.locator("summary .record-line").click();
  await page.getByRole("link", { name: "See its count" }).click();
  await page.locator(".pointed").getByRole("button", { name: "Reset" }).click();
  await button("Reset count").click();
  await page.getByText("The count that refused the call is at 0").waitFor();
  assert.deepEqual(server.decide(text(111), text(222)).map((decision) => decision.verdict), ["rate_limited", "allow"]);

  // Updates go on after "Show more", and leave the focus where it is.
  const pings = Array.from({ length: 120 }, (_, n) => ({ tool: "ping", grant: "many", arguments: { n } }));
  server.decide(...pings);
  await filter({ Grant: "many" });
  await button("Show more (20 left)").click();
  const last = entry("pings").nth(119);
  await last.getByRole("button").focus();
  server.decide(...pings);
  await hurry(last.getByText("2 of 9"), 3000);
  assert.equal(await last.locator(":focus").count(), 1);
});
