// A server on version 2 of the official SDK. It speaks both eras, and has no HTTP+SSE transport.
import { createMcpHandler, McpServer, ResourceTemplate } from "@modelcontextprotocol/server";
import { z } from "zod";
import { listen } from "./listen.mjs";
import { offer } from "./offer.mjs";

function newServer() {
  return offer(new McpServer({ name: "sdk-v2", version: "1.0.0" }), {
    ResourceTemplate,
    progressOf: ({ mcpReq }) => ({ progressToken: mcpReq._meta?.progressToken, notify: mcpReq.notify }),
    promptArguments: z.object,
  });
}

if (process.argv[2] === "stdio") {
  const { serveStdio } = await import("@modelcontextprotocol/server/stdio");
  serveStdio(newServer);
} else {
  const node = await import("@modelcontextprotocol/node");
  const guards = [node.localhostHostValidation(), node.localhostOriginValidation()];
  const handle = node.toNodeHandler(createMcpHandler(newServer));
  listen((request, response, url) => {
    if (!guards.every((allows) => allows(request, response))) return;
    if (url.pathname === "/mcp") void handle(request, response);
    else response.writeHead(404).end("Not found");
  });
}
