import { describe, expect, test, vi } from "vitest";
import { clientOf, connected, scriptedServer, stdioScript } from "../client/scripted.ts";
import { NODE_PEERS, ROUGH_PEERS, startPeer } from "../peers/index.ts";
import { isRunning } from "../support/process.ts";
import { GREETING, rpc, SSE } from "../support/scripted-server.ts";

const DISCOVERY = { supportedVersions: ["2026-07-28"], capabilities: {} };
const unsupported =
  (supported) =>
  ({ json, message }) =>
    json(rpc({ id: message.id, error: { code: -32022, message: "Unsupported", data: { supported } } }), 400);

test.for([...NODE_PEERS, ...ROUGH_PEERS])("finds the transport and era of %s over %s", async ([name, transport], t) => {
  const peer = await startPeer(name, transport);
  t.onTestFinished(peer.stop);
  const { client } = await connected(peer.target);
  expect(client.server).toMatchObject({ transport, revision: name === "sdk-v2" ? "2026-07-28" : "2025-11-25" });
  expect(await client.listTools()).toContainEqual(expect.objectContaining({ name: "echo" }));
  expect((await client.callTool("echo", { message: "héj" })).content[0].text).toContain("héj");
});

describe("revisions", () => {
  test("a stateless server's list of versions picks the handshake's", async () => {
    const { client } = await clientOf({
      "server/discover": unsupported(["2099-01-01", "2025-06-18"]),
      initialize: ({ message, result }) => result({ ...GREETING, protocolVersion: message.params.protocolVersion }),
    });
    expect(client.server.revision).toBe("2025-06-18");
  });

  test("with none in common, the error names the server's", async () => {
    const failure = clientOf({ "server/discover": unsupported(["2099-01-01"]) });
    await expect(failure).rejects.toMatchObject({ kind: "revision", message: expect.stringContaining("2099-01-01") });
  });

  test("a pinned revision is not traded for another, and the session is ended", async () => {
    const server = await scriptedServer();
    await expect(connected({ url: server.url }, { revision: "2025-03-26" })).rejects.toMatchObject({
      kind: "revision",
    });
    await expect(connected({ url: server.url }, { era: "stateless" })).rejects.toMatchObject({ kind: "revision" });
    expect(server.seen.map(({ key }) => key)).toEqual(["initialize", "DELETE", "server/discover"]);
  });

  test("401 to both openings is not taken for an older transport", async () => {
    const server = await scriptedServer({ "*": ({ json }) => json("", 401) });
    await expect(connected({ url: server.url })).rejects.toMatchObject({ kind: "unauthorized" });
    expect(server.seen.map(({ key }) => key)).toEqual(["server/discover", "initialize"]);
  });
});

describe("stdio", () => {
  test("a server that is slow to start still gets the newest revision", async () => {
    const answer = `message.method === "server/discover" ? send({ id: message.id, result: ${JSON.stringify(DISCOVERY)} }) : greet()`;
    const { client } = await connected(stdioScript(answer), { probeTimeoutMs: 1 });
    expect(client.server.revision).toBe("2026-07-28");
  });

  test.each([1, 20_000])(
    "a server that exits on server/discover is started again (probe: %i ms)",
    async (probeTimeoutMs) => {
      const server = stdioScript(`message.method === "server/discover" ? process.exit(1) : greet()`);
      expect((await connected(server, { probeTimeoutMs })).client.server.revision).toBe("2025-11-25");
    },
  );

  test("stray lines and stderr go into the log", async () => {
    const { log } = await connected(stdioScript("greet()", `console.log("\\n> shop start"); console.error("ready");`));
    const lines = () => log.entries().map(({ stream, text }) => `${stream} ${text}`);
    await vi.waitFor(() => expect(lines()).toEqual(expect.arrayContaining(["stdout > shop start", "stderr ready"])));
  });

  test("when it dies, every waiting call ends with its stderr", async () => {
    const die = `(console.error("out of memory"), process.exit(3))`;
    const { client } = await connected(
      stdioScript(`message.method === "die" ? ${die} : message.method === "ping" || greet()`),
    );
    const onClose = vi.fn();
    client.on("close", onClose);
    const outcomes = await Promise.allSettled([client.ping(), client.request("die")]);
    for (const { reason } of outcomes) expect(reason.message).toMatch(/exited with code 3.*out of memory/s);
    await expect(client.ping()).rejects.toThrow(/exited with code 3/);
    await client.close();
    expect(onClose).toHaveBeenCalledExactlyOnceWith(outcomes[0].reason);
  });

  test("closing ends a stubborn server and its children", async () => {
    const stubborn = `process.on("SIGTERM", () => {}); setInterval(() => {}, 1000);`;
    const child = `require("node:child_process").spawn(process.execPath, ["-e", ${JSON.stringify(stubborn)}])`;
    const answer = `message.method === "pids" ? send({ id: message.id, result: { pids: [process.pid, child.pid] } }) : greet()`;
    const { client } = await connected(stdioScript(answer, `${stubborn} const child = ${child};`));
    const { pids } = await client.request("pids");
    expect(pids.filter(isRunning)).toHaveLength(2);
    await client.close();
    await vi.waitFor(() => expect(pids.filter(isRunning)).toEqual([]), 10_000);
  });

  test("a missing command and a missing folder are told apart", async () => {
    await expect(connected({ command: "no-such-mcp-server" })).rejects.toThrow(/"no-such-mcp-server" was not found/);
    await expect(connected({ command: "node", cwd: "no-such-folder" })).rejects.toThrow(/folder no-such-folder/);
  });

  test("connecting can be aborted", async () => {
    const failure = connected(stdioScript(""), { signal: AbortSignal.timeout(50) });
    await expect(failure).rejects.toMatchObject({ kind: "cancelled" });
  });
});

describe("HTTP+SSE", () => {
  async function sseServer(endpoint) {
    let stream = null;
    const server = await scriptedServer({
      "*"({ key, url, message, response }) {
        if (key === "GET") {
          stream = response.writeHead(200, SSE);
          stream.write(`: hello\n\nevent: endpoint\ndata: ${endpoint}\n\n`);
          return;
        }
        const isEndpoint = url === "/shop/messages?s=1";
        response.writeHead(isEndpoint ? 202 : 404).end();
        if (isEndpoint && key === "initialize") stream.write(`data: ${rpc({ id: message.id, result: GREETING })}\n\n`);
      },
    });
    return { url: `${server.origin}/shop/sse`, end: () => stream.end() };
  }

  test("the endpoint is a URL reference, and a lost stream ends what waits", async () => {
    const server = await sseServer("messages?s=1");
    const { client } = await connected({ url: server.url });
    const waiting = client.ping();
    server.end();
    await expect(waiting).rejects.toThrow(/ended the event stream/);
  });

  test("an endpoint that lost its prefix fails with the address that was tried", async () => {
    const failure = await connected({ url: (await sseServer("/messages?s=1")).url }).catch((error) => error);
    expect(failure.details.response).toMatchObject({ status: 404, url: expect.stringMatching(/:\d+\/messages\?s=1$/) });
  });

  test("an endpoint that isn't http(s) is refused", async () => {
    await expect(connected({ url: (await sseServer("file:///x")).url })).rejects.toThrow(/no http\(s\) address/);
  });
});
