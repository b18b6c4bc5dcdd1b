import { readFileSync } from "node:fs";
import { HttpResponse, http } from "msw";
import { setupServer } from "msw/node";
import { afterAll, afterEach, beforeAll, describe, expect, test, vi } from "vitest";
import { mockMcp } from "../../mock-server/hosts/msw.ts";
import { createServer } from "../../mock-server/index.ts";
import { DEPLOYS } from "./running.ts";
import { sdkClient } from "./sdk-clients.ts";

let release = () => {};
let cancelled = 0;
const built = createServer({ name: "built", version: "1" }).tool("wait", {}, async (_args, call) => {
  call.signal.addEventListener("abort", () => cancelled++);
  call.progress(1);
  await new Promise((resolve) => {
    release = resolve;
  });
  return "Released";
});

const text = readFileSync(DEPLOYS, "utf8")
  .replace("1200", "40")
  .replace(/^faults:.*/ms, "");
const deploys = mockMcp("https://deploys.invalid/v1/rpc", text);
const waiting = mockMcp("https://built.invalid/mcp", built);
const network = setupServer(
  ...deploys.handlers,
  ...waiting.handlers,
  http.get("https://built.invalid/other", () => HttpResponse.text("Theirs")),
);

beforeAll(() => network.listen({ onUnhandledRequest: "error" }));
afterEach(() => deploys.reset());
afterAll(async () => {
  await Promise.all([deploys.close(), waiting.close()]);
  network.close();
});

describe.each([
  ["v1", "rpc", "mcp"],
  ["v1", "sse", "sse"],
  ["v2", "rpc", "mcp"],
])("the SDK's %s client at /%s", (version, path, builtPath) => {
  test("uses a mock file, and the test sees its calls", async () => {
    const { call } = await sdkClient(version, `https://deploys.invalid/v1/${path}`);
    expect((await call("deploy", { service: "api" })).content[0].text).toBe("Deployed api: a test");
    const states = [await call("status"), await call("status"), await call("status")];
    expect(states.map(({ structuredContent }) => structuredContent.state)).toEqual(["starting", "starting", "healthy"]);
    expect(deploys.toolCalls("deploy")).toEqual([{ service: "api" }]);
    expect(deploys.calls[0].method).toBe(version === "v1" ? "initialize" : "server/discover");
  });

  test("gets progress while the call is still running, and can cancel it", async () => {
    const { call } = await sdkClient(version, `https://built.invalid/${builtPath}`);
    expect((await call("wait", {}, { onprogress: () => release() })).content[0].text).toBe("Released");
    const [stop, before] = [new AbortController(), cancelled];
    await expect(call("wait", {}, { signal: stop.signal, onprogress: () => stop.abort() })).rejects.toThrow();
    await vi.waitFor(() => expect(cancelled).toBe(before + 1), 10_000);
  });

  test("meets a fault that the test switches on", async () => {
    const { call } = await sdkClient(version, `https://deploys.invalid/v1/${path}`);
    deploys.setFaults(["http-502:tool=status,nth=1"]);
    await expect(call("status")).rejects.toThrow("502");
    expect((await call("status")).structuredContent).toEqual({ state: "starting" });
    expect(deploys.toolCalls("status")).toHaveLength(2);
  });
});

test("other addresses are left to other handlers", async () => {
  expect(await (await fetch("https://built.invalid/other")).text()).toBe("Theirs");
});

test("a mock may be an object, and a path is refused", async () => {
  const mock = mockMcp("https://plain.invalid/", { name: "plain", tools: [{ name: "hi", text: "Hello" }] });
  network.use(...mock.handlers);
  const { call } = await sdkClient("v2", "https://plain.invalid/");
  expect((await call("hi")).content[0].text).toBe("Hello");
  expect(() => mockMcp("https://plain.invalid/", "mocks/weather.yaml")).toThrow("not its path");
});
