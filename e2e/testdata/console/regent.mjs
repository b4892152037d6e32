// A "regent serve" of a scenario's own, in the current folder.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, renameSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout } from "node:timers/promises";
import { inBrowser } from "./browser.mjs";

export const regent = (args, input) => execFileSync(process.env.REGENT, args, { input, encoding: "utf8", stdio: "pipe" });

// write replaces files whole. What is not a string is written as JSON, which is YAML too.
export function write(files) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(`${path}.new`, typeof content === "string" ? content : JSON.stringify(content, null, 2));
    renameSync(`${path}.new`, path);
  }
}

// createAdmins takes each admin's flags by their name, and returns their tokens.
export function createAdmins(source, admins) {
  return Object.fromEntries(Object.entries(admins).map(([name, flags]) => [name, regent(["admin", "create", name, ...source, ...flags]).match(/^\S{26,}$/m)[0]]));
}

// withServer runs work while a "regent serve" with some flags does.
export async function withServer(flags, tokens, work) {
  const child = spawn(process.env.REGENT, ["serve", "--grpc", "127.0.0.1:0", "--http", "127.0.0.1:0", "--deadline", "1m", "--console-link", ...flags],
    { stdio: ["ignore", "ignore", "pipe"] });
  const exited = once(child, "exit");
  try {
    const [, grpc, link] = await new Promise((resolve, reject) => {
      let logged = "";
      createInterface({ input: child.stderr }).on("close", () => reject(new Error(logged))).on("line", (line) => {
        const found = (logged += `${line}\n`).match(/(?=[^]*serving grpc=(\S+))[^]*?(http:\S+#\/sign-in\/\w+)/);
        if (found) resolve(found);
      });
    });
    const origin = link.split("#")[0];
    const server = {
      origin, link, tokens, child,
      // decide takes lines of "regent check --calls", and returns their decisions.
      decide: (...calls) => regent(["check", "--pdp", grpc, "--deadline", "1m", "--calls", "-", "--json"], JSON.stringify(calls)).trim().split("\n").map((line) => JSON.parse(line)),
      // as runs a command for an admin.
      as(name, ...args) {
        write({ token: tokens[name] });
        return regent([...args, "--pdp", grpc, "--admin-token-file", "token"]);
      },
      async signIn(page, name, view = "") {
        await page.goto(origin + view);
        await page.getByLabel("Admin token").fill(tokens[name]);
        await page.keyboard.press("Enter");
        await page.locator(".account").getByText(name).waitFor();
      },
    };
    await work(server);
  } finally {
    child.kill("SIGKILL");
    await exited;
  }
}

// withRegent serves the files' regent.yaml, or else their policy.json, to the admins ann and bob.
// The scenario gets the server as its third argument.
export async function withRegent(files, scenario, { flags = [], ...options } = {}) {
  write(files);
  const source = "regent.yaml" in files ? ["-c", "regent.yaml"] : ["--admins", "admins.yaml"];
  await withServer([...source, "--state", "state", ...flags], createAdmins(source, { ann: [], bob: [] }),
    (server) => inBrowser((page, button) => scenario(page, button, server), { origin: server.origin, ...options }));
}

// hurry moves the page's clock on until something is shown, so that a test need not wait for a poll.
// It slows down as it goes, or on a busy machine the page's requests would run out of time.
export async function hurry(locator, milliseconds = 1000) {
  for (let timeout = 200; timeout < 10_000; timeout *= 1.4) {
    if (await locator.waitFor({ timeout }).then(() => true, () => false)) return;
    await locator.page().clock.fastForward(milliseconds);
  }
  await locator.waitFor();
}

// eventually repeats an attempt until it does not throw.
export async function eventually(attempt) {
  for (const deadline = Date.now() + 60_000; ; await setTimeout(200)) {
    try {
      return attempt();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}
