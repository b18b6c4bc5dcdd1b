import { remember } from "../../../../protocol/collections/maps.ts";
import { briefly } from "../../../../protocol/json/problem.ts";
import { between, revisionsWith } from "../../../../protocol/mcp/revisions.ts";
import { HEADER, headerValue, JSON_TYPE, mediaTypeOf, SSE_TYPE } from "../../../../protocol/transport/http.ts";
import type { HttpExchange } from "../../../../protocol/wire/traffic.ts";
import { breaks, fail, type Outcome, pass } from "../../outcome.ts";
import type { Rule } from "../../rule.ts";
import { SDK_1 } from "../grounds.ts";
import { httpPage, SESSIONS, STREAMABLE } from "../shared.ts";
import { clientRule, hasHandshake, isWholeAndPrivate, methodOrResponse, postOf } from "./shared.ts";

const POSTING = httpPage("sending-messages-to-the-server", "sending-messages");
const VERSIONED_SESSIONS = between("2025-06-18", "2025-11-25");
/** Requests that were already on their way when a 404 was sent can't have known of it. */
const IN_FLIGHT_MS = 1000;
/** Timers and logs are not exact. */
const CLOCK_SLACK_MS = 50;

function expectAccept({ request }: HttpExchange, wanted: string[]): Outcome {
  const accept = headerValue(request.headers, "accept");
  const listed = (accept ?? "").split(",").map((range) => range.split(";", 1)[0]?.trim().toLowerCase());
  const missing = wanted.filter((type) => !listed.includes(type));
  if (missing.length === 0) return pass;
  const said = `The Accept header of the client's ${request.method} doesn't list ${missing.join(" or ")}.`;
  return fail(said, `Accept: ${wanted.join(", ")}`, accept === undefined ? "no Accept header" : `Accept: ${accept}`);
}

function sessionOf({ request }: HttpExchange): string | undefined {
  return headerValue(request.headers, HEADER.sessionId);
}

export const CLIENT_HTTP_RULES: Rule[] = [
  clientRule({
    id: "client/accept-header",
    title: "A POST accepts both JSON and an event stream, and a GET an event stream",
    level: "must",
    revisions: STREAMABLE,
    transports: ["http"],
    spec: POSTING,
    fix: `Send "Accept: ${JSON_TYPE}, ${SSE_TYPE}", and be ready for either.`,
    onEntry(step) {
      const { entry, http } = step;
      if (!http || entry !== http.request) return undefined;
      if (postOf(step)) return breaks(expectAccept(http, [JSON_TYPE, SSE_TYPE]), SDK_1);
      return http.request.method === "GET" && sessionOf(http) ? expectAccept(http, [SSE_TYPE]) : undefined;
    },
  }),

  clientRule({
    id: "client/content-type",
    title: "A POST says that it is JSON",
    level: "advice",
    revisions: STREAMABLE,
    transports: ["http"],
    spec: POSTING,
    fix: `Send "Content-Type: ${JSON_TYPE}". Many servers answer anything else with 415.`,
    onEntry(step) {
      const headers = postOf(step)?.request.headers;
      if (!headers) return undefined;
      const actual = mediaTypeOf(headers) || "no Content-Type";
      return actual === JSON_TYPE ? pass : breaks(fail(`The client's POST has ${actual}.`, JSON_TYPE, actual), SDK_1);
    },
  }),

  clientRule({
    id: "client/session-header",
    title: "The client sends the session id with every request after initialize",
    level: "must",
    revisions: SESSIONS,
    transports: ["http"],
    spec: "basic/transports#session-management",
    fix: `Keep the ${HEADER.sessionId} header of the answer to initialize, and send it from then on.`,
    onEntry(step, { conversation, sharedMemory }) {
      const handshakes = sharedMemory(() => new Map<string, HttpExchange>());
      const opening = conversation.initialize?.request.http;
      if (opening && step.entry === opening.response) {
        if (conversation.sessionId === undefined) handshakes.delete(opening.request.url);
        else remember(handshakes, opening.request.url, opening);
      }
      const post = postOf(step);
      const [message] = step.messages;
      const handshake = post && handshakes.get(post.request.url);
      if (!handshake || !message || message.kind === "invalid" || message.method === "initialize") return undefined;
      if (sessionOf(post) !== undefined) return pass;
      if (message.method === "server/discover") return undefined;
      const said = `The server gives out session ids, but the client sent ${methodOrResponse(message)} without one.`;
      return breaks(fail(said, `an ${HEADER.sessionId} header`, "no such header", handshake), SDK_1);
    },
  }),

  clientRule({
    id: "client/new-session-after-404",
    title: "After a 404, the client starts a new session without the old id",
    level: "must",
    revisions: SESSIONS,
    transports: ["http"],
    spec: "basic/transports#session-management",
    fix: `On a 404, forget the session id and send initialize with no ${HEADER.sessionId} header.`,
    onEntry(step, { memory }) {
      const { entry, http, messages } = step;
      if (http?.request.method !== "POST" || sessionOf(http) === undefined) return undefined;
      const notes = memory((): { refusal?: HttpExchange } => ({}));
      if (entry.kind === "http-response") {
        // A session that goes on working wasn't what the 404 was about.
        notes.refusal = entry.status === 404 ? (notes.refusal ?? http) : undefined;
        const refusedAt = notes.refusal?.response?.at;
        if (refusedAt === undefined || notes.refusal === http) return undefined;
        if (http.sent[0]?.method !== "initialize" && http.request.at - refusedAt < IN_FLIGHT_MS) return undefined;
        return fail(
          "The client went on using a session id that had got 404.",
          "initialize with no session id",
          "the old id again",
          notes.refusal,
        );
      }
      return messages.length > 0 && !notes.refusal ? pass : undefined;
    },
  }),

  clientRule({
    id: "client/version-header",
    title: `The client sends ${HEADER.protocolVersion} with every request after initialize`,
    level: "must",
    revisions: VERSIONED_SESSIONS,
    transports: ["http"],
    spec: "basic/transports#protocol-version-header",
    fix: `Send the negotiated revision as ${HEADER.protocolVersion} on each POST, GET and DELETE.`,
    onEntry({ entry, messages }, context) {
      const { conversation, revision } = context;
      if (entry.kind !== "http-request" || !hasHandshake(conversation) || !isWholeAndPrivate(context)) return undefined;
      if (messages[0]?.method === "initialize") return undefined;
      if (headerValue(entry.headers, HEADER.protocolVersion) !== undefined) return pass;
      const said = `The client's ${messages[0]?.method ?? entry.method} has no ${HEADER.protocolVersion} header.`;
      return fail(said, `${HEADER.protocolVersion}: ${revision}`, "no such header");
    },
  }),

  clientRule({
    id: "client/version-header-is-negotiated",
    title: `${HEADER.protocolVersion} names the revision that was negotiated`,
    level: "should",
    revisions: VERSIONED_SESSIONS,
    transports: ["http"],
    spec: "basic/transports#protocol-version-header",
    fix: "Send the protocolVersion of the server's answer to initialize, not the one that you asked for.",
    onEntry({ entry, messages }, context) {
      const sent = entry.kind === "http-request" ? headerValue(entry.headers, HEADER.protocolVersion) : undefined;
      const agreed = context.conversation.revision;
      if (sent === undefined || !agreed || messages[0]?.method === "initialize" || !isWholeAndPrivate(context))
        return undefined;
      return sent === agreed
        ? pass
        : fail(`The session speaks ${agreed}, but the header says ${briefly(sent)}.`, agreed, sent);
    },
  }),

  clientRule({
    id: "client/waits-for-retry",
    title: "The client waits as long as retry says before it reconnects",
    level: "must",
    revisions: revisionsWith("primingEvents"),
    transports: ["http"],
    spec: "basic/transports#sending-messages-to-the-server",
    fix: "When a stream that sent a retry field is closed, wait that many milliseconds before the GET.",
    onEntry({ entry, http }, { memory }) {
      const closed = memory(() => new Map<string, { at: number; retry: number }>());
      if (entry.kind === "http-end" && entry.outcome === "complete" && http) {
        const id = http.frames.findLast((frame) => frame.id)?.id;
        const retry = http.frames.findLast((frame) => frame.retry)?.retry;
        if (id && retry) remember(closed, id, { at: entry.at, retry });
      }
      const stream = entry.kind === "http-request" && closed.get(headerValue(entry.headers, HEADER.lastEventId) ?? "");
      if (!stream) return undefined;
      const waited = Math.round(entry.at - stream.at);
      if (waited >= stream.retry - CLOCK_SLACK_MS) return pass;
      return fail(
        `The client reconnected after ${waited} ms, though retry said ${stream.retry}.`,
        `${stream.retry} ms or more`,
        `${waited} ms`,
      );
    },
  }),
];
