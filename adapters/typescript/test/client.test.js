import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { inspect, promisify } from "node:util";
import { credentials, loadPackageDefinition } from "@grpc/grpc-js";
import { loadSync } from "@grpc/proto-loader";
import { Client, Decision, Denied, guard, ServiceError } from "regent-sdk";
import { serve, testdata } from "./service.js";

const textResult = (text) => ({ content: [{ type: "text", text }] });

test("denials are worded as in Go", () => {
  for (const { verdict, reason, seconds = 0, approval = "", text } of JSON.parse(readFileSync(join(testdata, "denials.json")))) {
    assert.equal(new Decision({ verdict, reason, retryAfterMs: seconds * 1000, approvalId: approval }).message, text);
  }
});

test("values arrive whole, or are denied", async (t) => {
  const { client } = await serve(t);
  assert.ok((await client.decide("lookup", { id: 2n ** 53n, at: new Date(), absent: undefined })).allowed);
  assert.equal((await client.decide("lookup", { id: 2n ** 53n + 1n })).reason, "Sealed.");
  const cycle = [];
  cycle.push(cycle);
  for (const x of [NaN, new Map([[1, 2]]), new Set([1]), () => 1, cycle]) {
    assert.match((await client.decide("lookup", { id: 1, x })).reason, /^The call cannot be read: /);
  }
  assert.match((await client.decide("lookup", '{"id": 1, "x": "\ud800"}')).reason, /surrogate/);
});

test("a plain object sent as a Struct by proto-loader is denied", async (t) => {
  const { address } = await serve(t);
  const { DecisionService } = loadPackageDefinition(loadSync(join(testdata, "../../proto/regent/v1/decision.proto"), { enums: String })).regent.v1;
  const stub = new DecisionService(address, credentials.createInsecure());
  t.after(() => stub.close());
  const decide = promisify(stub.decide.bind(stub));
  const lost = await decide({ tool: "pay", arguments: { amount: 900 } });
  assert.equal(lost.verdict, "VERDICT_DENY");
  assert.match(lost.reason, /JSON.stringify\(arguments\) as argumentsJson/);
  assert.equal((await decide({ tool: "pay", argumentsJson: '{"amount":5}' })).verdict, "VERDICT_ALLOW");
});

test("callers and prompts", async (t) => {
  const { client } = await serve(t);
  assert.ok(!(await client.decide("admin")).allowed);
  assert.ok((await client.decide("admin", {}, { caller: { claims: { role: "admin" } } })).allowed);
  assert.deepEqual(await client.filterTools(["debug_dump", "pay"]), ["pay"]);
  assert.ok(!(await client.decide("send", { to: "ann@example.com" })).allowed);
  await client.reportPrompt("Write to ann@example.com");
  assert.ok((await client.decide("send", { to: "ann@example.com" })).allowed);
});

test("refunds", async (t) => {
  const { client, approvals } = await serve(t);
  assert.ok((await client.decide("notify", {}, { dryRun: true })).allowed);
  const spent = await client.decide("notify");
  assert.equal(spent.quotas[0].remaining, "0");
  assert.doesNotMatch(inspect(spent), /token/i);
  assert.match((await client.decide("notify")).message, / hours\.$/);
  assert.ok(await client.refund(spent, { ran: true }));
  assert.ok((await client.decide("notify")).allowed);

  const pay = () => client.decide("pay", { amount: 200 });
  await approvals("approve", (await pay()).approvalId);
  assert.ok(await client.refund(await pay(), { ran: false }));
  const used = await pay();
  assert.ok(used.allowed);
  await client.refund(used, { ran: true });
  assert.equal((await pay()).verdict, "approval_required");
});

for (const [ruling, verdict] of [["approve", "allow"], ["reject", "deny"]]) {
  test(`waiting for a person to ${ruling}`, async (t) => {
    const { client, approvals, pending } = await serve(t, { approvalWaitMs: 60_000 });
    const waiting = client.decide("pay", { amount: 200 });
    await approvals(ruling, await pending());
    assert.equal((await waiting).verdict, verdict);
  });
}

test("waiting ends", async (t) => {
  const { client } = await serve(t, { approvalWaitMs: 300 });
  assert.match((await client.decide("pay", { amount: 200 })).message, /It is held as request /);
});

test("a cancelled call spends nothing", async (t) => {
  const { client } = await serve(t);
  const cancel = new AbortController();
  const deciding = client.decide("notify", {}, { signal: cancel.signal });
  cancel.abort();
  assert.match((await deciding).reason, /cancelled/);
  assert.ok((await client.decide("notify")).allowed);
});

test("results", async (t) => {
  const { client, stop } = await serve(t);
  assert.ok(!(await client.decide("read")).allowed);
  const decision = await client.decide("read", {}, { checksResult: true });
  assert.deepEqual((await client.checkResult(decision, { result: textResult("000-12-3456") })).result, textResult("[REDACTED]"));
  await stop();
  assert.equal((await client.checkResult(decision, { result: textResult("Ann") })).action, "withhold");
  await assert.rejects(client.filterTools(["pay"]), ServiceError);
  client.close();
  assert.ok(!(await client.decide("lookup", { id: 1 })).allowed);
});

test("bad options", () => {
  assert.throws(() => new Client("regent.invalid:9191"), /needs TLS/);
  assert.throws(() => new Client("http://localhost:9191"), /HOST:PORT/);
  assert.throws(() => new Client(undefined, { token: "a", tokenFile: "b" }), /not both/);
  assert.throws(() => new Client(undefined, { token: "a\nb" }), /one line/);
  assert.throws(() => new Client(undefined, { timeoutMs: 0 }), /above zero/);
});

test("a function", async (t) => {
  const { client, stop } = await serve(t);
  const paid = [];
  const pay = guard("pay", ({ amount }) => paid.push(amount), client);
  await pay({ amount: 5 });
  await assert.rejects(pay({ amount: 900 }), { name: "Denied", message: "Denied: Pay at most 500." });
  await assert.rejects(pay('{"amount":5}'), Denied);
  assert.equal(await guard("admin", () => "ran", client, { caller: () => ({ claims: { role: "admin" } }) })(), "ran");

  const read = (value) => guard("read", () => value, client)();
  assert.equal(await read(undefined), undefined);
  assert.deepEqual(await read({ n: ["000-12-3456"], absent: undefined }), { n: ["[REDACTED]"] });
  await assert.rejects(read({ n: "000-12-3456", at: new Date() }), { name: "Withheld", message: /type/ });
  await assert.rejects(read("CONFIDENTIAL"), { name: "Withheld", message: "That is confidential." });
  await assert.rejects(read(new Map()), { name: "Withheld" });
  await assert.rejects(guard("read", () => Promise.reject(new RangeError("no")), client)(), RangeError);
  await assert.rejects(guard("read", () => Promise.reject(new Error("no 000-12-3456")), client)(), { message: "no [REDACTED]" });

  await stop();
  await assert.rejects(pay({ amount: 6 }), /unreachable/);
  assert.deepEqual(paid, [5]);
});
