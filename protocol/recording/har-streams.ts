// Ties the HTTP+SSE streams of a browser's HAR file to the requests that they answer.

import { recall } from "../collections/maps.ts";
import { dig, tryParseJson } from "../json/json.ts";
import { kindOf } from "../mcp/jsonrpc.ts";
import { mediaTypeOf, SSE_TYPE } from "../transport/http.ts";
import { formatSseFrame } from "../transport/sse.ts";
import type { WireEvent } from "../wire/wire-log.ts";

export type Timed = WireEvent & { at: number };

const INFERRED = "The HAR file lacks this event. It is inferred from the requests that follow.";

export function mendStreams(exchanges: Timed[][]): Timed[] {
  // The addresses of requests whose bodies are lost. Answers to those can't be told from stray ones.
  const lossy = new Set(
    exchanges.flatMap(([request, next]) =>
      request?.kind === "http-request" && next?.kind === "note" ? request.url : [],
    ),
  );
  const sentAt = requestTimes(exchanges);
  inferEndpoints(exchanges);
  return exchanges.flatMap((events) => placeFrames(events, sentAt, lossy));
}

/** When each JSON-RPC request was posted, by its address and its id or progress token. */
function requestTimes(exchanges: Timed[][]): Map<string, number> {
  const times = new Map<string, number>();
  for (const [request] of exchanges) {
    if (request?.kind !== "http-request") continue;
    const message = tryParseJson(request.body ?? "");
    if (kindOf(message) !== "request") continue;
    times.set(`${request.url} id ${dig(message, "id")}`, request.at);
    times.set(`${request.url} token ${dig(message, "params", "_meta", "progressToken")}`, request.at);
  }
  return times;
}

/**
 * Without its `endpoint` event, HTTP+SSE reads as Streamable HTTP that answers no request. So a stream with nothing
 * saved is given the address of the next request that was only accepted, unless that address is another's.
 */
function inferEndpoints(exchanges: Timed[][]): void {
  const taken = new Set(exchanges.flatMap((events) => endpointOf(events) ?? []));
  const unclaimed = new Map<string, Timed[][]>();
  for (const events of exchanges.toSorted(([a], [b]) => (a?.at ?? 0) - (b?.at ?? 0))) {
    const [request, response] = events;
    if (request?.kind !== "http-request" || response?.kind !== "http-response" || !URL.canParse(request.url)) continue;
    const { origin } = new URL(request.url);
    const streams = recall(unclaimed, origin, () => []);
    if (request.method === "GET") {
      const isBlank = mediaTypeOf(response.headers) === SSE_TYPE && events[2]?.kind !== "sse-frame";
      if (isBlank && !request.headers.some(([name]) => /^mcp-session-id$/i.test(name))) streams.push(events);
    } else if (
      response.status === 202 &&
      !taken.has(request.url) &&
      kindOf(tryParseJson(request.body ?? "")) === "request"
    ) {
      const stream = streams.pop();
      const [opening, head] = stream ?? [];
      if (opening?.kind !== "http-request" || !head) continue;
      taken.add(request.url);
      const frame = { event: "endpoint", data: request.url, comments: [INFERRED] };
      head.at = Math.min(head.at, request.at);
      stream?.splice(2, 0, {
        kind: "sse-frame",
        exchange: opening.exchange,
        ...frame,
        raw: formatSseFrame(frame),
        at: head.at,
      });
    }
  }
}

function endpointOf(events: Timed[]): string | undefined {
  const [request] = events;
  if (request?.kind !== "http-request" || request.method !== "GET") return undefined;
  const frame = events.find((event) => event.kind === "sse-frame" && event.event === "endpoint");
  const address = frame?.kind === "sse-frame" && frame.data;
  return address && URL.canParse(address, request.url) ? new URL(address, request.url).href : undefined;
}

/** A frame's time is missing, or only close, so an answer or its progress is never put before its request. */
function placeFrames(events: Timed[], sentAt: Map<string, number>, lossy: ReadonlySet<string | undefined>): Timed[] {
  const endpoint = endpointOf(events);
  let at = 0;
  return events.flatMap((event) => {
    const cause = endpoint && event.kind === "sse-frame" && causeOf(tryParseJson(event.data ?? ""));
    const asked = cause ? sentAt.get(`${endpoint} ${cause}`) : undefined;
    if (cause && asked === undefined && lossy.has(endpoint)) return [];
    at = Math.max(at, event.at, (asked ?? 0) + 0.01);
    return [{ ...event, at }];
  });
}

function causeOf(message: unknown): string | undefined {
  if (dig(message, "method") === "notifications/progress") return `token ${dig(message, "params", "progressToken")}`;
  return ["result", "error"].includes(kindOf(message)) ? `id ${dig(message, "id")}` : undefined;
}
