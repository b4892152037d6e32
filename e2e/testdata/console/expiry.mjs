import { withRegent } from "./regent.mjs";

// A request that runs out of time says so, to a page that saw it and to one that follows an old link.
await withRegent({ "policy.json": { version: "1", default: "require_approval" } }, async (page, button, server) => {
  await server.signIn(page, "ann");
  await page.getByText("Nothing is waiting").waitFor();
  const [{ approval_id: id }] = server.decide({ tool: "pay" });
  await page.goto(`${server.origin}#/approvals/${id}`);
  await page.getByText("It expired, and the call did not run").waitFor();
  await page.reload();
  await page.getByText("This request has expired").waitFor();
}, { requestsFail: true, flags: ["--approval-ttl", "2s"] });
