// Calls tools through the official TypeScript client, as gateways_clients_test.go asks.
import { createInterface } from "node:readline";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";

const client = new Client({ name: "agent", version: "1" }, { versionNegotiation: { mode: "auto" } });
await client.connect(new StreamableHTTPClientTransport(new URL(process.argv[2])));
console.log(client.getNegotiatedProtocolVersion());

for await (const line of createInterface({ input: process.stdin })) {
  const [tool, name] = line.split(" ");
  try {
    const result = await client.callTool({ name: tool, arguments: { name } }, { onprogress: () => console.log("progress") });
    console.log(`${result.isError ? "isError" : "ok"}: ${result.content[0].text}`);
  } catch (error) {
    console.log(`error: ${error.message.replaceAll("\n", " ")}`);
  }
}
await client.close();
