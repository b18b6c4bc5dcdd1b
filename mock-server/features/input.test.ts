import { describe, expect, it, vi } from "vitest";
import { createServer } from "../server.ts";
import { WireClient } from "../test-clients.ts";

const info = { name: "test", version: "1.0.0" };
const ALL = { elicitation: { form: {}, url: {} }, sampling: { tools: {} }, roots: {} };
const form = {
  message: "Name?",
  requestedSchema: { type: "object", properties: { name: { type: "string" } }, required: ["name"] },
};
const ANSWERS = {
  "elicitation/create": { action: "accept", content: { name: "Ada" } },
  "sampling/createMessage": { role: "assistant", model: "m", content: { type: "text", text: "hi" } },
  "roots/list": { roots: [{ uri: "file:///a" }] },
};

function asking(options = {}) {
  return createServer(info, options)
    .tool("all", {}, async (_, call) => {
      const { content } = await call.elicit(form);
      const [sample, roots] = await Promise.all([call.sample({ messages: [], maxTokens: 1 }), call.listRoots()]);
      return `${content.name} ${sample.content.text} ${roots[0].uri}`;
    })
    .tool(
      "url",
      {},
      async (_, call) => (await call.elicit({ mode: "url", message: "Go", url: "https://a.test/" })).action,
    );
}

async function open(server, revision, capabilities = ALL) {
  const client = await WireClient.open(server, revision, capabilities);
  client.answer = (method) => ANSWERS[method];
  return client;
}

describe("asking the client", () => {
  it.each(["2025-06-18", "2025-11-25", "2026-07-28"])("works from one handler in %s", async (revision) => {
    const client = await open(asking(), revision);
    expect((await client.follow("tools/call", { name: "all" })).result.content[0].text).toBe("Ada hi file:///a");
    const requests = client.received.filter((message) => message.method && "id" in message);
    const rounds = client.received.filter((message) => message.result?.inputRequests);
    expect([requests.length, rounds.length]).toEqual(revision === "2026-07-28" ? [0, 2] : [3, 0]);
  });

  it("names what the client or its revision lacks", async () => {
    const call = async (revision, capabilities, name) =>
      (await open(asking(), revision, capabilities)).request("tools/call", { name });
    expect((await call("2025-11-25", {}, "all")).result.content[0].text).toContain('client capability "elicitation"');
    expect((await call("2025-03-26", ALL, "all")).result.content[0].text).toContain("came with revision 2025-06-18");
    expect((await call("2026-07-28", { elicitation: {} }, "url")).error).toMatchObject({
      code: -32021,
      data: { requiredCapabilities: { elicitation: { url: {} } } },
    });
  });

  it("gives a URL elicitation an id only in 2025-11-25", async () => {
    const older = await open(asking(), "2025-11-25");
    await older.request("tools/call", { name: "url" });
    expect(older.paramsOf("elicitation/create")[0].elicitationId).toEqual(expect.any(String));
    const { inputRequests } = await (await open(asking(), "2026-07-28")).result("tools/call", { name: "url" });
    expect(Object.values(inputRequests)[0].params).not.toHaveProperty("elicitationId");
  });

  it.each(["2025-11-25", "2026-07-28"])("refuses an answer that breaks the form in %s", async (revision) => {
    const client = await open(asking(), revision);
    client.answer = () => ({ action: "accept", content: { name: 7 } });
    expect((await client.follow("tools/call", { name: "all" })).error.message).toContain("/name");
  });

  it("withdraws its question when the call is cancelled", async () => {
    const client = await WireClient.open(asking(), "2025-11-25", ALL);
    const requestId = client.begin("tools/call", { name: "all" });
    const question = await client.waitFor(({ method }) => method === "elicitation/create");
    client.send({ method: "notifications/cancelled", params: { requestId } });
    expect((await client.waitFor(({ method }) => method === "notifications/cancelled")).params.requestId).toBe(
      question.id,
    );
  });

  it("can react when a client's roots change", async () => {
    const server = asking();
    const roots = new Promise((resolve) => server.on("rootsChanged", (client) => resolve(client.listRoots())));
    (await open(server, "2024-11-05")).send({ method: "notifications/roots/list_changed" });
    expect(await roots).toEqual([{ uri: "file:///a" }]);
  });
});

describe("requestState", () => {
  const inputResponses = { "sampling-2": ANSWERS["sampling/createMessage"], "roots-3": ANSWERS["roots/list"] };

  async function secondRound(server) {
    const params = {
      name: "all",
      arguments: { a: 1, b: 2 },
      inputResponses: { "elicitation-1": ANSWERS["elicitation/create"] },
    };
    const { requestState } = await (await open(server, "2026-07-28")).result("tools/call", params);
    return { name: "all", arguments: { b: 2, a: 1 }, inputResponses, requestState };
  }

  it("carries earlier answers, unreadable and unchangeable, to a server with the same key", async () => {
    const retry = await secondRound(asking({ stateKey: "shared" }));
    expect(atob(retry.requestState.split(".")[1])).not.toContain("Ada");
    const changed = { ...inputResponses, "elicitation-1": { action: "accept", content: { name: "Eve" } } };
    const client = await open(asking({ stateKey: "shared" }), "2026-07-28");
    expect((await client.result("tools/call", { ...retry, inputResponses: changed })).content[0].text).toMatch(/^Ada/);
  });

  it("is refused with any character changed, for other arguments, under another key, or late", async () => {
    const server = asking();
    const retry = await secondRound(server);
    const client = await open(server, "2026-07-28");
    const state = retry.requestState;
    for (let at = 0; at <= state.length; at++) {
      const requestState = state.slice(0, at) + (state[at] === "A" ? "B" : "A") + state.slice(at + 1);
      expect((await client.request("tools/call", { ...retry, requestState })).error.code).toBe(-32602);
    }
    expect((await client.request("tools/call", { ...retry, arguments: { a: 2 } })).error.code).toBe(-32602);
    expect((await (await open(asking(), "2026-07-28")).request("tools/call", retry)).error.code).toBe(-32602);
    expect(await client.request("tools/call", retry)).toHaveProperty("result.content");
    const clock = vi.spyOn(Date, "now").mockReturnValue(Date.now() + 3_600_000);
    expect((await client.request("tools/call", retry)).error.message).toContain("expired");
    clock.mockRestore();
  });
});
