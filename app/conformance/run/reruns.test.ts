import { describe, expect, it } from "vitest";
import { createServer } from "../../../mock-server/server.ts";
import { createHandler } from "../../../mock-server/transports/http/handler.ts";
import { failuresOf } from "../matrix.support.ts";
import { runCheck } from "./check.ts";

const revision = "2025-06-18";
const event = (message) => `data: ${JSON.stringify({ jsonrpc: "2.0", ...message })}\n\n`;
const resultOf = (report, id) => report.results.find(({ rule }) => rule === id);

/** Its tool reports progress. A call with no token stays open until `script` ends it or kills the server. */
function scripted(script) {
  const handler = createHandler(
    createServer({ name: "worker", version: "1" })
      .capabilities({ logging: false })
      .tool("work", { annotations: { readOnlyHint: true } }, (_, call) => {
        call.progress(1);
        return "Done.";
      }),
  );
  let open: { id: number; stream: ReadableStreamDefaultController } | undefined;
  let isDead = false;
  const controls = {
    finish(...before) {
      const text = [...before, { id: open.id, result: { content: [] } }].map(event).join("");
      open.stream.enqueue(new TextEncoder().encode(text));
      open.stream.close();
      open = undefined;
    },
    die() {
      isDead = true;
      open.stream.error(new Error("The connection was cut."));
    },
  };
  return async (request) => {
    const { id, method, params } = await request
      .clone()
      .json()
      .catch(() => ({}));
    if (open && !isDead) script(method, controls);
    if (isDead) throw new Error("Nothing is listening.");
    if (method !== "tools/call" || params.name !== "work" || params._meta || params.task) return handler(request);
    const body = new ReadableStream({
      start(stream) {
        open = { id, stream };
      },
    });
    return new Response(body, { headers: { "Content-Type": "text/event-stream", "X-Accel-Buffering": "no" } });
  };
}

describe("a second call that is left running", () => {
  it("holds up no other probe, and causes no failure", async () => {
    let finished = 0;
    const server = scripted((method, { finish }) => method === "mcpscope-no-such/method" && ++finished && finish());
    const report = await runCheck(server, { revision });
    expect([finished, failuresOf(report), report.stopped]).toEqual([1, [], undefined]);
  });

  it("is judged to its end", async () => {
    const invented = { method: "notifications/progress", params: { progressToken: "job-1", progress: 1 } };
    const server = scripted((method, { finish }) => method === "mcpscope-no-such/method" && finish(invented));
    expect(failuresOf(await runCheck(server, { revision }))).toEqual(["progress/active-token"]);
  });

  it("alone is blamed for a crash at its start", async () => {
    const server = scripted((_, { die }) => die());
    const { message, evidence } = resultOf(await runCheck(server, { revision }), "lifecycle/stays-up");
    expect(message).toBe('The server stopped answering after tools/call "work".');
    const requests = evidence.filter(({ kind }) => kind === "http-request");
    expect(requests.map(({ body }) => JSON.parse(body).params)).toEqual([{ name: "work", arguments: {} }]);
  });

  it("is named beside the request during which the server died", async () => {
    const server = scripted((method, { die }) => method === "mcpscope-no-such/method" && die());
    const report = await runCheck(server, { revision });
    expect(failuresOf(report)).toEqual(["lifecycle/stays-up"]);
    expect(resultOf(report, "lifecycle/stays-up").message).toBe(
      'The server stopped answering after mcpscope-no-such/method, with tools/call "work" still running.',
    );
  });
});
