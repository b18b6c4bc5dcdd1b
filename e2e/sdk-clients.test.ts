// The official SDKs' clients against `mcpscope serve`, over each transport and in both eras.
import * as v2 from "@modelcontextprotocol/client";
import { StdioClientTransport as StdioV2 } from "@modelcontextprotocol/client/stdio";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { SSEClientTransport } from "@modelcontextprotocol/sdk/client/sse.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import * as types from "@modelcontextprotocol/sdk/types.js";
import { afterAll, beforeAll, expect, it, vi } from "vitest";
import { CLI, type RunningCli, startCli } from "./support/cli.ts";

const info = { name: "sdk", version: "1.0.0" };
const capabilities = { elicitation: { form: {} }, sampling: {}, roots: {} };
const command = { command: CLI[0], args: [...CLI.slice(1), "serve", "--stdio", "--quiet"] };
const ANSWERS = [
  ["elicitation/create", types.ElicitRequestSchema, { action: "accept", content: { name: "Ada", milk: true } }],
  [
    "sampling/createMessage",
    types.CreateMessageRequestSchema,
    { role: "assistant", model: "m", content: { type: "text", text: "4" } },
  ],
  ["roots/list", types.ListRootsRequestSchema, { roots: [{ uri: "file:///work" }] }],
];

let server: RunningCli;
beforeAll(async () => {
  server = await startCli(["serve", "--port", "0"]);
});
afterAll(() => server.stop());

const address = (transport) => new URL(transport === "sse" ? "/sse" : "/mcp", server.url);

async function connectV1(transport, onChange = () => {}) {
  const client = new Client(info, { capabilities });
  for (const [, schema, answer] of ANSWERS) client.setRequestHandler(schema, () => answer);
  client.setNotificationHandler(types.ToolListChangedNotificationSchema, onChange);
  const Transport = transport === "sse" ? SSEClientTransport : StreamableHTTPClientTransport;
  await client.connect(transport === "stdio" ? new StdioClientTransport(command) : new Transport(address(transport)));
  return { client, callTool: (params, options) => client.callTool(params, undefined, options) };
}

async function connectV2(transport, onChange, revision) {
  const isStateless = revision === "2026-07-28";
  const client = new v2.Client(info, { capabilities, versionNegotiation: { mode: isStateless ? "auto" : "legacy" } });
  for (const [method, , answer] of ANSWERS) client.setRequestHandler(method, () => answer);
  client.setNotificationHandler("notifications/tools/list_changed", onChange);
  const Transport = transport === "sse" ? v2.SSEClientTransport : v2.StreamableHTTPClientTransport;
  await client.connect(transport === "stdio" ? new StdioV2(command) : new Transport(address(transport)));
  expect(client.getNegotiatedProtocolVersion()).toBe(revision);
  if (isStateless) await client.listen({ toolsListChanged: true });
  return { client, callTool: (params, options) => client.callTool(params, options) };
}

it.for([
  ...["http", "sse", "stdio"].flatMap((transport) => [
    ["v1", transport, "2025-11-25"],
    ["v2", transport, "2025-11-25"],
  ]),
  ["v2", "http", "2026-07-28"],
  ["v2", "stdio", "2026-07-28"],
])("the %s client uses every feature over %s in %s", async ([sdk, transport, revision], { onTestFinished }) => {
  const changed = vi.fn();
  const { client, callTool } = await (sdk === "v1" ? connectV1 : connectV2)(transport, changed, revision);
  onTestFinished(() => client.close());
  const textOf = async (name, args = {}, options = {}) =>
    (await callTool({ name, arguments: args }, options)).content[0].text;

  expect((await client.listTools()).tools.map(({ name }) => name)).toContain("echo");
  expect(await textOf("echo", { message: "hé 😀" })).toBe("hé 😀");
  expect((await callTool({ name: "forecast", arguments: { city: "Tromsø" } })).structuredContent.city).toBe("Tromsø");
  expect((await callTool({ name: "show_content" })).content).toHaveLength(5);
  const onprogress = vi.fn();
  expect(await textOf("count", { to: 3, delayMs: 50 }, { onprogress })).toBe("Counted to 3.");
  expect(onprogress).toHaveBeenCalledWith(expect.objectContaining({ progress: 1, total: 3 }));
  expect(await textOf("ask_name")).toBe("Hello, Ada!");
  expect(await textOf("ask_model", { question: "2 + 2?" })).toBe("m says: 4");
  expect(await textOf("list_roots")).toBe("file:///work");
  await expect(textOf("fail", { as: "protocol" })).rejects.toMatchObject({ code: -32603 });

  expect((await client.listResources()).resources[0].uri).toBe("mcpscope://logo.png");
  expect((await client.readResource({ uri: "weather://Peru/Lima" })).contents[0].text).toContain("Lima, Peru");
  expect((await client.getPrompt({ name: "summarize_note", arguments: { name: "ideas" } })).messages).toHaveLength(2);
  const asked = {
    ref: { type: "ref/prompt", name: "plan_trip" },
    argument: { name: "city", value: "o" },
    context: { arguments: { country: "Japan" } },
  };
  expect((await client.complete(asked)).completion.values).toEqual(["Osaka"]);

  await textOf("toggle_dice");
  await vi.waitFor(() => expect(changed).toHaveBeenCalled(), 20_000);
});

it("the v1 client resumes a stream that the server lets go of, and runs a task with a question", async ({
  onTestFinished,
}) => {
  const { client, callTool } = await connectV1("http");
  onTestFinished(() => client.close());
  const logs = [];
  client.setNotificationHandler(types.LoggingMessageNotificationSchema, ({ params }) => void logs.push(params.data));
  await callTool({ name: "count", arguments: { to: 4, disconnect: true } });
  await vi.waitFor(() => expect(logs).toEqual(["Step 1", "Step 2", "Step 3", "Step 4"]));

  const steps = [];
  const params = { name: "brew", arguments: { seconds: 0, askMilk: true } };
  for await (const step of client.experimental.tasks.callToolStream(params, undefined, { task: {} })) steps.push(step);
  expect([steps[0].type, steps.at(-1).result?.content[0].text]).toEqual([
    "taskCreated",
    "Your tea is ready, with milk.",
  ]);
});

it("a stateless round trip alternates between two processes that share a key", async ({ onTestFinished }) => {
  const copies = await Promise.all(
    [1, 2].map(() => startCli(["serve", "--port", "0", "--quiet", "--state-key", "shared"])),
  );
  onTestFinished(() => Promise.all(copies.map((copy) => copy.stop())));

  async function twoRounds(urls) {
    const used = [];
    const balance = (_, init) => {
      used.push(urls[used.length % urls.length]);
      return fetch(used.at(-1), init);
    };
    const client = new v2.Client(info, { capabilities, versionNegotiation: { mode: { pin: "2026-07-28" } } });
    client.setRequestHandler("elicitation/create", () => ({
      action: "accept",
      content: { name: "Ada", color: "teal" },
    }));
    await client.connect(new v2.StreamableHTTPClientTransport(new URL(urls[0]), { fetch: balance }));
    onTestFinished(() => client.close());
    const { content } = await client.callTool({ name: "test_input_required_result_multi_round" });
    return { text: content[0].text, lastThree: new Set(used.slice(-3)).size };
  }

  expect(await twoRounds(copies.map(({ url }) => url))).toEqual({ text: "Ada likes teal.", lastThree: 2 });
  await expect(twoRounds([copies[0].url, server.url])).rejects.toThrow("requestState");
});
