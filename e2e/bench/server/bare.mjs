// The baseline: the least that `node:http` can do to answer these requests. It checks nothing.
import { randomUUID } from "node:crypto";
import { createServer } from "node:http";

const streams = new Map();

const server = createServer((request, response) => {
  if (request.method === "GET") {
    response.writeHead(200, { "Content-Type": "text/event-stream" }).flushHeaders();
    streams.set(request.headers["mcp-session-id"], response);
    return;
  }
  const chunks = [];
  request.on("data", (chunk) => chunks.push(chunk));
  request.on("end", () => {
    const { id, method, params } = JSON.parse(Buffer.concat(chunks).toString());
    if (id === undefined) return response.writeHead(202).end();
    const result = method === "initialize" ? {} : { content: [{ type: "text", text: params.arguments.message }] };
    const body = JSON.stringify({ jsonrpc: "2.0", id, result });
    const headers = { "Content-Type": "application/json", "Content-Length": Buffer.byteLength(body) };
    if (method === "initialize") headers["Mcp-Session-Id"] = randomUUID();
    response.writeHead(200, headers).end(body);
  });
});
server.listen(0, "127.0.0.1", () => console.log(`listening on ${server.address().port}`));
