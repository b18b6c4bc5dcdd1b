import { afterEach, expect, test, vi } from "vitest";
import { createServer } from "../../mock-server/server.ts";
import { createHandler } from "../../mock-server/transports/http/handler.ts";
import { inMemorySpawn } from "../../mock-server/transports/spawn.ts";
import { connect, handlerFetch } from "./index.ts";

afterEach(() => vi.unstubAllGlobals());

const rows = Array.from({ length: 40_000 }, (_, id) => ({ id, name: "a row" }));
const url = "http://127.0.0.1/mcp";

test.each([
  ["Streamable HTTP", { url }],
  ["HTTP+SSE", { url: "http://127.0.0.1/sse", transport: "sse" }],
  ["stdio", { command: "server" }],
])("in a page, a message that is read in slices keeps its place over %s", async (_name, target) => {
  vi.stubGlobal("document", {});
  const server = createServer({ name: "large", version: "1" }).tool("large", {}, (_args, call) => {
    call.notify("test/large", { rows });
    call.notify("test/small");
    return { content: [], structuredContent: { rows } };
  });
  const options = { fetch: handlerFetch(createHandler(server)), spawn: inMemorySpawn(server), revision: "2025-11-25" };
  const client = await connect(target, options);
  const seen = [];
  client.on("notification", ({ method }) => seen.push(method));
  const { structuredContent } = await client.callTool("large", {});
  expect(seen).toEqual(["test/large", "test/small"]);
  expect(structuredContent.rows).toHaveLength(rows.length);
  await client.close();
});
