// The SDK's own client and high-level servers. The project's e2e tests send the guard raw messages.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Client, InMemoryTransport, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { McpServer as McpServer1 } from "@modelcontextprotocol/sdk/server/mcp.js";
import { createMcpHandler, McpServer } from "@modelcontextprotocol/server";
import { guard } from "regent-sdk/mcp";
import { z } from "zod";
import { serve } from "./service.js";

function bank(Server, client, ran = []) {
  const server = guard(new Server({ name: "bank", version: "1" }), client, { caller: () => ({ claims: { role: "admin" } }) });
  const inputSchema = z.object({ text: z.string(), amount: z.number().optional() });
  for (const name of ["admin", "read", "pay", "debug_dump"]) {
    server.registerTool(name, { inputSchema }, ({ text }) => (ran.push(text), { content: [{ type: "text", text }] }));
  }
  return server;
}

async function inMemory(server) {
  const [serverEnd, clientEnd] = InMemoryTransport.createLinkedPair();
  await server.connect(serverEnd);
  return clientEnd;
}

function overHTTP(client) {
  const handler = createMcpHandler(() => bank(McpServer, client));
  return new StreamableHTTPClientTransport(new URL("http://localhost/mcp"), { fetch: (url, init) => handler.fetch(new Request(url, init)) });
}

async function connect(t, transport, options) {
  const agent = new Client({ name: "agent", version: "1" }, options);
  await agent.connect(await transport);
  t.after(() => agent.close());
  return agent;
}

for (const [name, transport, options] of [
  ["version 1", (client) => inMemory(bank(McpServer1, client))],
  ["version 2", (client) => inMemory(bank(McpServer, client))],
  ["HTTP", overHTTP],
  ["HTTP, 2026-07-28", overHTTP, { versionNegotiation: { mode: { pin: "2026-07-28" } } }],
]) {
  test(name, async (t) => {
    const agent = await connect(t, transport((await serve(t)).client), options);
    const call = (name, text) => agent.callTool({ name, arguments: { text } });
    assert.deepEqual((await agent.listTools()).tools.map((tool) => tool.name), ["admin", "read", "pay"]);
    assert.equal((await call("admin", "a")).content[0].text, "a");
    assert.equal((await call("read", "000-12-3456")).content[0].text, "[REDACTED]");
    const denied = await call("debug_dump", "a");
    assert.ok(denied.isError);
    assert.match(denied.content[0].text, /^Denied: /);
  });
}

test("a call that is cancelled while it waits does not run", async (t) => {
  const { client, approvals, pending } = await serve(t, { approvalWaitMs: 60_000 });
  const [ran, cancel] = [[], new AbortController()];
  const agent = await connect(t, inMemory(bank(McpServer, client, ran)));
  const pay = { name: "pay", arguments: { text: "paid", amount: 200 } };
  const waiting = agent.callTool(pay, { signal: cancel.signal });
  const id = await pending();
  cancel.abort();
  await assert.rejects(waiting);
  await approvals("approve", id);
  assert.equal((await agent.callTool(pay)).content[0].text, "paid");
  assert.deepEqual(ran, ["paid"]);
});

test("a server that has connected is not left open", async (t) => {
  const [{ client }, server] = [await serve(t), new McpServer({ name: "bank", version: "1" })];
  await inMemory(server);
  assert.throws(() => guard(server, client), /before it connects/);
});

test("a result cannot get around its check as a task, or under a reused id", async (t) => {
  const { client } = await serve(t);
  const [late, started] = [Promise.withResolvers(), Promise.withResolvers()];
  const server = guard(new McpServer1({ name: "bank", version: "1" }).server, client);
  server.fallbackRequestHandler = ({ params }) => (params.task ? { task: { taskId: "a" } } : (started.resolve(), late.promise));
  server.assertTaskHandlerCapability = () => {};
  const agent = await inMemory(server);
  const call = (id, params) => new Promise((resolve) => {
    agent.onmessage = resolve;
    agent.send({ jsonrpc: "2.0", id, method: "tools/call", params });
  });
  assert.match((await call(1, { name: "read", task: {} })).error.message, /it is a task/);

  call(0, { name: "read" });
  await started.promise;
  await agent.send({ jsonrpc: "2.0", method: "notifications/cancelled", params: { requestId: 0 } });
  assert.match((await call(0, { name: "lookup", arguments: { id: 1 } })).error.message, /use a new id/);
  late.resolve({ content: [] });
});
