// The event streams of Streamable HTTP.

import { remember } from "../../../protocol/collections/maps.ts";
import { dig } from "../../../protocol/json/json.ts";
import { isAnswer } from "../../../protocol/mcp/jsonrpc.ts";
import { has, revisionsWith } from "../../../protocol/mcp/revisions.ts";
import { HEADER } from "../../../protocol/transport/http.ts";
import { isStream, taskIn } from "../../../protocol/wire/answers.ts";
import type { HttpExchange, WireMessage } from "../../../protocol/wire/traffic.ts";
import { capitalized, nameOfExchange, nameOfMessage } from "../../driver/describe.ts";
import { fail, notChecked, type Outcome, pass } from "../outcome.ts";
import { type Rule, rule } from "../rule.ts";
import { quickestRun, runTool, SLOW_TOOL_MS } from "../run/tool-calls.ts";
import { breaksCall } from "./grounds.ts";
import { httpPage, requestHeader, responseHeader, SESSIONS, STATELESS, STREAMABLE, soundRequestsOf } from "./shared.ts";

const SENDING = httpPage("sending-messages-to-the-server", "receiving-messages");
const LISTENING = "basic/transports#listening-for-messages-from-the-server";
const transports = ["http"] as const;

export function isResumed(exchange: HttpExchange): boolean {
  return exchange.request.method === "GET" && requestHeader(exchange, HEADER.lastEventId) !== undefined;
}

/** Whether the server closed a POST's stream while a request in it was still waiting. */
function wasClosedEarly(exchange: HttpExchange): boolean {
  const isWaiting = soundRequestsOf(exchange).some(
    ({ response, cancellation, method }) => !response && !cancellation && method !== "subscriptions/listen",
  );
  return isWaiting && isStream(exchange) && exchange.end?.outcome === "complete" && !exchange.conversation.ended;
}

const hasResponse = rule({
  id: "http/stream-has-response",
  title: "A request's stream is not closed before its response",
  level: { "2025-03-26": "should", "2026-07-28": "advice" },
  revisions: STREAMABLE,
  transports,
  spec: SENDING,
  fix: "Send the response on the request's own stream before closing it.",
  faults: ["close-stream-early"],
  yieldsTo: ["sse/framing", "jsonrpc/envelope", "jsonrpc/same-id"],
  onExchangeEnd(exchange, { revision }) {
    if (!isStream(exchange) || soundRequestsOf(exchange).length === 0) return undefined;
    const canResume = has(revision, "primingEvents") && exchange.frames.some(({ id }) => id);
    if (!wasClosedEarly(exchange) || canResume) return pass;
    return breaksCall(
      fail(
        `The stream for ${nameOfExchange(exchange)} ended without a response.`,
        "a response",
        "the end of the stream",
      ),
      exchange.sent[0]?.call,
    );
  },
});

const streamEnds = rule({
  id: "http/stream-ends",
  title: "A request's stream ends after its response",
  level: "should",
  revisions: STREAMABLE,
  transports,
  spec: SENDING,
  fix: "Close the stream once the response is written. Each open one takes up a connection.",
  faults: ["leave-stream-open"],
  async probe(server) {
    const streamed = [
      ...server.toolRuns.flatMap(({ calls }) => calls),
      ...(await server.listing("tools")).pages,
      await server.anyAnswer(),
    ];
    const exchanges = streamed.flatMap(({ request: { http }, response }) =>
      http && response?.http === http && isStream(http) ? [http] : [],
    );
    await server.wire.until(() => exchanges.every(({ end }) => end), server.wire.patienceMs);
    const open = exchanges.find(({ end }) => !end || end.outcome === "aborted");
    return open
      ? fail(
          `The stream for ${nameOfExchange(open)} stayed open after its response.`,
          "the end of the stream",
          "an open stream",
          open,
        )
      : exchanges[0] && pass;
  },
});

const priming = rule({
  id: "sse/priming-event",
  title: "A request's stream begins with an event that has an id and no data",
  level: "should",
  revisions: revisionsWith("primingEvents"),
  transports,
  spec: SENDING,
  fix: "Begin each stream with an `id` and an empty `data` field, so that a client can resume it from the start.",
  faults: ["skip-priming-event"],
  yieldsTo: ["sse/framing", "http/stream-has-response"],
  onExchangeEnd(exchange) {
    const first = exchange.frames.find(({ id, data }) => id !== undefined || data !== undefined);
    if (
      !first ||
      soundRequestsOf(exchange).length === 0 ||
      exchange.sent[0]?.method === "initialize" ||
      requestHeader(exchange, HEADER.protocolVersion) === undefined
    )
      return undefined;
    return first.id && !first.data
      ? pass
      : fail(
          `The stream for ${nameOfExchange(exchange)} has no priming event.`,
          "an id with empty data",
          "a message first",
        );
  },
});

const retryField = rule({
  id: "sse/retry-before-closing",
  title: "A connection that is closed early says when to come back",
  level: "should",
  revisions: revisionsWith("primingEvents"),
  transports,
  spec: SENDING,
  fix: "Send a `retry` field before closing a connection whose stream goes on.",
  faults: ["disconnect-without-retry"],
  onExchangeEnd(exchange) {
    if (!wasClosedEarly(exchange) || !exchange.frames.some(({ id }) => id)) return undefined;
    return exchange.frames.some(({ retry }) => retry !== undefined)
      ? pass
      : fail(
          `The connection for ${nameOfExchange(exchange)} was closed early with no retry field.`,
          "a retry field",
          "none",
        );
  },
  yieldsTo: hasResponse.yieldsTo,
});

const noResponseOnGet = rule({
  id: "http/no-response-on-get",
  title: "The GET stream carries no responses",
  level: "must",
  revisions: SESSIONS,
  transports,
  spec: LISTENING,
  fix: "Send a response only on the stream of the POST that asked, or on that stream when it is resumed.",
  faults: ["copy-response-to-get"],
  onMessage(message) {
    const { http, kind } = message;
    if (http?.request.method !== "GET" || !isStream(http) || isResumed(http)) return undefined;
    return isAnswer(kind)
      ? fail(
          `${capitalized(nameOfMessage(message))} came on the GET stream.`,
          "requests and notifications only",
          "a response",
        )
      : pass;
  },
});

const noBroadcast = rule({
  id: "http/no-broadcast",
  title: "A message is sent on one stream only",
  level: "must",
  revisions: SESSIONS,
  transports,
  spec: "basic/transports#multiple-connections",
  fix: "Pick one stream for each message, even when the client has several open.",
  faults: ["broadcast-notifications"],
  async probe(server) {
    const run = quickestRun(
      server,
      ({ heard, durationMs }) => heard.some(({ http }) => http?.request.method === "GET") && durationMs < SLOW_TOOL_MS,
    );
    const session = await server.session();
    if (!run || !session.stream || !isStream(session.stream)) return;
    const second = await session.listen();
    if (isStream(second)) await runTool(server, run).then(() => server.wire.pause(server.wire.graceMs));
    server.run.connector.port?.abort(second);
  },
  onEntry({ entry, http, messages: [message] }, { memory }): Outcome {
    const recent = memory(() => new Map<string, WireMessage>());
    // The same words may rightly be said again for another request.
    if (entry.kind === "http-request" && message?.kind === "request") recent.clear();
    if (entry.kind !== "sse-frame" || !http || message?.method === undefined || isResumed(http)) return undefined;
    const twin = recent.get(message.text);
    remember(recent, message.text, message, 32);
    const isCopy =
      twin?.http &&
      twin.http !== http &&
      http.request.seq < twin.entry.seq &&
      [twin.http, http].some(({ request }) => request.method === "GET") &&
      entry.at - twin.entry.at < 1000;
    return isCopy ? fail(`The same ${message.method} came on two streams.`, "one stream", "two streams", twin) : pass;
  },
});

const relatedOnOwnStream = rule({
  id: "http/related-on-own-stream",
  title: "Progress comes on the stream of its own request",
  level: { "2025-03-26": "should", "2026-07-28": "must" },
  revisions: STREAMABLE,
  transports,
  spec: { "2025-03-26": LISTENING, "2026-07-28": "basic/transports/streamable-http#receiving-messages" },
  fix: "Answer with `text/event-stream`, and send what belongs to the request there.",
  faults: ["progress-on-get-stream"],
  yieldsTo: ["http/no-broadcast", "subscriptions/only-requested"],
  onMessage(message) {
    const { method, call, http } = message;
    if (
      method !== "notifications/progress" ||
      !call ||
      !http ||
      isResumed(http) ||
      taskIn(call.response) ||
      dig(call.params, "task")
    )
      return undefined;
    if (http === call.request.http || call.progress.some((other) => other.http === call.request.http)) return pass;
    const where = http.request.method === "GET" ? "the GET stream" : "another request's stream";
    return fail(`Progress for ${nameOfMessage(call.request)} came on ${where}.`, "the request's own stream", where);
  },
});

const unbuffered = rule({
  id: "sse/no-proxy-buffering",
  title: "A stream tells proxies not to buffer it",
  level: "should",
  revisions: STATELESS,
  transports,
  spec: "basic/transports/streamable-http#receiving-messages",
  fix: "Send `X-Accel-Buffering: no` with every event stream.",
  faults: ["allow-proxy-buffering"],
  // Not a hook: a log that a page wrote lacks the headers that the page couldn't read.
  async probe(server) {
    const { heard } = await server.session();
    const calls = [...server.toolRuns.flatMap((run) => run.calls), ...(await server.listing("tools")).pages];
    const streams = [...heard, ...calls.map(({ request }) => request)].flatMap(({ http }) =>
      http && isStream(http) ? [http] : [],
    );
    const buffered = streams.find((stream) => responseHeader(stream, "x-accel-buffering")?.toLowerCase() !== "no");
    if (!buffered) return streams.length > 0 ? pass : undefined;
    if (server.wire.options.restrictedFetch) return notChecked("A page can't read that header.");
    if (/nginx|openresty/i.test(responseHeader(buffered, "server") ?? ""))
      return notChecked("The proxy in front of the server takes that header out.");
    return fail(
      `The stream for ${nameOfExchange(buffered)} lacks X-Accel-Buffering: no.`,
      "X-Accel-Buffering: no",
      "no such header",
      buffered,
    );
  },
});

export const STREAM_RULES: Rule[] = [
  hasResponse,
  streamEnds,
  priming,
  retryField,
  noResponseOnGet,
  noBroadcast,
  relatedOnOwnStream,
  unbuffered,
];
