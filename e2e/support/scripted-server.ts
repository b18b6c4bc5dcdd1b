// A hand-written server of the handshake era, whose every answer a test can replace.
import { text } from "node:stream/consumers";
import { stringifyJson } from "../../protocol/json/json.ts";
import { serveHttp } from "./http.ts";

export const SSE = { "Content-Type": "text/event-stream" };
export const GREETING = {
  protocolVersion: "2025-11-25",
  capabilities: { tools: {} },
  serverInfo: { name: "scripted", version: "1" },
};

export const rpc = (message) => stringifyJson({ jsonrpc: "2.0", ...message });

/** `script` is keyed by JSON-RPC method or else by HTTP method. An entry under "*" runs first, and answers or not. */
export async function serveScript(script = {}, options = undefined) {
  const seen = [];
  const server = await serveHttp(async (request, response) => {
    const body = await text(request);
    const message = body ? JSON.parse(body) : {};
    const key = message.method ?? request.method;
    const json = (content, status = 200, headers = {}) =>
      response.writeHead(status, { "Content-Type": "application/json", ...headers }).end(content);
    const result = (value, headers) => json(rpc({ id: message.id, result: value }), 200, headers);
    const turn = { key, url: request.url, headers: request.headers, body, message, response, json, result };
    seen.push(turn);
    await script["*"]?.(turn);
    if (response.headersSent) return;
    if (script[key]) script[key](turn);
    else if (key === "initialize") result(GREETING, { "Mcp-Session-Id": `s${count(seen, key)}` });
    else if (key === "server/discover") json(rpc({ id: null, error: { code: -32000, message: "No session" } }), 400);
    else if (request.method !== "POST") response.writeHead(405).end();
    else if (message.method && "id" in message) result({});
    else response.writeHead(202).end();
  }, options);
  return { ...server, url: `${server.origin}/mcp`, seen, count: (key) => count(seen, key) };
}

function count(seen, key) {
  return seen.filter((turn) => turn.key === key).length;
}
