import { randomUUID } from "node:crypto";
import { isBatch, isRequest, newPeer, parseError, receive } from "./dispatch.mjs";
import { checkHeaders } from "./headers.mjs";
import { does, hooks, modern, revision, since } from "./setup.mjs";
import { event, openEvents, reject, respond, respondJson, serve } from "./web.mjs";

const sessions = new Map();

function newSession() {
  const session = { events: [], listening: [], streams: 0 };
  session.peer = newPeer((message) => {
    const open = session.listening.filter(({ response }) => !response.destroyed && !response.writableEnded);
    for (const stream of does("one stream") ? open.slice(-1) : open) stream.write(message);
  });
  return session;
}

function openStream(session, response) {
  const name = ++session.streams;
  let count = 0;
  const stream = { response, ended: false };
  const emit = (frameOf) => {
    count += 1;
    const id = modern ? undefined : (hooks.eventId?.(name, count) ?? `${name}-${count}`);
    const frame = frameOf(id);
    if (id) session.events.push({ id, stream, frame });
    if (!stream.response.writableEnded) stream.response.write(frame);
  };
  stream.write = (message) => emit((id) => event(message, id));
  openEvents(response);
  if (revision === "2025-11-25" && does("priming")) emit((id) => `id: ${id}\ndata:\n\n`);
  return stream;
}

function resume(session, response, lastId) {
  const index = session.events.findIndex(({ id }) => id === lastId);
  if (index < 0) return listen(session, response);
  const { stream } = session.events[index];
  openEvents(response);
  for (const later of session.events.slice(index + 1)) {
    if (later.stream === stream || !does("own replay")) response.write(later.frame);
  }
  stream.response.end();
  stream.response = response;
  if (stream.ended) response.end();
}

function listen(session, response) {
  const stream = openStream(session, response);
  session.listening.push(stream);
  hooks.getStream?.(stream.write);
}

function sessionOf({ headers }) {
  const id = headers["mcp-session-id"];
  if (id === undefined && !does("session header") && sessions.size > 0) return [...sessions.values()].at(-1);
  if (id === undefined) reject("no session", 400, "Mcp-Session-Id is required");
  return sessions.get(id) ?? reject("unknown session", 404, "No such session");
}

async function post(request, response, body) {
  const opening = !modern && body?.method === "initialize" && !request.headers["mcp-session-id"];
  const session = modern || opening ? newSession() : sessionOf(request);
  const { peer } = session;
  if (opening) {
    const id = hooks.sessionId?.() ?? randomUUID();
    sessions.set(id, session);
    response.setHeader("mcp-session-id", id);
  }
  if (modern) response.on("close", () => peer.running.get(body?.id)?.());
  const messages = isBatch(body) ? body : [body];
  let stream = isBatch(body) && body.some(isRequest) ? openStream(session, response) : undefined;
  const write = (message, status = 200) => {
    if (response.writableEnded && !stream) return;
    const streams = "method" in message || (body?.method === "tools/call" && !message.error);
    if (streams) stream ??= openStream(session, response);
    if (stream) stream.write(message);
    else respondJson(response, status, message);
  };
  const guard = modern ? (message) => checkHeaders(request.headers, message) : undefined;
  await Promise.all(messages.map((message) => receive(message, peer, write, guard)));
  if (!response.headersSent && messages.some(isRequest)) stream = openStream(session, response);
  if (!response.headersSent) respond(response, 202);
  if (stream && does("close stream")) {
    stream.ended = true;
    stream.response.end();
  }
}

function parse(text) {
  try {
    return JSON.parse(text);
  } catch {
    throw parseError();
  }
}

serve("/mcp", (request, response, text) => {
  const { url, method, headers } = request;
  if (url !== "/mcp") return respond(response, 404);
  const allowed = modern ? ["POST"] : ["GET", "POST", "DELETE"];
  if (!allowed.includes(method)) return respond(response, 405, { allow: allowed.join(", ") });
  const version = headers["mcp-protocol-version"];
  if (!modern && since("2025-06-18") && version && version !== revision && does("version header")) {
    reject("version header", 400, "Unsupported MCP-Protocol-Version");
  }
  if (method === "POST") return post(request, response, parse(text));
  const session = sessionOf(request);
  if (method === "GET") return resume(session, response, headers["last-event-id"]);
  clearInterval(session.peer.clock);
  for (const stream of session.listening) stream.response.end();
  if (does("end session")) sessions.delete(headers["mcp-session-id"]);
  return respond(response, 204);
});
