import { describe, expect, test, vi } from "vitest";
import { rpc, SSE } from "../support/scripted-server.ts";
import { clientOf, connected, stdioScript } from "./scripted.ts";

const TOOL = { name: "a", inputSchema: { type: "object" } };

test("an answer whose id changed type is taken at once, with a warning", async () => {
  const server = stdioScript(`message.method === "ping" ? send({ id: String(message.id), result: {} }) : greet()`);
  const { client, warnings } = await connected(server);
  await client.ping();
  expect(warnings).toEqual([
    expect.stringMatching(/changed the id's type of ping: it was sent (\d) and answered "\1"/),
  ]);
});

test("the server's own request keeps its id, 0 too", async () => {
  const { client, server } = await clientOf({
    GET: ({ response }) => response.writeHead(200, SSE).write(`data: ${rpc({ id: 0, method: "ping" })}\n\n`),
  });
  await vi.waitFor(() => expect(server.seen.at(-1).message).toEqual({ jsonrpc: "2.0", id: 0, result: {} }), 10_000);
  await client.close();
});

test("a big integer keeps its digits both ways, and unknown content stays", async () => {
  const content = [
    { type: "text", text: "hi" },
    { type: "resource_link", uri: "shop:1", name: "n" },
    { type: "chart" },
  ];
  const { client, server } = await clientOf({
    "tools/call": ({ message, json }) =>
      json(
        rpc({ id: message.id, result: { content, structuredContent: { order: 1 } } }).replace(
          ":1}",
          ":9007199254740995}",
        ),
      ),
  });
  const result = await client.callTool("a", { order: 9007199254740995n });
  expect(result).toEqual({ content, structuredContent: { order: 9007199254740995n } });
  expect(server.seen.at(-1).body).toContain('"order":9007199254740995');
});

test.each([
  [undefined, ""],
  [{ total: "9" }, "/total"],
])("structured content %j is returned, with the path that breaks outputSchema", async (structuredContent, pointer) => {
  const outputSchema = { type: "object", properties: { total: { type: "number" } }, required: ["total"] };
  const { client } = await clientOf({
    "tools/list": ({ result }) => result({ tools: [{ ...TOOL, outputSchema }] }),
    "tools/call": ({ result }) => result({ content: [], structuredContent }),
  });
  const onOutputProblems = vi.fn();
  expect(await client.callTool("a", {}, { onOutputProblems })).toEqual({ content: [], structuredContent });
  expect(onOutputProblems).toHaveBeenCalledWith([expect.objectContaining({ pointer })]);
});

describe("pages", () => {
  const listing = (pageAt, options) =>
    clientOf({ "tools/list": ({ message, result }) => result(pageAt(message.params?.cursor)) }, options);

  test("null fields are kept, and a null cursor is the end", async () => {
    const tools = [{ ...TOOL, description: null }];
    const { client, server } = await listing(() => ({ tools, nextCursor: null }));
    expect(await client.listTools()).toEqual(tools);
    expect(server.count("tools/list")).toBe(1);
  });

  test("an empty cursor is followed", async () => {
    const { client } = await listing((cursor) =>
      cursor === "" ? { tools: [{ ...TOOL, name: "b" }] } : { tools: [TOOL], nextCursor: "" },
    );
    expect(await client.listTools()).toMatchObject([{ name: "a" }, { name: "b" }]);
  });

  test("a repeated cursor stops the list, with each item once", async () => {
    const { client, warnings } = await listing(() => ({ tools: [TOOL], nextCursor: "p2" }));
    expect(await client.listTools()).toEqual([TOOL]);
    expect(warnings).toEqual([expect.stringContaining('"p2" a second time')]);
  });

  test("endless pages stop at the limit", async () => {
    const endless = (cursor = "") => ({ tools: [], nextCursor: `${cursor}x` });
    const { client, server } = await listing(endless, { limits: { maxPages: 5 } });
    await expect(client.listTools()).rejects.toThrow(/limit of 5 \(maxPages\)/);
    expect(server.count("tools/list")).toBe(5);
  });
});

describe("limits", () => {
  const limits = { maxMessageBytes: 100_000 };
  const endless =
    (headers) =>
    ({ response }) => {
      response.writeHead(200, headers).write("data: ");
      const pour = () => response.write("x".repeat(10_000), (error) => error || setImmediate(pour));
      pour();
    };

  test.each([[SSE], [{ "Content-Type": "application/json" }]])(
    "an endless %j is refused, and dropped",
    async (type) => {
      const { client, server } = await clientOf({ pour: endless(type) }, { limits });
      await expect(client.request("pour")).rejects.toThrow(/maxMessageBytes/);
      await vi.waitFor(() => expect(server.seen.at(-1).response.destroyed).toBe(true), 10_000);
      expect(await client.request("ping")).toEqual({});
    },
  );

  test("an endless line ends a stdio connection", async () => {
    const pour = `setInterval(() => process.stdout.write("x".repeat(10000)), 1)`;
    const { client } = await connected(stdioScript(`message.method === "ping" ? ${pour} : greet()`), { limits });
    await expect(client.ping()).rejects.toThrow(/maxMessageBytes/);
  });

  test("deep nesting is refused on HTTP and on stdio", async () => {
    const overHttp = await clientOf({ ping: ({ json }) => json("[".repeat(100_000)) });
    await expect(overHttp.client.ping()).rejects.toThrow(/maxJsonDepth/);
    const overStdio = await connected(
      stdioScript(`message.method === "ping" ? console.log("[".repeat(1e5)) : greet()`),
    );
    await expect(overStdio.client.ping()).rejects.toThrow(/maxJsonDepth/);
  });
});
