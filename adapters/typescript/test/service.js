// The tests ask the real program, which $REGENT names.

import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";
import { Client } from "regent-sdk";

Object.assign(process.env, {
  OPENAI_AGENTS_DISABLE_TRACING: "1", LANGSMITH_TRACING: "false", LANGSMITH_TRACING_V2: "false",
  LANGCHAIN_TRACING: "false", LANGCHAIN_TRACING_V2: "false",
});

const regent = process.env.REGENT ?? "regent";
export const testdata = join(import.meta.dirname, "../../testdata");

export async function serve(t, options = {}) {
  const state = mkdtempSync(join(tmpdir(), "regent-"));
  const flags = ["--grpc", "127.0.0.1:0", "--http", "127.0.0.1:0", "--deadline", "1m", "--state", state];
  const child = spawn(regent, ["serve", "-p", join(testdata, "policy.json"), ...flags]);
  const exited = once(child, "exit");
  const stop = () => (child.kill("SIGKILL"), exited);
  t.after(() => stop().then(() => rmSync(state, { recursive: true })));
  for await (const line of createInterface(child.stderr)) {
    const address = /msg=serving grpc=(\S+)/.exec(line)?.[1];
    if (!address) continue;
    const client = new Client(address, { timeoutMs: 60_000, ...options });
    t.after(() => client.close());
    const approvals = async (...args) => (await promisify(execFile)(regent, ["approvals", ...args, "--state", state])).stdout;
    const pending = async () => /^(\S+) pending/.exec(await approvals("list"))?.[1] ?? pending();
    return { address, client, stop, approvals, pending };
  }
  throw new Error("regent serve did not start");
}
