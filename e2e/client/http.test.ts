import { describe, expect, test, vi } from "vitest";
import { closedPort } from "../support/http.ts";
import { GREETING, rpc, SSE } from "../support/scripted-server.ts";
import { clientOf, connected, scriptedServer } from "./scripted.ts";

const moved = (response, location, status = 307) => response.writeHead(status, { Location: location }).end();
const progress = ({ params }, step) =>
  `data: ${rpc({ method: "notifications/progress", params: { progressToken: params._meta.progressToken, progress: step } })}\n\n`;

describe("redirects", () => {
  test.each([301, 307, 308])("%i is followed with the same method and body, and shows in the log", async (status) => {
    const { client, server, log } = await clientOf({
      "*": ({ url, response }) => url === "/mcp" && moved(response, "/mcp/", status),
    });
    await client.ping();
    const [first, second] = server.seen.filter(({ key }) => key === "ping");
    expect([second.url, second.body]).toEqual(["/mcp/", first.body]);
    expect(log.entries()).toContainEqual(expect.objectContaining({ kind: "http-response", status }));
  });

  test("a loop is stopped", async () => {
    const loop = clientOf({ "*": ({ url, response }) => moved(response, url === "/mcp" ? "/mcp/" : "/mcp") });
    await expect(loop).rejects.toThrow(/redirects never end: .*\/mcp → .*\/mcp\/ → /);
  });

  test("no credential goes to another origin", async () => {
    const other = await scriptedServer();
    const first = await scriptedServer({ ping: ({ response }) => moved(response, other.url) });
    const auth = { authorization: () => "Bearer token", onChallenge: async () => false };
    const { client } = await connected({ url: first.url, headers: { "X-Key": "secret" } }, { auth });
    await client.ping();
    const credentials = { "x-key": "secret", authorization: "Bearer token", "mcp-session-id": "s1" };
    expect(first.seen.at(-1).headers).toMatchObject(credentials);
    expect(Object.keys(other.seen[0].headers).filter((name) => name in credentials)).toEqual([]);
  });

  test("a session that the other origin issued is kept there", async () => {
    const other = await scriptedServer();
    const { client } = await clientOf({ "*": ({ response }) => moved(response, other.url) });
    await client.ping();
    expect(other.seen.at(-1).headers["mcp-session-id"]).toBe("s1");
  });
});

describe("answers", () => {
  test.each([["\r\n"], ["\r"], ["\n"]])("a stream with %j line ends, a byte at a time", async (end) => {
    const { client } = await clientOf({
      async echo({ message, response }) {
        response.writeHead(200, { "Content-Type": "Text/Event-Stream;charset=UTF-8" });
        const data = rpc({ id: message.id, result: { text: "é😀" } });
        for (const byte of Buffer.from(`\uFEFFevent: message${end}data: ${data}${end}${end}`)) {
          await new Promise((resolve) => response.write(Buffer.of(byte), resolve));
        }
      },
    });
    expect(await client.request("echo")).toEqual({ text: "é😀" });
  });

  test("a media type may have parameters, and ours has none", async () => {
    const type = { "Content-Type": "Application/JSON; charset=utf-8" };
    const { client, server } = await clientOf({ echo: ({ result }) => result({ a: 1 }, type) });
    expect(await client.request("echo")).toEqual({ a: 1 });
    expect(server.seen.at(-1).headers).toMatchObject({
      "content-type": "application/json",
      accept: "application/json, text/event-stream",
      "mcp-protocol-version": "2025-11-25",
    });
  });

  test.each([
    ["2024-11-05", {}, "2024-11-05"],
    ["2024-11-05", { "Mcp-Session-Id": "s1" }, undefined],
    ["2025-03-26", {}, undefined],
  ])("%s is named in a header only if the server can't otherwise know it: %j", async (revision, session, named) => {
    const { client, server } = await clientOf({
      initialize: ({ result }) => result({ ...GREETING, protocolVersion: revision }, session),
    });
    await client.ping();
    expect(server.seen.find(({ key }) => key === "ping").headers["mcp-protocol-version"]).toBe(named);
  });

  test.each([
    [204, ""],
    [200, ""],
    [200, "{}"],
  ])("a notification answered with %i %j is no obstacle", async (status, body) => {
    const { client, warnings } = await clientOf({ "notifications/initialized": ({ json }) => json(body, status) });
    expect(await client.request("ping")).toEqual({});
    expect(warnings).toEqual([]);
  });

  test.each([
    ["a page", ({ json }) => json("<p>", 200, { "Content-Type": "text/html" }), /HTTP 200 OK with an HTML page/],
    ["202", ({ json }) => json("", 202), /HTTP 202 Accepted with no body/],
    ["429", ({ json }) => json("slow down", 429, { "Retry-After": "7" }), /429.*slow down.*after 7 s/],
    ["an empty stream", ({ response }) => response.writeHead(200, SSE).end(), /ended the stream before the answer/],
    ["broken JSON", ({ response }) => response.writeHead(200, SSE).end("data: {oops\n\n"), /isn't JSON: \{oops/],
    ["no result", ({ json, message }) => json(rpc({ id: message.id })), /neither a result nor an error/],
    ["a reset", ({ response }) => response.destroy(), /No answer came from 127.0.0.1/],
  ])("%s in place of an answer ends the request at once, with the cause", async (_name, ping, cause) => {
    const { client } = await clientOf({ ping });
    await expect(client.ping()).rejects.toThrow(cause);
  });
});

describe("the GET stream", () => {
  test.each([405, 404, 400, 200])("a refusal with %i is tried once and costs nothing", async (status) => {
    const { client, server, log } = await clientOf({ GET: ({ json }) => json("{}", status) });
    await vi.waitFor(() => expect(JSON.stringify(log.entries())).toContain("without a GET stream"));
    await client.ping();
    expect([server.count("GET"), server.count("initialize")]).toEqual([1, 1]);
  });

  test("it is reopened where it ended", async () => {
    const note = (id) => `id: ${id}\ndata: ${rpc({ method: "notifications/message", params: { data: id } })}\n\n`;
    const { server } = await clientOf({
      GET: ({ headers, response }) => response.writeHead(200, SSE).end(note(`${headers["last-event-id"] ?? ""}x`)),
    });
    await vi.waitFor(() => expect(server.seen.at(-1).headers["last-event-id"]).toBe("xx"), 10_000);
  });
});

describe("sessions", () => {
  const forgetFirst = (status, body) => ({
    "*": ({ key, headers, json }) => key === "ping" && headers["mcp-session-id"] === "s1" && json(body, status),
  });

  test("after 404 there is one new session, its settings are restored, and each request is repeated", async () => {
    const { client, server } = await clientOf(forgetFirst(404, ""));
    const onNewSession = vi.fn();
    client.on("newSession", onNewSession);
    await client.subscribe("note://a");
    await client.setLogLevel("error");
    await Promise.all([client.ping(), client.ping(), client.ping()]);
    const second = server.seen.filter(({ key }) => key === "initialize")[1];
    expect(second.headers).not.toHaveProperty("mcp-session-id");
    expect(["initialize", "resources/subscribe", "logging/setLevel"].map(server.count)).toEqual([2, 2, 2]);
    expect(client.server.sessionId).toBe("s2");
    expect(onNewSession).toHaveBeenCalledOnce();
  });

  test("a request is repeated only once", async () => {
    const { client, server } = await clientOf({ ping: ({ json }) => json("", 404) });
    await expect(client.ping()).rejects.toThrow(/404/);
    expect(server.count("ping")).toBe(2);
  });

  test("400 shows the body and suggests reconnecting", async () => {
    const { client } = await clientOf(forgetFirst(400, '{"error":{"message":"No valid session ID"}}'));
    await expect(client.ping()).rejects.toThrow(/400 Bad Request: No valid session ID\..*reconnect/);
  });

  test("closing ends the session and whatever still waits", async () => {
    const { client, server } = await clientOf({ ping() {} });
    const waiting = client.ping().catch((error) => error);
    await client.close();
    expect(await waiting).toMatchObject({ kind: "closed" });
    expect(server.seen.find(({ key }) => key === "DELETE").headers["mcp-session-id"]).toBe("s1");
  });

  test("a stream that is cut is resumed from its last id", async () => {
    let id: unknown;
    const { client, server } = await clientOf(
      {
        ping({ message, response }) {
          id = message.id;
          response.writeHead(200, SSE).write("id: e1\nretry: 20\ndata:\n\nid: e2\ndata: {", () => response.destroy());
        },
        GET: ({ response }) => response.writeHead(200, SSE).write(`id: e2\ndata: ${rpc({ id, result: { a: 1 } })}\n\n`),
      },
      { listen: false },
    );
    expect(await client.request("ping")).toEqual({ a: 1 });
    expect(server.seen.at(-1).headers).toMatchObject({ "last-event-id": "e1", "mcp-session-id": "s1" });
  });
});

describe("time", () => {
  /** A call whose progress and clock the test drives. */
  async function slowCall(options) {
    const { client, server } = await clientOf({ "tools/call": ({ response }) => response.writeHead(200, SSE) });
    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "Date"] });
    const realPause = () => new Promise((resolve) => setImmediate(resolve));
    let steps = 0;
    const outcome = client.callTool("slow", {}, { ...options, onProgress: () => steps++ }).catch((error) => error);
    while (server.count("tools/call") === 0) await realPause();
    const turn = server.seen.at(-1);
    async function progressAfter(ms) {
      await vi.advanceTimersByTimeAsync(ms);
      const before = steps;
      turn.response.write(progress(turn.message, before + 1));
      while (steps === before) await realPause();
    }
    return { server, turn, outcome, progressAfter };
  }

  test("progress restarts the time-out", async ({ onTestFinished }) => {
    const { turn, outcome, progressAfter } = await slowCall({ timeoutMs: 2000 });
    onTestFinished(() => void vi.useRealTimers());
    for (let second = 0; second < 5; second++) await progressAfter(1000);
    turn.response.end(`data: ${rpc({ id: turn.message.id, result: { content: [] } })}\n\n`);
    expect(await outcome).toEqual({ content: [] });
  });

  test("the overall limit holds despite progress, and the call is cancelled", async ({ onTestFinished }) => {
    const { server, turn, outcome, progressAfter } = await slowCall({ timeoutMs: 2000, maxTimeoutMs: 3500 });
    onTestFinished(() => void vi.useRealTimers());
    for (let second = 0; second < 3; second++) await progressAfter(1000);
    await vi.advanceTimersByTimeAsync(600);
    vi.useRealTimers();
    expect(await outcome).toMatchObject({ kind: "timeout", message: expect.stringContaining("maxTimeoutMs") });
    await vi.waitFor(() => expect(server.seen.at(-1).message.params.requestId).toBe(turn.message.id), 10_000);
  });

  test("a cancellation reaches the server even if the client is closed at once", async () => {
    const { client, server } = await clientOf({ ping() {} });
    await expect(client.ping({ timeoutMs: 30 })).rejects.toMatchObject({ kind: "timeout" });
    await client.close();
    expect(server.count("notifications/cancelled")).toBe(1);
  });
});

describe("addresses", () => {
  test.each(["127.0.0.1", "::1"])("localhost reaches a server on %s alone", async (host) => {
    const { port } = await scriptedServer({}, { host });
    const { client } = await connected({ url: `http://localhost:${port}/mcp` });
    expect(client.server.info).toEqual(GREETING.serverInfo);
  });

  test("with nothing listening, each address that was tried is named", async () => {
    const failure = connected({ url: `http://localhost:${await closedPort()}/mcp` });
    await expect(failure).rejects.toThrow(/Nothing is listening on localhost:\d+ .*127\.0\.0\.1.*::1/);
  });
});
