// What lessons write their requests with.

import { isObject, type JsonObject, objectAt, stringifyJson } from "../../../../protocol/json/json.ts";
import { notification } from "../../../../protocol/mcp/jsonrpc.ts";
import { META } from "../../../../protocol/mcp/messages.ts";
import { LATEST_HANDSHAKE_REVISION, LATEST_REVISION } from "../../../../protocol/mcp/revisions.ts";
import { HEADER, POST_HEADERS, SSE_TYPE } from "../../../../protocol/transport/http.ts";
import type { Lab, Move } from "./lab/lab.ts";
import type { AttemptWire } from "./lab/wire.ts";

/** A header that is `undefined` is left out. */
export type LessonHeaders = Record<string, string | undefined>;

export const CLIENT_INFO = { name: "by-hand", version: "1" };
export const INITIALIZED = notification("notifications/initialized");

const LINE_WIDTH = 64;

/** JSON as a person lays it out: what fits on a line stays on one. */
export function json(value: unknown, indent = ""): string {
  if (!isObject(value)) return stringifyJson(value);
  const inner = `${indent}  `;
  const members = Object.entries(value)
    .filter(([, member]) => member !== undefined)
    .map(([key, member]) => `${JSON.stringify(key)}: ${json(member, inner)}`);
  const line = members.length === 0 ? "{}" : `{ ${members.join(", ")} }`;
  const fits = indent.length + line.length <= LINE_WIDTH && !line.includes("\n");
  return fits ? line : `{\n${inner}${members.join(`,\n${inner}`)}\n${indent}}`;
}

export function request(wire: AttemptWire, method: string, params?: JsonObject): JsonObject {
  return { jsonrpc: "2.0", id: wire.nextId, method, params };
}

export function toolCall(wire: AttemptWire, name: string, args: JsonObject = {}, _meta?: JsonObject): JsonObject {
  return request(wire, "tools/call", { name, arguments: args, _meta });
}

export function initialize(wire: AttemptWire, changes: JsonObject = {}): JsonObject {
  const params = { protocolVersion: LATEST_HANDSHAKE_REVISION, capabilities: {}, clientInfo: CLIENT_INFO };
  return request(wire, "initialize", { ...params, ...changes });
}

/** `line` is the method and the path. */
export function http(wire: AttemptWire, line: string, headers: LessonHeaders = {}, body?: JsonObject | string): string {
  const lines = Object.entries({ Host: wire.host, ...headers })
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => `${name}: ${value}\n`);
  const text = typeof body === "object" ? json(body) : body;
  return `${line} HTTP/1.1\n${lines.join("")}${text === undefined ? "" : `\n${text}`}`;
}

/** The headers of a request in a session: by default, the latest. */
export function inSession(wire: AttemptWire, session = wire.sessions.at(-1)): LessonHeaders {
  return { [HEADER.protocolVersion]: LATEST_HANDSHAKE_REVISION, [HEADER.sessionId]: session };
}

/** A correct Streamable HTTP POST in the latest session, but for `changes`. */
export function post(wire: AttemptWire, message: JsonObject, changes: LessonHeaders = {}): string {
  const session = message.method === "initialize" ? {} : inSession(wire);
  return http(wire, "POST /mcp", { ...POST_HEADERS, ...session, ...changes }, message);
}

/** A correct POST of the stateless revision, but for `changes` to its headers and its `_meta`. */
export function statelessPost(
  wire: AttemptWire,
  message: JsonObject,
  changes: LessonHeaders = {},
  meta: JsonObject = {},
): string {
  const params = objectAt(message.params);
  const _meta = {
    [META.protocolVersion]: LATEST_REVISION,
    [META.clientInfo]: CLIENT_INFO,
    [META.clientCapabilities]: {},
    ...meta,
  };
  const mirrored = {
    [HEADER.protocolVersion]: LATEST_REVISION,
    [HEADER.method]: String(message.method),
    [HEADER.name]: params.name as string | undefined,
  };
  return http(
    wire,
    "POST /mcp",
    { ...POST_HEADERS, ...mirrored, ...changes },
    { ...message, params: { ...params, _meta } },
  );
}

/** Does the handshake for the learner. */
export async function shakeHands(lab: Lab, via: "http" | "message", capabilities: JsonObject = {}): Promise<void> {
  const write = (message: JsonObject): string => (via === "http" ? post(lab.wire, message) : json(message));
  lab.log.note("info", "The handshake is done for you");
  await lab.send(write(initialize(lab.wire, { capabilities })), via);
  await lab.send(write(INITIALIZED), via);
}

export function hangUp(wire: AttemptWire): Move {
  return { hangUp: wire.open?.request.exchange ?? 0 };
}

/** A response that sends each piece of text as it is yielded. */
export function eventStream(pieces: AsyncGenerator<string>): Response {
  const encoder = new TextEncoder();
  const body = new ReadableStream<Uint8Array>({
    async pull(controller) {
      const { done, value } = await pieces.next();
      if (done) controller.close();
      else controller.enqueue(encoder.encode(value));
    },
  });
  return new Response(body, { headers: { "Content-Type": SSE_TYPE } });
}

/** Whether the request names this type in `Accept`. */
export function asksFor({ headers }: Request, type: string): boolean {
  return (headers.get("accept") ?? "")
    .split(",")
    .some((range) => range.replace(/;.*/, "").trim().toLowerCase() === type);
}

export function plain(status: number, text: string, headers: Record<string, string> = {}): Response {
  const length = `${new TextEncoder().encode(text).length}`;
  return new Response(text, {
    status,
    headers: { "Content-Type": "text/plain", "Content-Length": length, ...headers },
  });
}
