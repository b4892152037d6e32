// What the project's e2e tests drive: peer.js ROLE OPTIONS. e2e/packages_test.go describes it.

import { appendFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { Client } from "regent-sdk";
import { guard } from "regent-sdk/mcp";

const [role, options] = [process.argv[2], JSON.parse(process.argv[3])];
const tls = options.CAFile ? { caFile: options.CAFile, certFile: options.CertFile, keyFile: options.KeyFile } : undefined;
const client = options.Address && new Client(options.Address, { tls, timeoutMs: options.TimeoutMs, tokenFile: options.TokenFile });

if (role === "mcp") {
  const { inputRequired, ProtocolError, Server } = await import("@modelcontextprotocol/server");
  const { serveStdio } = await import("@modelcontextprotocol/server/stdio");
  const server = new Server({ name: "peer", version: "1" }, { capabilities: { tools: {}, prompts: {} }, instructions: options.Instructions });
  server.setRequestHandler("tools/list", () => ({
    tools: Object.entries(options.Tools).map(([name, description]) => ({ name, description, inputSchema: { type: "object" } })),
  }));
  server.setRequestHandler("tools/call", ({ params: { name, arguments: { say = "ran", fail, code } = {} } }, context) => {
    appendFileSync(options.Runs, name + "\n");
    if (name === "ask" && context.mcpReq.requestState() !== "asked") return inputRequired({ requestState: "asked" });
    if (fail) throw new ProtocolError(code, fail);
    return { content: [{ type: "text", text: say }] };
  });
  server.setRequestHandler("prompts/list", () => ({ prompts: [] }));
  serveStdio(() => (client ? guard(server, client) : server));
} else {
  for await (const line of createInterface(process.stdin)) {
    const call = JSON.parse(line);
    const decision = await client.decide(call.Tool, Buffer.from(call.Arguments, "base64"), { method: call.Method });
    console.log(JSON.stringify({ Verdict: decision.verdict, Text: decision.message }));
  }
}
