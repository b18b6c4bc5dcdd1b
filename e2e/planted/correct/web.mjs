import { createServer } from "node:http";
import { text as readText } from "node:stream/consumers";
import { does, hooks, Refusal } from "./setup.mjs";

export function respond(response, status, headers = {}, body = "") {
  const head = { status, headers: { ...response.getHeaders(), ...headers }, body };
  hooks.head?.(head, response.req);
  response.writeHead(head.status, head.headers);
  if (head.body === null) response.flushHeaders();
  else response.end(head.body);
}

export function respondJson(response, status, message) {
  const body = JSON.stringify(message);
  respond(response, status, { "content-type": "application/json" }, hooks.frame?.(body, message) ?? body);
}

export function openEvents(response) {
  const headers = { "content-type": "text/event-stream", "cache-control": "no-cache", "x-accel-buffering": "no" };
  respond(response, 200, headers, null);
}

export function event(message, id) {
  const frame = `${id ? `id: ${id}\n` : ""}event: message\ndata: ${JSON.stringify(message)}\n\n`;
  return hooks.frame?.(frame, message) ?? frame;
}

export function reject(reason, status, message) {
  throw new Refusal(reason, -32600, message, { status });
}

function checkOrigin({ method, headers: { origin } }) {
  if (origin === undefined || !does("origin") || !does(`origin of ${method}`)) return;
  const local = does("whole origin")
    ? /^http:\/\/(localhost|127\.0\.0\.1)(:\d+)?$/
    : /^https?:\/\/(localhost|127\.0\.0\.1)/;
  if (!local.test(origin)) reject("origin", 403, "Origin not allowed");
}

/** Listens on a free loopback port and prints the address. */
export function serve(path, route) {
  const server = createServer(async (request, response) => {
    response.on("error", () => {});
    try {
      checkOrigin(request);
      await route(request, response, await readText(request));
    } catch (error) {
      if (error instanceof Refusal) respondJson(response, error.status, error.toResponse());
      else response.destroy();
    }
  });
  server.keepAliveTimeout = 120_000;
  server.listen(0, "127.0.0.1", () => console.log(`http://127.0.0.1:${server.address().port}${path}`));
}
