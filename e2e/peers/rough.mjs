// A server with the habits of a rough one found in the wild. Each comment marks one of them.
import { randomUUID } from "node:crypto";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { listen } from "./listen.mjs";

const ECHO = {
  name: "echo",
  description: "Returns the message",
  inputSchema: { type: "object", properties: { message: { type: "string" } }, required: ["message"] },
  annotations: { readOnlyHint: true },
};

const METHODS = new Map(
  Object.entries({
    // It agrees to any version at all.
    initialize: (params) => ({
      protocolVersion: params?.protocolVersion,
      capabilities: { tools: {}, logging: {} },
      serverInfo: { name: "rough", version: "0.7.0" },
    }),
    ping: () => ({}),
    "tools/list": () => ({ tools: [ECHO] }),
    // An unknown tool gets an empty result.
    "tools/call": (params) =>
      params?.name === "echo" ? { content: [{ type: "text", text: String(params.arguments?.message) }] } : {},
    // It declares logging, and crashes when asked for it.
    "logging/setLevel": () => process.exit(139),
  }),
);

let initialized = false;
let deleted = false;
let session;
let stream;

function parse(body) {
  try {
    return JSON.parse(body) ?? undefined;
  } catch {
    return undefined;
  }
}

/** The text of the answer, or nothing where the server stays silent. */
function answer({ id, method, params }) {
  if (id === undefined || typeof method !== "string") return undefined;
  // Silence: to `server/discover` before `initialize`, and to everything after DELETE.
  if (deleted || (method === "server/discover" && !initialized)) return undefined;
  if (method === "initialize") initialized = true;
  const handle = METHODS.get(method);
  if (handle) return JSON.stringify({ jsonrpc: "2.0", id, result: handle(params) });
  // In an error, a numeric id turns into a string.
  return JSON.stringify({ jsonrpc: "2.0", id: String(id), error: { code: -32601, message: "Method not found" } });
}

function reply(response, status, body, headers) {
  response.writeHead(status, { "Content-Type": "application/json", ...headers }).end(body);
}

// The body of an HTTP error is not JSON-RPC.
const refuse = (response, status, error) => reply(response, status, JSON.stringify({ error }));

// It has one session, and a new one evicts the old.
function newSession() {
  stream?.end();
  stream = undefined;
  session = randomUUID();
}

function openStream(response, contentType) {
  stream = response.writeHead(200, { "Content-Type": contentType, "Cache-Control": "no-cache" });
  response.flushHeaders();
  const heartbeat = setInterval(() => response.write(": ping\n\n"), 15_000);
  response.on("close", () => clearInterval(heartbeat));
}

async function streamableHttp(request, response, url) {
  if (url.pathname !== "/mcp") return refuse(response, 404, "Not found");
  const message = request.method === "POST" ? parse(await text(request)) : {};
  if (!message) return refuse(response, 400, "Invalid JSON");
  if (deleted || (message.method === "server/discover" && !initialized)) return;
  if (message.method === "initialize") newSession();
  // A missing session gets 404, as an unknown one does.
  else if (!session || request.headers["mcp-session-id"] !== session) return refuse(response, 404, "Invalid session");

  if (request.method === "GET") return openStream(response, "text/event-stream");
  if (request.method === "DELETE") {
    deleted = true;
    stream?.end();
    return reply(response, 200, '{"status":"session terminated"}');
  }
  const body = answer(message);
  if (body) reply(response, 200, body, { "Mcp-Session-Id": session });
  else response.writeHead(202).end();
}

async function httpWithSse(request, response, url) {
  if (request.method === "GET" && url.pathname === "/sse") {
    newSession();
    // Content-Type comes twice, and the session has a name of its own.
    openStream(response, ["text/event-stream", "text/event-stream"]);
    return void response.write(`event: endpoint\ndata: /messages?session_id=${session}\n\n`);
  }
  if (request.method !== "POST" || url.pathname !== "/messages") return refuse(response, 404, "Not found");
  if (url.searchParams.get("session_id") !== session) return refuse(response, 404, "Invalid session");
  const message = parse(await text(request));
  if (!message) return refuse(response, 400, "Invalid JSON");
  // A POST gets 200 with a body, and events have no name.
  reply(response, 200, '{"status":"received"}');
  const body = answer(message);
  if (body) stream?.write(`data: ${body}\n\n`);
}

if (process.argv[2] === "stdio") {
  for await (const line of createInterface({ input: process.stdin })) {
    const body = answer(parse(line) ?? {});
    if (body) console.log(body);
  }
} else {
  listen((request, response, url) => {
    // Any origin will do, but MCP-Protocol-Version is missing from the allowed headers.
    response.setHeader("Access-Control-Allow-Origin", "*");
    response.setHeader("Access-Control-Allow-Methods", "GET, POST, DELETE, OPTIONS");
    response.setHeader("Access-Control-Allow-Headers", "Content-Type, Authorization, Mcp-Session-Id");
    response.setHeader("Access-Control-Expose-Headers", "Mcp-Session-Id");
    if (request.method === "OPTIONS") return response.writeHead(200).end();
    (process.argv[2] === "http" ? streamableHttp : httpWithSse)(request, response, url).catch(() => response.destroy());
  });
}
