// What the console's browser tests share. The Go test gives the arguments, and
// makes the tool calls that are asked for on standard output.
import assert from "node:assert/strict";
import { createInterface } from "node:readline";
import { chromium } from "playwright-core";

const executablePath = process.argv[2];
export const [link, adminToken] = process.argv.slice(3);
export const base = link?.split("#")[0];

const input = createInterface({ input: process.stdin });
const answers = input[Symbol.asyncIterator]();

// call returns the text that the agent gets, and how many calls the server has run.
export async function call(tool, json) {
  console.log(JSON.stringify({ Tool: tool, Arguments: json }));
  return JSON.parse((await answers.next()).value);
}

// inBrowser fails if the page logs an error, opens a dialog or asks another origin for anything.
// A scenario with a server of its own gives its address, and may expect requests to fail.
export async function inBrowser(scenario, { origin = base, requestsFail = false, ...device } = {}) {
  const browser = await chromium.launch({
    executablePath,
    chromiumSandbox: process.getuid() !== 0,
    args: ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update", "--disable-sync"],
  });
  const faults = [];
  try {
    const context = await browser.newContext({ viewport: { width: 1280, height: 800 }, ...device });
    const isFault = (message) => ["error", "warning"].includes(message.type()) && !(requestsFail && message.text().startsWith("Failed to load resource"));
    context.setDefaultTimeout(60_000);
    context.on("console", (message) => isFault(message) && faults.push(message.text()));
    context.on("weberror", (error) => faults.push(error.error().stack));
    context.on("dialog", (dialog) => faults.push(`a dialog: ${dialog.message()}`) && dialog.dismiss());
    context.on("request", (request) => request.url().startsWith(origin) || faults.push(`a request for ${request.url()}`));
    const page = await context.newPage();
    await scenario(page, (name) => page.getByRole("button", { name, exact: true }));
  } finally {
    await browser.close();
    input.close();
    console.error(faults.join("\n"));
  }
  assert.deepEqual(faults, []);
}

export async function assertFitsWidth(page) {
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), `${page.url()} scrolls sideways`);
}
