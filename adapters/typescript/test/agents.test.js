// The real frameworks, with a model that makes one scripted call after another.

import { serve } from "./service.js";
import assert from "node:assert/strict";
import { test } from "node:test";
import { Command, interrupt, MemorySaver } from "@langchain/langgraph";
import * as agents from "@openai/agents";
import { assistantMessage, functionCall, ScriptedModel } from "@openai/agents/testing";
import { createAgent, FakeToolCallingModel, tool, ToolMessage } from "langchain";
import { guard as guardLangChain } from "regent-sdk/langchain";
import { guard as guardOpenAI } from "regent-sdk/openai-agents";
import { z } from "zod";

agents.setTracingDisabled(true);

const schema = (name) => z.object(name === "pay" ? { amount: z.number() } : { text: z.string() });

async function runOpenAI(client, functions, calls, options = {}) {
  const steps = calls.map(([name, args], i) => [functionCall(name, args, { callId: `c${i}` })]);
  const model = new ScriptedModel([...steps, [assistantMessage("Done.")]]);
  const tools = Object.entries(functions).map(([name, execute]) => agents.tool({ name, description: "", parameters: schema(name), execute, ...options }));
  await agents.run(new agents.Agent({ name: "test", model, tools: guardOpenAI(tools, client) }), "Go.");
  const outputs = model.calls.at(-1).request.input.filter((item) => item.type === "function_call_result");
  return outputs.map(({ output }) => output.text ?? output);
}

function langChainAgent(client, functions, calls, options = {}) {
  const model = new FakeToolCallingModel({ toolCalls: [...calls.map(([name, args], i) => [{ name, args, id: `c${i}` }]), []] });
  const tools = Object.entries(functions).map(([name, execute]) => tool(execute, { name, schema: schema(name) }));
  return createAgent({ model, tools, middleware: [guardLangChain(client)], ...options });
}

const toolContents = (state) => state.messages.filter((message) => message.type === "tool").map((message) => message.content);

async function runLangChain(client, functions, calls) {
  const state = await langChainAgent(client, functions, calls).invoke({ messages: "Go." });
  assert.doesNotMatch(JSON.stringify(state.messages.filter((message) => message.type === "tool")), /000-12-3456/);
  return toolContents(state);
}

for (const run of [runOpenAI, runLangChain]) {
  test(`${run.name}: what the model reads`, async (t) => {
    const { client, stop } = await serve(t);
    const paid = [];
    const functions = { pay: ({ amount }) => (paid.push(amount), "Paid."), read: ({ text }) => text };
    const calls = [["pay", { amount: 5 }], ["pay", { amount: 900 }], ["read", { text: "000-12-3456" }], ["read", { text: "CONFIDENTIAL" }]];
    assert.deepEqual(await run(client, functions, calls), ["Paid.", "Denied: Pay at most 500.", "[REDACTED]", "That is confidential."]);
    await stop();
    assert.match((await run(client, functions, calls.slice(0, 1)))[0], /^Denied: The decision service is unreachable/);
    assert.deepEqual(paid, [5]);
  });
}

test("OpenAI: a failure is no success", async (t) => {
  const { client } = await serve(t);
  const check = ({ text }) => (text === "bad" ? Promise.reject(new Error(text)) : "Fine.");
  const calls = ["check", "ship"].flatMap((name) => ["good", "bad"].map((text) => [name, { text }]));
  assert.deepEqual((await runOpenAI(client, { check, ship: ({ text }) => text }, calls)).slice(2), ["good", "Denied: Check it first."]);
});

test("OpenAI: outputs that are not strings", async (t) => {
  const { client } = await serve(t);
  for (const output of [{ type: "text", text: "000-12-3456" }, { type: "file", owner: "000-12-3456" }, new URL("docs://000-12-3456")]) {
    const seen = JSON.stringify(await runOpenAI(client, { read: () => output }, [["read", { text: "" }]]));
    assert.match(seen, /REDACTED/);
    assert.doesNotMatch(seen, /3456/);
  }
  const calls = [["read", { text: "000-12-3456" }], ["read", { text: "CONFIDENTIAL" }]];
  const [redacted, withheld] = await runOpenAI(client, { read: (args) => args }, calls, { outputSchema: schema("read") });
  assert.equal(redacted, '{"text":"[REDACTED]"}');
  assert.match(withheld, /That is confidential\./);
  assert.throws(() => guardOpenAI([agents.webSearchTool()], client), /not a function tool/);
});

test("LangChain: a command after an interrupt", async (t) => {
  const { client } = await serve(t);
  const read = () => {
    const content = [{ type: "text", text: interrupt("Is it CONFIDENTIAL?") }];
    return new Command({ update: { messages: [new ToolMessage({ content, tool_call_id: "c0" })] } });
  };
  const agent = langChainAgent(client, { read }, [["read", { text: "" }]], { checkpointer: new MemorySaver() });
  const config = { configurable: { thread_id: "1" } };
  assert.ok((await agent.invoke({ messages: "Go." }, config)).__interrupt__);
  const state = await agent.invoke(new Command({ resume: "000-12-3456" }), config);
  assert.deepEqual(toolContents(state), [[{ type: "text", text: "[REDACTED]" }]]);
});
