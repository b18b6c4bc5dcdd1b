// Progress and cancellation.

import { remember } from "../../../protocol/collections/maps.ts";
import { dig } from "../../../protocol/json/json.ts";
import { briefly } from "../../../protocol/json/problem.ts";
import { isRequestId } from "../../../protocol/mcp/jsonrpc.ts";
import { has, type Revision, type TransportKind } from "../../../protocol/mcp/revisions.ts";
import { optionName } from "../../../protocol/option-names.ts";
import { isAnswered, resultOf, taskIn } from "../../../protocol/wire/answers.ts";
import type { WireCall, WireMessage } from "../../../protocol/wire/traffic.ts";
import { nameOf } from "../../driver/describe.ts";
import { fail, notApplicable, notChecked, type Outcome, pass } from "../outcome.ts";
import { MADE_UP, paramsOf } from "../reading.ts";
import { type Rule, rule } from "../rule.ts";
import { reportsProgress, rerunIfQuick } from "../run/reruns.ts";
import type { Subject, ToolRun } from "../run/subject.ts";
import { attentiveMeta, callOnce, quickestRun, quickestRuns } from "../run/tool-calls.ts";
import { isInBand, needsCall, utilityPage } from "./shared.ts";

const PROGRESS = "notifications/progress";
const CANCELLED = "notifications/cancelled";
const LONGEST_WATCH_MS = 1000;
const MAX_TOOLS_TRIED = 10;
const needsSlowTool = (): string =>
  `It needs a tool that runs for 50 ms or more. Name one with ${optionName("calls")}.`;

const activeToken = rule({
  id: "progress/active-token",
  title: "Progress is only for a request that asked for it and is still running",
  level: "must",
  spec: utilityPage("progress#behavior-requirements"),
  fix: "Send progress only with the request's own `progressToken`, unchanged in type, and only before its response.",
  faults: ["invent-progress-token", "progress-after-result"],
  unseen: needsCall,
  yieldsTo: ["messages/notification-params", "cancellation/stops"],
  // After other probes, which may have made the same call already.
  stage: "hazardous",
  async probe(server) {
    const run = quickestRun(server, reportsProgress);
    // The probe that made that call may have had its traffic left unjudged.
    const hasStray = server.heard.some(({ method, call }) => method === PROGRESS && !call);
    if (run && (hasStray || !server.ranWithoutToken(run.name))) await rerunIfQuick(server, run, {});
  },
  onEntry({ messages }, { memory, conversation }) {
    const asked = memory(() => new Map<unknown, WireCall>());
    for (const message of messages) {
      const own = message.from === "client" && dig(message.value, "params", "_meta", "progressToken");
      if (isRequestId(own) && message.call) remember(asked, own, message.call, 256);
      if (message.method !== PROGRESS || message.from !== "server" || !isInBand(message)) continue;
      const token = paramsOf(message).progressToken;
      const call = message.call ?? asked.get(token);
      if (call && (!call.response || taskIn(call.response))) return pass;
      // Two HTTP streams keep no order between them, and a resumed one repeats itself.
      if (call && conversation.transport === "http" && message.http !== call.response?.http) return undefined;
      if (call)
        return fail(
          `Progress for ${nameOf(call)} came after its response.`,
          "no more progress",
          "another notification",
          call,
        );
      const isWhole = conversation.initialize || message.http?.sent.length || conversation.transport === "stdio";
      return isWhole
        ? fail(
            `Progress came for the token ${briefly(token)}, which no running request has.`,
            "a token of the client's",
            briefly(token),
          )
        : undefined;
    }
    return undefined;
  },
});

const increases = rule({
  id: "progress/increases",
  title: "Each progress value is higher than the last",
  level: "must",
  spec: utilityPage("progress#progress-flow"),
  fix: "Send a notification only when `progress` has gone up, even if the total is unknown.",
  faults: ["progress-stands-still"],
  unseen: needsCall,
  yieldsTo: ["http/no-broadcast", "progress/active-token"],
  onMessage(message) {
    const previous = message.call?.progress.at(-2);
    if (message.method !== PROGRESS || !message.call || !previous) return undefined;
    const [before, now] = [previous, message].map((each) => paramsOf(each).progress);
    if (typeof before !== "number" || typeof now !== "number" || previous.http !== message.http) return undefined;
    return now > before
      ? pass
      : fail(
          `The progress of ${nameOf(message.call)} went from ${before} to ${now}.`,
          `more than ${before}`,
          `${now}`,
          previous,
        );
  },
});

/** There is no outcome if the tool ends before the server has read the cancellation. */
async function cancelMidway(server: Subject, run: ToolRun): Promise<Outcome> {
  const { wire } = server;
  const session = await server.session();
  // No logs are asked for: over stdio, late ones couldn't be told from those of later requests.
  const call = await callOnce(server, run, { waitMs: 0, meta: { progressToken: attentiveMeta(server).progressToken } });
  // The request has to be under way before the server reads the cancellation.
  await wire.until(() => call.progress.length > 0 || call.request.http?.response || call.response, wire.graceMs / 2);
  await server.run.watchdog.roundTrip(session);
  if (call.response) return undefined;
  await session.cancel(call);
  const barrier = await server.run.watchdog.roundTrip(session);
  // Whatever was sent before the server had read the cancellation is a race, which both sides must bear.
  const raceEnd = (barrier.response?.entry.at ?? 0) + wire.graceMs / 2;
  const late = (): WireMessage | undefined =>
    [has(server.revision, "handshake") ? undefined : call.progress.at(-1), call.response].find(
      (message) => message && message.entry.at > raceEnd,
    );
  const breach = (): Outcome => {
    const message = late();
    const actual = message?.kind === "notification" ? "more progress" : "a response";
    const said = `After it was cancelled, ${nameOf(call)} got ${actual}.`;
    return message && fail(said, "nothing more", actual, call, call.cancellation, message);
  };
  const hasOwnStream = server.transport === "http";
  // The tool may take longer than it did the first time. A shared stream can be watched while the run goes on.
  const expectedMs = run.durationMs * (hasOwnStream ? 4 : 1) + wire.graceMs;
  const isOver = (): unknown => late() || call.response || (hasOwnStream && call.request.http?.end);
  await wire.until(isOver, Math.min(LONGEST_WATCH_MS, expectedMs));
  // Progress shows that the work goes on, however much slower it is this time.
  if ((call.progress.at(-1)?.entry.at ?? 0) > raceEnd) await wire.until(isOver, LONGEST_WATCH_MS);
  server.run.connector.port?.abort(call.request.http);
  if (!isAnswered(barrier)) return undefined;
  if (late()) return breach();
  if (resultOf(call)) return undefined;
  const stopWatching = wire.listen(() => {
    if (!late()) return;
    stopWatching();
    server.scoreboard.record(stops, breach());
  });
  return pass;
}

/** There, a request is cancelled by closing its stream. */
function isStatelessHttp(revision: Revision, transport: TransportKind): boolean {
  return transport === "http" && !has(revision, "handshake");
}

const stops: Rule = rule({
  id: "cancellation/stops",
  title: "A cancelled request gets no more messages",
  // stdio in 2026-07-28 says MUST NOT, but a request that "cannot be cancelled" is exempt, and that can't be seen.
  level: "should",
  spec: {
    "2024-11-05": "basic/utilities/cancellation#behavior-requirements",
    "2026-07-28": "basic/transports/stdio#cancellation",
  },
  fix: "On `notifications/cancelled`, stop the work and send nothing more for that request, not even an error.",
  except: isStatelessHttp,
  faults: ["ignore-cancellation"],
  needs: "tools",
  async probe(server) {
    if (server.transport === "http" && !(await server.session()).sessionId)
      return notApplicable("Without a session, a request is cancelled by closing its stream.");
    const isPlain = (call: WireCall | undefined): boolean =>
      !call?.response || (resultOf(call) !== undefined && !taskIn(call.response));
    // A server may ask for the roots at any time, so that says nothing about the tool.
    const isQuestion = ({ kind, method }: WireMessage): boolean => kind === "request" && method !== "roots/list";
    const isSlow = ({ durationMs, calls, heard }: ToolRun): boolean =>
      durationMs >= 50 && calls.length === 1 && isPlain(calls[0]) && !heard.some(isQuestion);
    // A tool may have been slow only the first time, so the next one gets a turn.
    for (const run of quickestRuns(server, isSlow).slice(0, MAX_TOOLS_TRIED)) {
      const outcome = await cancelMidway(server, run);
      if (outcome) return outcome;
    }
    return notChecked(needsSlowTool());
  },
});

const ignoresUnknown = rule({
  id: "cancellation/ignores-unknown",
  title: "A cancellation of an unknown request is ignored",
  level: "should",
  spec: utilityPage("cancellation#error-handling"),
  fix: "Take such a notification and do nothing. It may simply have crossed with the response.",
  except: isStatelessHttp,
  faults: ["refuse-unknown-cancellation"],
  stage: "hazardous",
  async probe(server) {
    const session = await server.session();
    const { http } = await session.notify(CANCELLED, { requestId: `${MADE_UP}-request`, reason: "A check." });
    await server.settle();
    const status = http?.response?.status ?? 0;
    return status === 400 || status === 500
      ? fail(`Cancelling an unknown request got HTTP ${status}.`, "HTTP 202", `HTTP ${status}`, http)
      : pass;
  },
  yieldsTo: ["http/notification-is-202"],
});

const ownRequests = rule({
  id: "cancellation/own-requests",
  title: "The server cancels only what is its to cancel",
  level: "must",
  spec: utilityPage("cancellation#behavior-requirements"),
  fix: "Send `notifications/cancelled` only for a request of the server's own, or from 2026-07-28 only to end a subscription.",
  faults: ["cancel-client-request"],
  yieldsTo: ["messages/notification-params"],
  onMessage(message, { memory, revision, history, conversation }) {
    const issued = memory(() => new Map<unknown, true>());
    if (message.kind === "request") remember(issued, message.id, true);
    const id = paramsOf(message).requestId;
    if (message.method !== CANCELLED || !isRequestId(id)) return undefined;
    if (conversation.hasGaps && !message.call && !issued.has(id)) return undefined;
    if (has(revision, "serverRequests")) {
      if (issued.has(id) || message.call || !conversation.initialize) return pass;
      return fail(
        `The server cancelled the request ${briefly(id)}, which it never sent.`,
        "the id of a request of its own",
        briefly(id),
      );
    }
    const call = history.closedCall(id) ?? [...history.pending].find(({ request }) => request.id === id);
    return call?.method === "subscriptions/listen"
      ? pass
      : fail(
          `The server cancelled ${briefly(id)}, which is not a subscription.`,
          "the id of a subscriptions/listen request",
          briefly(id),
          call,
        );
  },
});

export const PROGRESS_RULES: Rule[] = [activeToken, increases, stops, ignoresUnknown, ownRequests];
