import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, expect, test } from "vitest";
import { DIST, ROOT, startCli } from "../support/cli.ts";
import { startProcess } from "../support/process.ts";

const server = await startCli(["serve", "--port", "0", "--quiet"]);
afterAll(() => server.stop());

// A thousand starts of Node would take minutes, so this server is a shell script that greets and waits for the end.
const GREETING = { jsonrpc: "2.0", id: 1, result: { protocolVersion: "2025-11-25", capabilities: {} } };
const shell = { command: "sh", args: ["-c", `read request; echo '${JSON.stringify(GREETING)}'; cat >/dev/null`] };

test.each([
  ["Streamable HTTP with a session", { url: server.url }, "2025-11-25"],
  ["stateless HTTP", { url: server.url }, "2026-07-28"],
  ["HTTP+SSE", { url: server.url.replace(/mcp$/, "sse") }, "2024-11-05"],
  ["stdio", shell, "2025-11-25"],
])("a thousand connections over %s leave nothing behind", async (_name, target, revision) => {
  const library = pathToFileURL(join(DIST, "node", "client-node.js")).href;
  const script = join(ROOT, "e2e/client/cycles.mjs");
  const cycles = startProcess(process.execPath, ["--expose-gc", script, library, JSON.stringify(target), revision]);
  await cycles.exited;
  expect(cycles.stderr()).toBe("");
  const { early, late } = JSON.parse(cycles.stdout());
  expect(late.resources).toEqual([]);
  expect(late.descriptors).toBe(early.descriptors);
  expect(late.heapBytes - early.heapBytes).toBeLessThan(2_000_000);
});
