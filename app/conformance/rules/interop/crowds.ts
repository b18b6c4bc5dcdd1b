// Clients come several at once, overlap their calls, and leave in the middle.

import type { JsonObject } from "../../../../protocol/json/json.ts";
import { headerParamsOf } from "../../../../protocol/mcp/routing-headers.ts";
import { isSuccess } from "../../../../protocol/transport/http.ts";
import { hasWorked, isAnswered, isSessionGone, isStream, isTurnedAway } from "../../../../protocol/wire/answers.ts";
import type { WireCall } from "../../../../protocol/wire/traffic.ts";
import { wasAccepted } from "../../../driver/connector.ts";
import { answerText, nameOf, statusLine } from "../../../driver/describe.ts";
import type { Session } from "../../../driver/session.ts";
import { breaks, exposes, fail, gotInstead, notChecked, type Outcome, pass } from "../../outcome.ts";
import { type Rule, rule } from "../../rule.ts";
import type { Subject, ToolRun } from "../../run/subject.ts";
import { quickestRuns } from "../../run/tool-calls.ts";
import { breaksClients, reported, SDK_1 } from "../grounds.ts";
import { HANDSHAKE, JSON_RPC, STREAMABLE } from "../shared.ts";
import { aside, freeTextArgumentOf, isRepeatable, oncePerEra } from "./shared.ts";

const MANY_CLIENTS = {
  "2024-11-05": "basic/transports#http-with-sse",
  "2025-03-26": "basic/transports#streamable-http",
  "2026-07-28": "basic/transports/streamable-http",
};
const NO_TOOL = "It takes a quick, read-only tool that works with made-up arguments.";
const MARKS = ["mcpscopefirst", "mcpscopesecond"] as const;
const MAX_TOOLS_TRIED = 2;

/** The slower a tool, the longer two calls of it overlap. */
function slowestRuns(server: Subject): ToolRun[] {
  return quickestRuns(server, (run) => isRepeatable(run) && hasWorked(run.calls[0])).reverse();
}

/** Sends a call and doesn't wait for it. */
function startCall(session: Session, { name, tool }: ToolRun, args: JsonObject, id?: number): Promise<WireCall> {
  const { params: headerParams } = headerParamsOf(tool.inputSchema);
  return session.request("tools/call", { name, arguments: args }, { id, headerParams, waitMs: 0 });
}

const secondClient = rule({
  id: "interop/second-client",
  title: "A second client can connect while the first stays connected",
  level: "advice",
  revisions: HANDSHAKE,
  transports: ["http", "sse"],
  spec: MANY_CLIENTS,
  fix: "Make a new server object and transport for each session, and look them up by session id. A host that reconnects is a second client too.",
  faults: ["one-session-only"],
  stage: "ordinary",
  // A server may end a session at any time, so it has to happen twice.
  probe: aside(async (server) => {
    const outcome = await connectBeside(server);
    return outcome?.status === "fail" ? connectBeside(server) : outcome;
  }),
});

async function connectBeside(server: Subject): Promise<Outcome> {
  const { connector, watchdog } = server.run;
  const first = await server.session();
  if (!hasWorked(await watchdog.roundTrip(first))) return undefined;
  const { session, stream } = await connector.open(server.revision);
  const exchange = session?.opening?.request.http ?? stream;
  if (!exchange?.response || isTurnedAway(exchange)) return undefined;
  if (!wasAccepted(session?.opening)) {
    const got = session?.opening ? answerText(session.opening) : statusLine(exchange);
    const message = `While one client was connected, a second one got ${got}.`;
    return breaks(fail(message, "a session", got, session?.opening ?? exchange, first.opening), SDK_1);
  }
  const again = await watchdog.roundTrip(first);
  await connector.close(session);
  if (hasWorked(again) || isTurnedAway(again.request.http)) return pass;
  const message = `Once a second client had connected, the first one's ${again.method} got ${answerText(again)}.`;
  return breaks(fail(message, "a result", answerText(again), again, session.opening), SDK_1);
}

const ownAnswers = rule({
  id: "interop/own-answers",
  title: "Two clients that use the same request id each get their own answer",
  level: "advice",
  transports: ["http", "sse"],
  spec: MANY_CLIENTS,
  fix: "Ids are unique only within one client. Keep waiting requests by connection, and share no transport between clients.",
  faults: ["shared-id-table"],
  needs: "tools",
  unseen: () => NO_TOOL,
  stage: "disruptive",
  probe: oncePerEra(async (server) => {
    // Only a tool that takes text can show whose answer is whose, and the slowest overlaps most surely.
    const all = slowestRuns(server);
    const runs = [...new Set([...all.filter(freeTextArgumentOf).slice(0, MAX_TOOLS_TRIED), ...all.slice(0, 1)])];
    if (runs.length === 0) return undefined;
    const [first, second] = [await server.session(), await server.open()];
    try {
      if (!hasWorked(await server.run.watchdog.roundTrip(first))) return notChecked("It takes two sessions at once.");
      let outcome: Outcome;
      for (const run of runs) if (outcome?.status !== "fail") outcome = await collide(server, [first, second], run);
      return outcome;
    } finally {
      await server.run.connector.close(second);
    }
  }),
});

async function collide(server: Subject, sessions: [Session, Session], run: ToolRun): Promise<Outcome> {
  const { wire } = server;
  const key = freeTextArgumentOf(run);
  const id = wire.nextId();
  const calls: WireCall[] = [];
  for (const [index, session] of sessions.entries())
    calls.push(await startCall(session, run, { ...run.args, ...(key && { [key]: MARKS[index] }) }, id));
  const [one, other] = calls as [WireCall, WireCall];
  const answerOf = ({ request, response }: WireCall): string | undefined =>
    server.transport === "http"
      ? request.http?.received.find((message) => message.id === id && message.method === undefined)?.text
      : response?.text;
  const isSwapped = (call: WireCall, index: number): unknown =>
    answerOf(call)?.includes(MARKS[1 - index] as string) && !answerOf(call)?.includes(MARKS[index] as string);
  await wire.until(
    () => calls.some(isSwapped) || calls.every((call) => answerOf(call) || isRefused(call)),
    wire.timeoutMs,
  );
  const [swapped, lost] = [calls.find(isSwapped), calls.find((call) => !answerOf(call) && !isRefused(call))];
  for (const call of calls) server.run.connector.port?.abort(call.request.http);
  const when = `When two clients called "${run.name}" at once under the same id`;
  if (swapped)
    return exposes(fail(`${when}, one got the other's answer.`, "its own answer", "another client's", one, other));
  if (!lost || calls.every((call) => !answerOf(call))) return lost ? undefined : pass;
  const actual = `no answer within ${wire.timeoutMs / 1000} s`;
  return breaksClients(gotInstead(`${when}, one`, "an answer for each", actual, one, other), server.revision);
}

/** A limit on concurrent calls or an end to the session is the server's right, and a stream that was closed early can be resumed. */
function isRefused({ request: { http } }: WireCall): boolean {
  if (!http?.response) return false;
  return isTurnedAway(http) || isSessionGone(http) || (http.end !== undefined && http.frames.some(({ id }) => id));
}

const overlappingCalls = rule({
  id: "interop/overlapping-calls",
  title: "Requests that overlap are all answered",
  level: "advice",
  spec: `${JSON_RPC}#response_object`,
  fix: "Keep the state of a request with that request. Hosts list and call side by side, without waiting for an answer.",
  faults: ["forget-overlapped-call"],
  needs: "tools",
  unseen: () => NO_TOOL,
  stage: "disruptive",
  probe: oncePerEra(async (server) => {
    const [run] = slowestRuns(server);
    const session = await server.session();
    if (!run || !hasWorked(await session.request("tools/list"))) return undefined;
    const calls = [await startCall(session, run, run.args), await startCall(session, run, run.args)];
    calls.push(await session.request("tools/list", undefined, { waitMs: 0 }));
    await Promise.all(calls.map((call) => session.awaitAnswer(call)));
    const lost = calls.find((call) => !isAnswered(call) && !isRefused(call));
    if (!lost) return pass;
    const got = answerText(lost);
    const failure = fail(
      `${nameOf(lost)} got ${got} when it overlapped with others.`,
      "an answer",
      got,
      lost,
      ...calls,
    );
    await server.settle();
    return session.hasEnded ? undefined : breaksClients(failure, server.revision);
  }),
});

const leaving = rule({
  id: "interop/survives-leaving",
  title: "A client that drops a call or a stream can go on",
  level: "advice",
  revisions: STREAMABLE,
  transports: ["http"],
  spec: MANY_CLIENTS,
  fix: "Handle the closing of each response: stop writing to it, and free its place so that the client can come back.",
  faults: ["keep-dropped-stream"],
  stage: "hazardous",
  probe: oncePerEra(async (server) => {
    const { wire, run: checkRun } = server;
    const { port } = checkRun.connector;
    const session = await server.open();
    server.adopt(session);
    const [run] = slowestRuns(server);
    if (run) {
      const { http } = (await startCall(session, run, run.args)).request;
      await wire.until(() => http?.response, run.durationMs / 2);
      port?.abort(http);
      await wire.pause(run.durationMs, http?.request);
      // If that brought the server down, the watchdog says so.
      if (http) port?.suspect(http);
      await checkRun.watchdog.roundTrip(session);
      await server.recover();
    }
    const { stream } = session;
    if (!stream || !isStream(stream) || stream.end) return run && pass;
    port?.abort(stream);
    // It takes the server a moment to notice.
    for (let pauseMs = wire.graceMs / 4; ; pauseMs *= 4) {
      await wire.pause(pauseMs);
      const again = await session.listen();
      session.stream = again;
      if (!again.response || isSuccess(again.response.status) || isTurnedAway(again)) return pass;
      if (pauseMs < wire.patienceMs * 2) continue;
      const message = `After a client dropped its GET stream, opening it again got ${statusLine(again)}.`;
      return breaks(
        fail(message, "a stream", statusLine(again), again, stream),
        reported("Cursor", "2026-01", "Michael-Obele/shadcn-svelte-mcp/issues/2"),
      );
    }
  }),
});

export const CROWD_RULES: Rule[] = [secondClient, ownAnswers, overlappingCalls, leaving];
