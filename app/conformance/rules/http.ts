// Streamable HTTP, as far as single requests go.

import { briefly } from "../../../protocol/json/problem.ts";
import { isAnswer } from "../../../protocol/mcp/jsonrpc.ts";
import { between, has } from "../../../protocol/mcp/revisions.ts";
import { HEADER, isSuccess, JSON_TYPE, mediaTypeOf, SSE_TYPE } from "../../../protocol/transport/http.ts";
import { isAnswered, isStream, isTurnedAway, resultOf } from "../../../protocol/wire/answers.ts";
import type { HttpExchange } from "../../../protocol/wire/traffic.ts";
import { capitalized, nameOfExchange, statusLine } from "../../driver/describe.ts";
import { isMalformed } from "../../driver/routine.ts";
import { breaks, fail, gotInstead, lowered, notChecked, type Outcome, pass, worstOf } from "../outcome.ts";
import { MADE_UP } from "../reading.ts";
import { type Rule, rule } from "../rule.ts";
import type { Subject } from "../run/subject.ts";
import { breaksCall, reported, SDK_1 } from "./grounds.ts";
import {
  expectStatus,
  httpPage,
  isMcp,
  requestHeader,
  responseHeader,
  SESSIONS,
  STREAMABLE,
  soundRequestsOf,
  unlessInternal,
} from "./shared.ts";

const SENDING = httpPage("sending-messages-to-the-server", "sending-messages");
/** 2024-11-05 has no such transport. */
const BY_LATER_TEXT = { "2024-11-05": "advice", "2025-03-26": "must" } as const;
/** Hosts that took this status of a GET for a broken connection. */
const GET_REPORTS = new Map([
  [200, reported("Claude Code", "2026-03", "f/prompts.chat/pull/1117")],
  [400, reported("Cursor", "2026-04", "punkpeye/mcp-proxy/pull/62")],
  [404, reported("Cursor", "2026-07", "cap-js/mcp/pull/36")],
]);
const VERSION_HEADER_ERA = between("2025-06-18", "2025-11-25");

/** A request that changes nothing, in the shared session and with these headers. */
export async function sendHarmless(
  server: Subject,
  headers: Record<string, string | undefined>,
): Promise<HttpExchange> {
  const session = await server.session();
  const method = server.harmlessMethod;
  const call = await session.request(method, undefined, {
    headers,
    expectsRefusal: true,
    waitMs: server.wire.patienceMs * 6,
  });
  const exchange = call.request.http as HttpExchange;
  if (!exchange.response) server.run.connector.port?.abort(exchange);
  return exchange;
}

export function succeeded({ response }: HttpExchange): boolean {
  return isSuccess(response?.status ?? 0);
}

const notificationStatus = rule({
  id: "http/notification-is-202",
  title: "An accepted notification or response gets 202 with no body",
  level: "must",
  revisions: STREAMABLE,
  transports: ["http"],
  spec: SENDING,
  fix: "Answer a POST that holds no request with 202 and an empty body, or with an error status.",
  faults: ["notification-gets-200", "notification-gets-body"],
  stage: "hazardous",
  async probe(server) {
    const session = await server.session();
    const options = { waitMs: server.wire.silenceMs };
    const { http } = await session.notify(`notifications/${MADE_UP}`, undefined, options);
    if (http?.response && has(server.revision, "handshake")) await session.notify("tools/list", undefined, options);
    if (http?.response || http?.end?.outcome === "failed") return undefined;
    await server.recover();
    return lowered(fail("A notification got no HTTP response.", "HTTP 202", "no response", http), "advice");
  },
  onExchangeEnd(exchange, { conversation }) {
    const { sent, response, body, frames } = exchange;
    if (
      sent.length === 0 ||
      !isMcp(exchange) ||
      sent.some((message) => message.kind === "request" || isMalformed(message))
    )
      return undefined;
    const isFirstRefused =
      sent[0] === conversation.initialized &&
      resultOf(conversation.initialize) &&
      [400, 500].includes(response.status) &&
      requestHeader(exchange, HEADER.sessionId) === conversation.sessionId;
    if (!succeeded(exchange) && !isFirstRefused) return isTurnedAway(exchange) ? undefined : pass;
    const hasBody = body !== undefined || frames.some(({ data }) => data);
    if (response.status === 202 && !hasBody) return pass;
    const actual = `${statusLine(exchange)}${hasBody ? " with a body" : ""}`;
    const failure = fail(
      `${capitalized(nameOfExchange(exchange))} got ${actual}; expected 202 with no body.`,
      "HTTP 202 with no body",
      actual,
    );
    // A server may refuse a notification, but no client gets past a refusal of this one.
    if (isFirstRefused) return breaks(lowered(failure, "advice"), SDK_1);
    const endsHandshake = sent[0] === conversation.initialized && response.status === 200;
    return endsHandshake ? breaks(failure, reported("Codex", "2026-09", "Leantime/leantime/issues/3785")) : failure;
  },
});

const responseType = rule({
  id: "http/response-type",
  title: "A request is answered with JSON or with an event stream",
  level: BY_LATER_TEXT,
  transports: ["http"],
  spec: {
    ...(SENDING as object),
    "2024-11-05":
      "https://modelcontextprotocol.io/specification/2025-03-26/basic/transports#sending-messages-to-the-server",
  },
  fix: "Set `Content-Type` to `application/json` or `text/event-stream`, and put the response in the body.",
  faults: ["json-as-plain-text"],
  onResponse(exchange) {
    const calls = soundRequestsOf(exchange);
    if (calls.length === 0 || !succeeded(exchange) || calls.every(({ cancellation }) => cancellation)) return undefined;
    const type = mediaTypeOf(exchange.response.headers);
    if (type === JSON_TYPE || type === SSE_TYPE) return pass;
    const actual = `${statusLine(exchange)} with ${type ? `the type ${briefly(type)}` : "no Content-Type"}`;
    return breaksCall(
      gotInstead(capitalized(nameOfExchange(exchange)), `${JSON_TYPE} or ${SSE_TYPE}`, actual),
      calls[0],
    );
  },
});

const jsonBody = rule({
  id: "http/json-body",
  title: "A JSON body is the response to its request, and nothing else",
  level: BY_LATER_TEXT,
  transports: ["http"],
  spec: responseType.spec,
  fix: "Send exactly one JSON-RPC response as the body. To send more, use `text/event-stream`.",
  faults: ["stream-as-json"],
  yieldsTo: ["jsonrpc/envelope", "jsonrpc/no-batches", "jsonrpc/one-response"],
  onExchangeEnd(exchange) {
    const { response, received, body, end, sent } = exchange;
    const calls = soundRequestsOf(exchange);
    const isJson = mediaTypeOf(response.headers) === JSON_TYPE && succeeded(exchange) && end?.outcome === "complete";
    if (!isJson || calls.length === 0 || calls.some(({ cancellation }) => cancellation)) return undefined;
    const isResponse = received.length > 0 && received.every(({ kind }) => isAnswer(kind));
    if (isResponse && (sent[0]?.inBatch || !received[0]?.inBatch)) return pass;
    const actual = body ? briefly(body.text) : "empty";
    const failure = fail(
      `The body for ${nameOfExchange(exchange)} is not one JSON-RPC response: it is ${actual}.`,
      "one JSON-RPC response",
      actual,
    );
    return calls[0]?.response ? failure : breaksCall(failure, calls[0]);
  },
});

const getStream = rule({
  id: "http/get-is-stream-or-405",
  title: "GET gives an event stream or 405",
  level: "must",
  revisions: SESSIONS,
  transports: ["http"],
  spec: "basic/transports#listening-for-messages-from-the-server",
  fix: "Answer GET with `text/event-stream`, or with 405 if the server has no such stream.",
  faults: ["get-is-404"],
  async probe(server) {
    const { stream } = await server.session();
    const hasBegun = await server.wire.until(() => !stream || stream.response || stream.end, server.wire.patienceMs);
    return hasBegun
      ? undefined
      : notChecked("GET got no response yet. The server may hold the head back until its first event.");
  },
  onResponse(exchange, { conversation, memory }) {
    const notes = memory(() => ({ asked: 0 }));
    const isPlain =
      !requestHeader(exchange, HEADER.lastEventId) && !requestHeader(exchange, "origin")?.endsWith(".invalid");
    const isInSession =
      conversation.initialized &&
      !conversation.ended &&
      requestHeader(exchange, HEADER.sessionId) === conversation.sessionId;
    // A second stream may be refused, and a session may have run out by then.
    if (
      exchange.request.method !== "GET" ||
      !isMcp(exchange) ||
      !isPlain ||
      !isInSession ||
      notes.asked++ > 0 ||
      isTurnedAway(exchange)
    )
      return undefined;
    if (isStream(exchange) || exchange.response.status === 405) return pass;
    const type = succeeded(exchange) ? ` with the type ${briefly(mediaTypeOf(exchange.response.headers))}` : "";
    const actual = `${statusLine(exchange)}${type}`;
    const failure = unlessInternal(exchange, gotInstead("GET", "an event stream, or HTTP 405", actual));
    const ground = GET_REPORTS.get(exchange.response.status);
    return ground ? breaks(failure, ground) : failure;
  },
});

const badVersionHeader = rule({
  id: "http/bad-version-header-is-400",
  title: "An unknown `MCP-Protocol-Version` gets 400",
  level: "must",
  revisions: VERSION_HEADER_ERA,
  transports: ["http"],
  spec: "basic/transports#protocol-version-header",
  fix: "Check the header on every request after `initialize`, and answer a version that the server doesn't speak with 400.",
  faults: ["ignore-version-header"],
  async probe(server) {
    const outcomes: Outcome[] = [];
    for (const version of ["1999-01-01", "not-a-version"]) {
      const exchange = await sendHarmless(server, { [HEADER.protocolVersion]: version });
      outcomes.push(expectStatus(exchange, 400, `a request with ${HEADER.protocolVersion}: ${version}`));
    }
    return worstOf(outcomes);
  },
});

const missingVersionHeader = rule({
  id: "http/missing-version-header",
  title: "A request without `MCP-Protocol-Version` is still served",
  level: "should",
  revisions: VERSION_HEADER_ERA,
  transports: ["http"],
  spec: "basic/transports#protocol-version-header",
  fix: "Without the header, go by the session's version, or else by 2025-03-26.",
  faults: ["require-version-header"],
  async probe(server) {
    const exchange = await sendHarmless(server, { [HEADER.protocolVersion]: undefined });
    if (exchange.response?.status !== 400) return succeeded(exchange) ? pass : undefined;
    const isAboutHeader = succeeded(await sendHarmless(server, {}));
    return isAboutHeader
      ? fail(`A request without ${HEADER.protocolVersion} got HTTP 400.`, "an answer", "HTTP 400", exchange)
      : undefined;
  },
});

const charset = rule({
  id: "http/content-type-parameters",
  title: "A `Content-Type` with a charset is accepted",
  level: "advice",
  revisions: STREAMABLE,
  transports: ["http"],
  spec: SENDING,
  fix: "Compare only the media type. Many HTTP libraries add `; charset=utf-8` by themselves.",
  faults: ["refuse-charset"],
  async probe(server) {
    const exchange = await sendHarmless(server, { "Content-Type": `${JSON_TYPE}; charset=utf-8` });
    const call = exchange.sent[0]?.call;
    if (call && isAnswered(call) && succeeded(exchange)) return pass;
    const isAboutType =
      exchange.response && !isTurnedAway(exchange) && succeeded(await sendHarmless(server, {})) && !succeeded(exchange);
    return isAboutType
      ? breaks(
          gotInstead(`A request typed "${JSON_TYPE}; charset=utf-8"`, "an answer", statusLine(exchange), exchange),
          reported("The C# SDK's client", "2026-04", "modelcontextprotocol/csharp-sdk/issues/1527"),
        )
      : undefined;
  },
});

const redirect = rule({
  id: "http/no-redirect",
  title: "The address answers without a redirect",
  level: "advice",
  revisions: STREAMABLE,
  transports: ["http"],
  spec: httpPage("streamable-http", "sending-messages"),
  fix: "Give clients the final address. Not every client follows a redirect with its body and credentials.",
  faults: ["redirect-to-slash"],
  onResponse(exchange) {
    const location = responseHeader(exchange, "location");
    const { request, response } = exchange;
    if (request.method !== "POST" || !isMcp(exchange)) return undefined;
    if (response.status < 300 || response.status >= 400 || !location || !URL.canParse(location, request.url))
      return pass;
    const final = new URL(location, request.url).href;
    return breaks(
      fail(`${request.url} redirects to ${final}.`, "an answer", `${statusLine(exchange)} to ${final}`),
      reported("claude.ai", "2026-05", "zoho/analytics-mcp-server/pull/22"),
    );
  },
});

export const HTTP_RULES: Rule[] = [
  notificationStatus,
  responseType,
  jsonBody,
  getStream,
  badVersionHeader,
  missingVersionHeader,
  charset,
  redirect,
];
