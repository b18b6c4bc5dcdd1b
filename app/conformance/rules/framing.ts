// How messages are cut from a stream of bytes: SSE events, the older HTTP+SSE transport, and the lines of stdio.

import { dig, stringifyJson, tryParseJson } from "../../../protocol/json/json.ts";
import { briefly } from "../../../protocol/json/problem.ts";
import { has, type Revision, specUrl } from "../../../protocol/mcp/revisions.ts";
import { isWebUrl, JSON_TYPE, mediaTypeOf, SSE_TYPE } from "../../../protocol/transport/http.ts";
import { isAnswered, isStream, isTurnedAway } from "../../../protocol/wire/answers.ts";
import type { HttpExchange, TrafficStep } from "../../../protocol/wire/traffic.ts";
import type { EntryOf } from "../../../protocol/wire/wire-log.ts";
import { nameOfExchange, statusLine } from "../../driver/describe.ts";
import { ProcessLink } from "../../driver/links.ts";
import type { Failure } from "../outcome.ts";
import { breaks, fail, gotInstead, lowered, type Outcome, pass } from "../outcome.ts";
import { type Rule, rule } from "../rule.ts";
import { SLOW_TOOL_MS } from "../run/tool-calls.ts";
import { breaksCall, breaksClients, reported, SDK_1 } from "./grounds.ts";
import { succeeded } from "./http.ts";
import { HANDSHAKE, isMcp, requestHeader, soundRequestsOf, unlessInternal } from "./shared.ts";

const HTTP_WITH_SSE = specUrl("2024-11-05", "basic/transports#http-with-sse");
const STDIO = { "2024-11-05": "basic/transports#stdio", "2026-07-28": "basic/transports/stdio" };
const STRAY_LINE = reported("Claude Desktop", "2026-02", "pnocera/bookstack-mcp-server/issues/3");
const ORPHANS = reported("Claude Code", "2026-07", "ProxymanApp/Proxyman/issues/2727");
const EXIT_MS = 2000;
const LONG_LINE = 100_000;
const LINE_HINTS: [RegExp, string][] = [
  [/^\uFEFF/, " It begins with a byte order mark."],
  [/^\s*[{[]\s*$/, " A message seems to span several lines."],
  [/^content-length:/i, " That is the framing of LSP; MCP has none but the newline."],
];

/** What a frame holds in place of one JSON-RPC message in a `message` event. */
function frameProblem({ event, data, raw }: EntryOf<"sse-frame">, { conversation }: HttpExchange): string | undefined {
  if (data === undefined) return /^\s*[{[]/m.test(raw) ? "JSON that is not in a data field" : undefined;
  const value = tryParseJson(data);
  const isMessage = [value]
    .flat()
    .some((each) => dig(each, "jsonrpc") !== undefined || dig(each, "result") !== undefined);
  if (event && event !== "message")
    return isMessage ? `a message in an event named ${briefly(event)}, which clients don't listen for` : undefined;
  const isEndpoint = conversation.transport !== "sse" && /^(\/|https?:)/.test(data) && !conversation.initialize;
  return data.trim() === "" || isMessage || isEndpoint
    ? undefined
    : `data that is not one JSON-RPC message: ${briefly(data)}`;
}

/** A response that clients can't read. They ask for it again if the stream has event ids. */
function losing(failure: Failure, { frames, sent, conversation }: HttpExchange): Failure {
  return frames.some(({ id }) => id) ? failure : breaksCall(failure, sent[0]?.call ?? conversation.initialize);
}

const framing = rule({
  id: "sse/framing",
  title: "Each event holds one message as its data, and ends with a blank line",
  level: "must",
  transports: ["http", "sse"],
  spec: {
    "2024-11-05": HTTP_WITH_SSE,
    "2025-03-26": "basic/transports#sending-messages-to-the-server",
    "2026-07-28": "basic/transports/streamable-http#receiving-messages",
  },
  fix: "Write `data: ` before every line of the JSON and a blank line after it, under the event name `message` or none. Keep-alives are comments.",
  faults: ["non-json-event", "unfinished-event"],
  yieldsTo: ["jsonrpc/envelope"],
  onEntry(step, { revision, conversation }) {
    const outcome = judgeFrames(step);
    // That revision's text is about its own transport.
    return conversation.transport === "http" && !has(revision, "streamableHttp") ? lowered(outcome, "advice") : outcome;
  },
});

function judgeFrames({ entry, http }: TrafficStep): Outcome {
  if (!http || !isMcp(http) || !isStream(http)) return undefined;
  const isCut =
    entry.kind === "http-end" &&
    /"jsonrpc"/.test(entry.unfinished ?? "") &&
    (entry.outcome === "complete" || tryParseJson(entry.unfinished?.match(/^data: ?(.*)$/m)?.[1] ?? "") !== undefined);
  if (isCut && /^\s*[{[]/.test(entry.unfinished ?? "")) {
    const said = `The answer to ${nameOfExchange(http)} is bare JSON under the type ${SSE_TYPE}, so clients drop it.`;
    const fix = `Send it as \`${JSON_TYPE}\`, or write \`data: \` before the JSON and a blank line after it.`;
    return losing({ ...fail(said, "an event", "bare JSON"), fix }, http);
  }
  if (isCut)
    return losing(
      fail(
        "A stream's last event lacks the blank line that ends it, so clients drop it.",
        "a blank line after each event",
        "none",
      ),
      http,
    );
  if (entry.kind !== "sse-frame") return undefined;
  const problem = frameProblem(entry, http);
  if (!problem) return pass;
  const failure = fail(`An event stream has ${problem}.`, "one JSON-RPC message in each event", problem, entry);
  return /"(result|error)"\s*:/.test(entry.raw) ? losing(failure, http) : failure;
}

const endpointFirst = rule({
  id: "sse/endpoint-first",
  title: "An HTTP+SSE stream begins by naming the address for messages",
  level: "must",
  revisions: HANDSHAKE,
  transports: ["sse"],
  spec: HTTP_WITH_SSE,
  fix: "Send an `endpoint` event first, with the bare address as its data, as `text/event-stream`.",
  faults: ["message-before-endpoint"],
  onEntry({ entry, http }): Outcome {
    if (entry.kind !== "sse-frame" || entry.event !== "endpoint" || !http) return undefined;
    const { data = "" } = entry;
    const isAddress =
      !/^["{]|\s/.test(data.trim()) &&
      URL.canParse(data, http.request.url) &&
      isWebUrl(new URL(data, http.request.url).href);
    if (!isAddress)
      return breaks(
        fail(`The endpoint event holds ${briefly(data)}, which is not an address.`, "a URI", briefly(data)),
        SDK_1,
      );
    const first = http.frames.find((frame) => frame.data);
    return first === entry
      ? pass
      : lowered(
          fail(
            "Another event came before the endpoint event.",
            "the endpoint event first",
            `an event named ${briefly(first?.event ?? "message")}`,
          ),
          "advice",
        );
  },
});

const takesPosts = rule({
  id: "sse/endpoint-takes-posts",
  title: "The named address takes messages, and the answers come on the stream",
  level: "must",
  revisions: HANDSHAKE,
  transports: ["sse"],
  spec: HTTP_WITH_SSE,
  fix: "Name an address that works from outside, path prefix included. Accept each POST there, and send its response as an event.",
  faults: ["answer-in-post-body"],
  onExchangeEnd(exchange, { conversation }) {
    const [call] = soundRequestsOf(exchange);
    if (!call || conversation.ended || isTurnedAway(exchange) || requestHeader(exchange, "origin")) return undefined;
    if (call.method === "initialize" && !succeeded(exchange))
      return breaks(
        unlessInternal(
          exchange,
          gotInstead(
            "A POST to the address that the server named",
            "HTTP 202",
            statusLine(exchange),
            conversation.stream,
          ),
        ),
        SDK_1,
      );
    const isInBody =
      succeeded(exchange) && call.response?.http === exchange && mediaTypeOf(exchange.response.headers) !== SSE_TYPE;
    return isInBody
      ? breaksCall(
          fail(
            `The response to ${nameOfExchange(exchange)} came in the body of the POST.`,
            "an event on the stream",
            "a body",
          ),
          call,
        )
      : pass;
  },
});

const onlyMessages = rule({
  id: "stdio/only-messages",
  title: "Each line of stdout is one MCP message",
  level: "must",
  transports: ["stdio"],
  spec: STDIO,
  fix: "Log to stderr. Write each message as compact JSON on one line, ended by a newline.",
  faults: ["log-to-stdout", "pretty-print"],
  onMessage({ entry, text, value, kind }, { history, revision }) {
    if (kind !== "invalid" || dig(value, "jsonrpc") !== undefined) {
      if (entry.kind !== "stdio" || !entry.unterminated) return pass;
      const failure = fail("The last message on stdout has no newline after it.", "a newline", "none");
      return kind === "notification" || history.hasSentMalformed ? failure : breaksClients(failure, revision);
    }
    const actual = text.trim() === "" ? "an empty line" : `the line ${briefly(text)}`;
    const hint = LINE_HINTS.find(([pattern]) => pattern.test(text))?.[1] ?? "";
    // The call at work is what a repeat line has to send.
    const working = history.latest?.call?.response ? undefined : history.latest;
    const failure = fail(
      `stdout has ${actual}, which is not an MCP message.${hint}`,
      "one JSON-RPC message",
      actual,
      working,
    );
    // A host is past caring once it has closed stdin, and would not have sent what a probe did.
    if (text.trim() === "" || history.isInputClosed || history.hasSentMalformed || history.hasSentBatch) return failure;
    // The official clients pass over a stray line, and so lose a response that is a part of it.
    const losesResponse = /"jsonrpc"\s*:/.test(text) && !/"method"\s*:/.test(text) && history.pending.size > 0;
    return losesResponse ? breaksClients(failure, revision) : breaks(failure, STRAY_LINE);
  },
});

const readsLines = rule({
  id: "stdio/reads-lines",
  title: "Messages are told apart by newlines, however the bytes arrive",
  level: "must",
  transports: ["stdio"],
  spec: STDIO,
  fix: "Collect stdin until a newline. One read may hold a part of a message, or several.",
  faults: ["drop-long-lines"],
  yieldsTo: ["jsonrpc/envelope", "jsonrpc/same-id"],
  stage: "hazardous",
  async probe(server) {
    const session = await server.session();
    const { link } = session;
    const method = server.harmlessMethod;
    if (
      !(link instanceof ProcessLink) ||
      !(await session.request(method, undefined, { waitMs: server.wire.patienceMs })).response
    )
      return undefined;
    const line = (meta?: Record<string, string>): string =>
      `${stringifyJson(session.message(method, undefined, { meta }))}\n`;
    const text = line() + line() + line({ "com.example/padding": "x".repeat(LONG_LINE) });
    link.write(text.slice(0, 20));
    await server.wire.pause(5);
    const sent = link.write(text.slice(20));
    const waiting = (): (typeof sent)[number] | undefined => sent.find(({ call }) => !call?.response);
    await server.wire.until(() => !waiting() || session.hasEnded, server.wire.silenceMs);
    const lost = waiting();
    if (!lost || session.hasEnded) return lost ? undefined : pass;
    const how = ["arrived in two pieces", "arrived together with another", "was 100 kB long"][sent.indexOf(lost)];
    const failure = fail(`A request that ${how} got no answer.`, "a response", "none", lost);
    // No size is specified, and silence shows a loss only if a later request is answered.
    if (lost === sent.at(-1) || !isAnswered(await server.run.watchdog.roundTrip(session)))
      return lowered(failure, "advice");
    return lost.call?.response ? undefined : breaksClients(failure, server.revision);
  },
});

/** It rests on a wait, so it must not fail a run by default, as a harmful SHOULD would. */
function orphaning(outcome: Outcome, revision: Revision): Outcome {
  return has(revision, "handshake") ? breaks(outcome, ORPHANS) : outcome;
}

const exitsOnEof = rule({
  id: "stdio/exits-when-input-closes",
  title: "The server exits when its stdin is closed",
  level: { "2024-11-05": "advice", "2026-07-28": "should" },
  transports: ["stdio"],
  spec: { "2024-11-05": "basic/lifecycle#stdio", "2026-07-28": "basic/transports/stdio#shutdown" },
  fix: "Stop timers and exit at the end of stdin. Otherwise the host has to kill the server, or leaves it running.",
  faults: ["ignore-closed-stdin"],
  stage: "final",
  async probe(server) {
    // What it does once it does in every revision, and waiting in vain is slow.
    const known = server.once("exit on closed stdin", (): { outcome?: Outcome } => ({}));
    if (known.outcome?.status === "fail") return orphaning(known.outcome, server.revision);
    // A server may first finish the calls that are still running, so one that has had a slow call is not the one to ask.
    const isBusy = server.toolRuns.some(
      ({ calls, durationMs }) => !calls.at(-1)?.response || durationMs > SLOW_TOOL_MS,
    );
    const session = isBusy ? await server.open() : await server.session();
    if (isBusy) await server.run.watchdog.roundTrip(session);
    if (!(session.link instanceof ProcessLink)) return undefined;
    session.link.process.closeInput();
    const closing = server.wire.latest.entry;
    // A runtime that is slow to start, or a busy machine, is slow to stop too.
    const { request, response } = session.opening ?? {};
    const startMs = request && response ? response.entry.at - request.entry.at : 0;
    const waitMs = Math.min(Math.max(EXIT_MS, startMs), server.wire.timeoutMs);
    const hasExited = await server.wire.until(() => session.hasEnded, waitMs);
    known.outcome = hasExited
      ? pass
      : fail("The server kept running after its stdin was closed.", "an exit", "a running process", closing);
    return orphaning(known.outcome, server.revision);
  },
});

export const FRAMING_RULES: Rule[] = [framing, endpointFirst, takesPosts, onlyMessages, readsLines, exitsOnEof];
