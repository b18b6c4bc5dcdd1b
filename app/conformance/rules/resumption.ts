import { remember } from "../../../protocol/collections/maps.ts";
import { briefly } from "../../../protocol/json/problem.ts";
import { HEADER } from "../../../protocol/transport/http.ts";
import { isStream } from "../../../protocol/wire/answers.ts";
import type { HttpExchange, WireCall } from "../../../protocol/wire/traffic.ts";
import type { WireEntry } from "../../../protocol/wire/wire-log.ts";
import { nameOfExchange } from "../../driver/describe.ts";
import { fail, type Outcome, pass } from "../outcome.ts";
import { type Rule, rule } from "../rule.ts";
import { rerunIfQuick } from "../run/reruns.ts";
import type { Subject } from "../run/subject.ts";
import { quickestRun } from "../run/tool-calls.ts";
import { isMcp, requestHeader, SESSIONS } from "./shared.ts";
import { isResumed } from "./streams.ts";

const RESUMING = "basic/transports#resumability-and-redelivery";

function firstEventId(calls: readonly WireCall[]): string | undefined {
  return calls.flatMap(({ request }) => request.http?.frames ?? []).find(({ id }) => id)?.id;
}

function openResumableStream(server: Subject): Promise<void> {
  const run = quickestRun(server, ({ calls }) => firstEventId(calls) !== undefined);
  return rerunIfQuick(server, run);
}

const uniqueEventIds: Rule = rule({
  id: "sse/unique-event-ids",
  title: "An event id is used only once in a session",
  level: "must",
  revisions: SESSIONS,
  transports: ["http"],
  spec: RESUMING,
  fix: "Make each id from the stream's own id and a counter.",
  faults: ["reuse-event-ids"],
  async probe(server) {
    // Earlier probes may have opened a second stream already.
    if (!server.scoreboard.hasJudged(uniqueEventIds)) await openResumableStream(server);
  },
  onEntry({ entry, http }, { memory }): Outcome {
    if (entry.kind !== "sse-frame" || !entry.id || !http || !isMcp(http)) return undefined;
    const seen = memory((): { used: Map<string, WireEntry>; firstPost?: HttpExchange } => ({ used: new Map() }));
    const earlier = seen.used.get(entry.id);
    if (earlier && !isResumed(http))
      return fail(
        `Two events have the id ${briefly(entry.id)}.`,
        "a new id",
        `${briefly(entry.id)} again`,
        earlier,
        entry,
      );
    remember(seen.used, entry.id, entry, 1000);
    if (http.request.method !== "POST") return undefined;
    // The usual mistake is to number each request's stream by itself, which one such stream can't show.
    seen.firstPost ??= http;
    return http === seen.firstPost ? undefined : pass;
  },
});

const replaysOwnStream = rule({
  id: "http/replays-own-stream",
  title: "Resuming a stream replays nothing from another",
  level: "must",
  revisions: SESSIONS,
  transports: ["http"],
  spec: RESUMING,
  fix: "Keep events by stream, and after `Last-Event-ID` replay only those of the stream that the id belongs to.",
  faults: ["replay-other-streams"],
  stage: "hazardous",
  async probe(server) {
    const calls = [await server.anyAnswer("ping"), ...server.toolRuns.flatMap((run) => run.calls)];
    const session = await server.session();
    let id = firstEventId(calls.filter(({ request }) => request.conversation === session.conversation));
    if (id === undefined) {
      // The session in which the tools ran may have ended. It takes one stream to resume, and a later one.
      const before = session.calls.length;
      await openResumableStream(server);
      await openResumableStream(server);
      id = firstEventId(session.calls.slice(before));
    }
    if (id === undefined) return undefined;
    await server.request("ping");
    const resumed = await session.listen({ [HEADER.lastEventId]: id });
    await server.wire.until(() => resumed.end, server.wire.graceMs * 2);
    server.run.connector.port?.abort(resumed);
    return isStream(resumed) ? pass : undefined;
  },
  onEntry({ entry, http, messages }, { memory, history }): Outcome {
    if (entry.kind !== "sse-frame" || !http) return undefined;
    const streams = memory(() => new Map<string, HttpExchange>());
    const origin = isResumed(http) ? streams.get(requestHeader(http, HEADER.lastEventId) ?? "") : http;
    const earlier = entry.id ? streams.get(entry.id) : undefined;
    if (entry.id && origin && !earlier) remember(streams, entry.id, origin, 1000);
    if (!origin || origin === http) return undefined;
    const answered = messages.map((message) =>
      message.method === undefined ? (message.call ?? history.closedCall(message.id)) : undefined,
    );
    const other = answered.map((call) => call?.request.http).find((carrier) => carrier && carrier !== origin);
    return other
      ? fail(
          `Resuming the stream of ${nameOfExchange(origin)} replayed the response to another request.`,
          "events of that stream only",
          "an event of another stream",
          origin,
          other,
        )
      : pass;
  },
});

export const RESUMPTION_RULES: Rule[] = [uniqueEventIds, replaysOwnStream];
