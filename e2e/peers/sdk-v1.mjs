// A server on version 1 of the official SDK, with sessions and an Origin check.
import { randomUUID } from "node:crypto";
import { McpServer, ResourceTemplate } from "@modelcontextprotocol/sdk/server/mcp.js";
import { listen } from "./listen.mjs";
import { offer } from "./offer.mjs";

function newServer() {
  return offer(new McpServer({ name: "sdk-v1", version: "1.0.0" }), {
    ResourceTemplate,
    progressOf: (extra) => ({ progressToken: extra._meta?.progressToken, notify: extra.sendNotification }),
    promptArguments: (shape) => shape,
  });
}

const sessions = new Map();

function refuse(response, status, message) {
  response.writeHead(status, { "Content-Type": "application/json" });
  response.end(JSON.stringify({ jsonrpc: "2.0", id: null, error: { code: -32000, message } }));
}

function listenLocally(handle) {
  listen((request, response, url) => {
    const { origin } = request.headers;
    if (origin !== undefined && !/^https?:\/\/(localhost|127\.0\.0\.1|\[::1\])(:\d+)?$/.test(origin)) {
      return refuse(response, 403, "Origin not allowed");
    }
    // The transports have answered by the time they throw.
    handle(request, response, url).catch(console.error);
  });
}

const hosts = {
  async stdio() {
    const { StdioServerTransport } = await import("@modelcontextprotocol/sdk/server/stdio.js");
    await newServer().connect(new StdioServerTransport());
  },

  async http() {
    const { StreamableHTTPServerTransport } = await import("@modelcontextprotocol/sdk/server/streamableHttp.js");
    listenLocally(async (request, response, url) => {
      if (url.pathname !== "/mcp") return refuse(response, 404, "Not found");
      const id = request.headers["mcp-session-id"];
      if (id !== undefined) {
        return sessions.get(id)?.handleRequest(request, response) ?? refuse(response, 404, "Session not found");
      }
      const transport = new StreamableHTTPServerTransport({
        sessionIdGenerator: randomUUID,
        onsessioninitialized: (sessionId) => sessions.set(sessionId, transport),
        onsessionclosed: (sessionId) => sessions.delete(sessionId),
      });
      await newServer().connect(transport);
      await transport.handleRequest(request, response);
    });
  },

  async sse() {
    const { SSEServerTransport } = await import("@modelcontextprotocol/sdk/server/sse.js");
    listenLocally(async (request, response, url) => {
      if (request.method === "GET" && url.pathname === "/sse") {
        const transport = new SSEServerTransport("/messages", response);
        sessions.set(transport.sessionId, transport);
        response.on("close", () => sessions.delete(transport.sessionId));
        return newServer().connect(transport);
      }
      if (request.method !== "POST" || url.pathname !== "/messages") return refuse(response, 404, "Not found");
      const transport = sessions.get(url.searchParams.get("sessionId"));
      return transport?.handlePostMessage(request, response) ?? refuse(response, 404, "Session not found");
    });
  },
};

await hosts[process.argv[2]]();
