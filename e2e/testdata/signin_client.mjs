// Given only a server's URL, signs in through the official TypeScript client,
// calls "touch" and prints the result.
import { Client, StreamableHTTPClientTransport, UnauthorizedError } from "@modelcontextprotocol/client";

const url = new URL(process.argv[2]);
const redirectUrl = "http://127.0.0.1/callback";
const saved = {};
const authProvider = {
  redirectUrl,
  clientMetadata: { client_name: "agent", redirect_uris: [redirectUrl], token_endpoint_auth_method: "none" },
  // In place of a person with a browser.
  async redirectToAuthorization(page) {
    const reply = await fetch(page, { redirect: "manual" });
    saved.callback = new URL(reply.headers.get("location")).searchParams;
  },
};
for (const item of ["ClientInformation", "Tokens", "CodeVerifier", "DiscoveryState"]) {
  authProvider[`save${item}`] = (value) => void (saved[item] = value);
  authProvider[item[0].toLowerCase() + item.slice(1)] = () => saved[item];
}

async function connect() {
  const client = new Client({ name: "agent", version: "1" });
  const transport = new StreamableHTTPClientTransport(url, { authProvider });
  try {
    await client.connect(transport);
    return client;
  } catch (error) {
    if (!(error instanceof UnauthorizedError) || saved.Tokens) throw error;
    await transport.finishAuth(saved.callback);
    return connect();
  }
}

const client = await connect();
const result = await client.callTool({ name: "touch", arguments: { name: "signed-in" } });
console.log(result.content[0].text);
await client.close();
