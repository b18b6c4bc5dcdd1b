import { briefly } from "../../../protocol/json/problem.ts";
import { HEADER } from "../../../protocol/transport/http.ts";
import { isTurnedAway } from "../../../protocol/wire/answers.ts";
import type { HttpExchange } from "../../../protocol/wire/traffic.ts";
import { statusLine } from "../../driver/describe.ts";
import type { Session } from "../../driver/session.ts";
import {
  breaks,
  exposes,
  fail,
  gotInstead,
  lowered,
  notApplicable,
  notChecked,
  type Outcome,
  pass,
} from "../outcome.ts";
import { MADE_UP } from "../reading.ts";
import { type Rule, rule } from "../rule.ts";
import type { Subject } from "../run/subject.ts";
import { reported, SDK_1 } from "./grounds.ts";
import { sendHarmless, succeeded } from "./http.ts";
import {
  countsUp,
  expectStatus,
  hasCredentials,
  isMcp,
  requestHeader,
  responseHeader,
  SESSIONS,
  unlessInternal,
  whyGuessable,
} from "./shared.ts";

type SessionRule = Omit<Parameters<typeof rule>[0], "spec" | "revisions" | "probe"> & {
  probe?(server: Subject, session: Session): Promise<Outcome>;
};

function sessionRule({ probe, ...about }: SessionRule): Rule {
  return rule({
    revisions: SESSIONS,
    transports: ["http"],
    spec: "basic/transports#session-management",
    ...about,
    async probe(server): Promise<Outcome> {
      const session = await server.session();
      return session.sessionId === undefined
        ? notApplicable("The server issues no session ids.")
        : probe?.(server, session);
    },
  });
}

function sendWithoutSession(server: Subject, session: Session): Promise<HttpExchange | undefined> {
  return server.once(`without session ${server.revision}`, async () => {
    const options = { headers: { [HEADER.sessionId]: undefined }, waitMs: server.wire.patienceMs * 4 };
    const { http } = (await session.request("tools/list", undefined, options)).request;
    if (!http?.response) server.run.connector.port?.abort(http);
    return http?.response && http;
  });
}

function isServed(exchange: HttpExchange): boolean {
  return succeeded(exchange) && !exchange.received.some(({ kind, text }) => kind === "error" && /session/i.test(text));
}

export const SESSION_RULES: Rule[] = [
  sessionRule({
    id: "http/session-id-is-visible-ascii",
    title: "A session id has only visible ASCII characters",
    level: "must",
    fix: "Use only the characters from `!` to `~`, as a UUID does.",
    faults: ["space-in-session-id"],
    onResponse(exchange) {
      const id = exchange.sent[0]?.method === "initialize" ? responseHeader(exchange, HEADER.sessionId) : undefined;
      if (id === undefined) return undefined;
      const [first, ...repeats] = id.split(", ");
      if (repeats.includes(first as string)) {
        const twice = fail(
          `${HEADER.sessionId} came twice. Clients join the two into an id that the server never issued.`,
          "one header",
          "two headers",
        );
        return breaks({ ...twice, fix: "Send the header once. A proxy may be copying it under two spellings." }, SDK_1);
      }
      const bad = id === "" ? "nothing" : /[^\x21-\x7e]/.exec(id)?.[0];
      return bad === undefined
        ? pass
        : fail(`The session id holds ${id === "" ? bad : briefly(bad)}.`, "characters from 0x21 to 0x7E", briefly(bad));
    },
  }),
  sessionRule({
    id: "http/session-id-is-unguessable",
    title: "Session ids are unique and can't be guessed",
    level: "should",
    fix: "Make each id from a secure random source, such as `crypto.randomUUID()`.",
    faults: ["count-session-ids"],
    yieldsTo: ["http/session-id-is-visible-ascii"],
    onResponse(exchange, { sharedMemory }) {
      const notes = sharedMemory((): { last?: string } => ({}));
      const isOpening =
        exchange.sent[0]?.method === "initialize" && succeeded(exchange) && !requestHeader(exchange, HEADER.sessionId);
      const id = isOpening ? responseHeader(exchange, HEADER.sessionId) : undefined;
      // A recording has its session ids masked.
      if (id === undefined || id.startsWith("REDACTED")) return undefined;
      const { last } = notes;
      notes.last = id;
      const isCounted = last !== undefined && countsUp(last, id);
      const why = isCounted ? "counts up from the last one" : whyGuessable(last === undefined ? [id] : [id, last]);
      if (!why) return pass;
      const failure = fail(`The session id ${why}.`, "a unique, random id", `one that ${why}`);
      return isCounted && !hasCredentials(exchange) ? exposes(failure) : failure;
    },
  }),
  sessionRule({
    id: "http/missing-session-is-400",
    title: "A request without the session id that it needs gets 400",
    level: "should",
    fix: "Answer with 400. A 404 tells the client that its session has ended.",
    faults: ["missing-session-gets-404"],
    async probe(server, session) {
      const exchange = await sendWithoutSession(server, session);
      return exchange && !isServed(exchange)
        ? expectStatus(exchange, 400, "a request without the session id")
        : undefined;
    },
  }),
  sessionRule({
    id: "http/session-id-is-required",
    title: "A server that issues session ids requires them",
    level: "advice",
    fix: "Answer a request without the id with 400, or issue no ids. Otherwise a client that loses its id won't notice.",
    faults: ["serve-without-session"],
    async probe(server, session) {
      const exchange = await sendWithoutSession(server, session);
      if (!exchange || !isServed(exchange)) return exchange && pass;
      return fail(
        "The server issues a session id, but serves a request without it.",
        "HTTP 400",
        statusLine(exchange),
        exchange,
      );
    },
  }),
  sessionRule({
    id: "http/unknown-session-is-404",
    title: "A session id that the server doesn't know gets 404",
    level: "advice",
    fix: "Answer with 404, so that clients start a new session. After a restart, every id is such an id.",
    faults: ["unknown-session-gets-400"],
    async probe(server, { sessionId = "" }) {
      // It keeps the form of a real id, so that it is not refused as malformed.
      const forged = /[0-9]/.test(sessionId)
        ? sessionId.replace(/[0-9](?=\D*$)/, (digit) => (digit === "7" ? "3" : "7"))
        : `${MADE_UP}-session`;
      const exchange = await sendHarmless(server, {
        [HEADER.sessionId]: sessionId.length < 12 ? `${MADE_UP}-session` : forged,
      });
      const outcome = expectStatus(exchange, 404, "a request with a session id that was never issued");
      // A server that answers it all the same leaves no client stuck.
      return exchange.sent[0]?.call?.response?.kind === "result"
        ? outcome
        : breaks(outcome, reported("Claude", "2026-08", "DAWNCR0W/affine-mcp-server/issues/301"));
    },
  }),
  sessionRule({
    id: "http/delete-is-2xx-or-405",
    title: "DELETE ends the session, or gets 405",
    level: "advice",
    fix: "End the session and answer with 200 or 204, or answer with 405 if clients may not end sessions.",
    faults: ["delete-gets-500"],
    onResponse(exchange, { conversation }) {
      const { request, response } = exchange;
      const isOwn =
        conversation.initialized &&
        conversation.sessionId !== undefined &&
        (!conversation.ended || conversation.ended === response);
      // A 404 is right if the server had dropped the session already.
      if (
        request.method !== "DELETE" ||
        !isOwn ||
        isTurnedAway(exchange) ||
        response.status === 404 ||
        response.status === 400
      )
        return undefined;
      return succeeded(exchange) || response.status === 405
        ? pass
        : gotInstead("DELETE", "HTTP 200, 204 or 405", statusLine(exchange));
    },
  }),
  sessionRule({
    id: "http/ended-session-is-404",
    title: "A session that has ended gets 404",
    level: "must",
    fix: "Forget the session on DELETE and answer its id with 404.",
    faults: ["keep-ended-session"],
    stage: "final",
    async probe(server, session) {
      server.run.connector.port?.abort(session.stream);
      const ending = await server.http({ method: "DELETE", headers: session.headers });
      if (!succeeded(ending))
        return notChecked(`DELETE got ${statusLine(ending)}, so there is no way to end a session.`);
      const { http } = (
        await session.request("ping", undefined, { waitMs: server.wire.silenceMs, expectsRefusal: true })
      ).request;
      if (http?.response) return undefined;
      server.run.connector.port?.abort(http);
      return lowered(
        fail(
          "After DELETE, a ping in that session got no response; expected 404.",
          "HTTP 404",
          "no response",
          ending,
          http,
        ),
        "advice",
      );
    },
    onResponse(exchange, { conversation: { ended } }) {
      const { request, response, sent } = exchange;
      if (
        !ended ||
        request.seq < ended.seq ||
        !isMcp(exchange) ||
        isTurnedAway(exchange) ||
        sent[0]?.method === "initialize"
      )
        return undefined;
      if (response.status === 404 || (request.method === "GET" && response.status === 405)) return pass;
      return unlessInternal(
        exchange,
        fail(
          `After DELETE, a ${sent[0]?.method ?? request.method} in that session got ${response.status}; expected 404.`,
          "HTTP 404",
          statusLine(exchange),
          ended,
        ),
      );
    },
  }),
];
