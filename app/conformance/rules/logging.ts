import { dig } from "../../../protocol/json/json.ts";
import { briefly } from "../../../protocol/json/problem.ts";
import { declares } from "../../../protocol/mcp/declares.ts";
import { ErrorCode } from "../../../protocol/mcp/jsonrpc.ts";
import { LOG_LEVELS, type LogLevel, META } from "../../../protocol/mcp/messages.ts";
import { has } from "../../../protocol/mcp/revisions.ts";
import { codeOf, isAnswered, resultOf } from "../../../protocol/wire/answers.ts";
import type { WireCall, WireMessage } from "../../../protocol/wire/traffic.ts";
import { exposes, fail, lowered, type Outcome, pass } from "../outcome.ts";
import { MADE_UP, paramsOf } from "../reading.ts";
import { type Context, type Rule, rule } from "../rule.ts";
import { logs, rerunIfQuick } from "../run/reruns.ts";
import type { Subject } from "../run/subject.ts";
import { quickestRun } from "../run/tool-calls.ts";
import { expectCode, isInBand, needsCall, requestHeader, STATELESS } from "./shared.ts";
import { harmlessMethods } from "./stateless.ts";
import { isResumed } from "./streams.ts";

const PAGE = "server/utilities/logging";
const LOG = "notifications/message";
const SECRETS = [
  /-----BEGIN [A-Z ]*PRIVATE KEY-----/,
  /\b(?:AKIA[0-9A-Z]{16}|gh[pousr]_[A-Za-z0-9]{30,}|sk[-_][\w-]{0,40}[A-Za-z0-9]{20}|xox[abp]-[\w-]{20,})/,
  /\bBearer [\w.~+/-]*\d[\w.~+/-]{15,}/,
  /\b(?:password|passwd|api[_-]?key|client_secret|access_token)\\?"?(?:=|: ?\\?")(?!redacted|hidden|masked|x{3})(?=[^\s"\\]*\d)[\w!@#%^&+/-][^\s"\\]{5,}/i,
];

function severityOf(level: unknown): number {
  return LOG_LEVELS.indexOf(level as LogLevel);
}

/** The stateless requests that a log message may belong to. */
function requestsBehind({ http }: WireMessage, { history }: Context): WireCall[] {
  if (http) return http.sent.flatMap(({ call }) => call ?? []);
  const waiting: WireCall[] = [];
  // A cancelled request may still be at work, which is another rule's concern.
  for (const calls of [history.abandoned, history.pending])
    for (const call of calls) if (waiting.push(call) > 100) break;
  return waiting;
}

function levelAskedIn(call: WireCall): unknown {
  return dig(call.params, "_meta", META.logLevel);
}

/** Repeats whatever made the server log. */
async function provokeLogs(server: Subject, meta: Record<string, unknown>): Promise<void> {
  const run = quickestRun(server, logs) ?? quickestRun(server, ({ isReadOnly }) => isReadOnly);
  await rerunIfQuick(server, run, { meta });
}

const declared = rule({
  id: "logging/declared",
  title: "Log messages come only from a server that declares logging",
  level: "must",
  spec: `${PAGE}#capabilities`,
  fix: "Add `logging` to the capabilities, or log to stderr instead.",
  faults: ["undeclared-logging"],
  onMessage({ method }, { conversation: { serverCapabilities, initialize }, history }) {
    // A complaint about a message that no client may send is not held against the server.
    if (method !== LOG || !serverCapabilities || history.hasSentMalformed || history.hasSentBatch) return undefined;
    return declares(serverCapabilities, "logging")
      ? pass
      : fail(
          "The server sent a log message, but doesn't declare logging.",
          '"logging" among the capabilities',
          "it is missing",
          initialize,
        );
  },
});

const onlyWhenAsked = rule({
  id: "logging/only-when-asked",
  title: "Log messages come only for a request that asks for them",
  level: "must",
  revisions: STATELESS,
  spec: `${PAGE}#per-request-log-level`,
  fix: `Log only for a request with \`${META.logLevel}\` in its \`_meta\`, and only on that request's own stream.`,
  faults: ["log-unasked"],
  needs: "logging",
  unseen: needsCall,
  yieldsTo: ["logging/declared", "subscriptions/only-requested"],
  probe: async (server) => void (quickestRun(server, logs) && (await provokeLogs(server, {}))),
  onMessage(message, context) {
    if (message.method !== LOG || !isInBand(message) || context.history.hasSentMalformed) return undefined;
    const requests = requestsBehind(message, context);
    if (requests.length > 100 || requests.some((call) => levelAskedIn(call) !== undefined)) return pass;
    return fail(
      "The server sent a log message, though no request asked for any.",
      "no log message",
      "a log message",
      requests.at(-1),
    );
  },
});

const levelRespected = rule({
  id: "logging/level-respected",
  title: "No log message is below the level that the client set",
  level: { "2024-11-05": "should", "2026-07-28": "advice" },
  spec: { "2024-11-05": `${PAGE}#setting-log-level`, "2026-07-28": `${PAGE}#per-request-log-level` },
  fix: "Compare each message's level with the client's, in the order of RFC 5424, and drop those below it.",
  faults: ["ignore-log-level"],
  needs: "logging",
  unseen: needsCall,
  yieldsTo: ["messages/notification-params"],
  stage: "hazardous",
  async probe(server) {
    const before = (await server.session()).heard.length;
    if (has(server.revision, "setLogLevel")) {
      // "notice" is the level that a logging library is most likely to lack.
      for (const level of ["notice", "debug"])
        if (!resultOf(await server.request("logging/setLevel", { level }))) return undefined;
      if (!quickestRun(server, logs)) await provokeLogs(server, {});
    }
    const hasLogged =
      (await server.session()).heard.slice(before).some(({ method }) => method === LOG) || quickestRun(server, logs);
    if (has(server.revision, "setLogLevel")) await server.request("logging/setLevel", { level: "emergency" });
    if (hasLogged)
      await provokeLogs(server, has(server.revision, "setLogLevel") ? {} : { [META.logLevel]: "emergency" });
    return hasLogged ? pass : undefined;
  },
  onEntry({ messages }, context): Outcome {
    const notes = context.memory((): { set?: WireCall; isFollowed?: boolean } => ({}));
    for (const message of messages) {
      // Messages that were queued before the level changed may still arrive, so it counts from the next request on.
      if (message.from === "client" && message.kind === "request") notes.isFollowed = resultOf(notes.set) !== undefined;
      if (message.method === "logging/setLevel") Object.assign(notes, { set: message.call, isFollowed: false });
      // A resumed stream repeats what was logged under an earlier level.
      if (message.method !== LOG || message.from !== "server" || (message.http && isResumed(message.http))) continue;
      const isSession = has(context.revision, "setLogLevel");
      const asking = isSession
        ? notes.isFollowed && notes.set
          ? [notes.set]
          : []
        : requestsBehind(message, context).filter(levelAskedIn);
      const least = Math.min(...asking.map((call) => severityOf(isSession ? call.params?.level : levelAskedIn(call))));
      const { level } = paramsOf(message);
      // Without a session id, the server has nowhere to keep the level.
      const cannotKeep = isSession && context.conversation.transport === "http" && !context.conversation.sessionId;
      if (asking.length === 0 || severityOf(level) < 0 || cannotKeep) continue;
      if (severityOf(level) >= least) return pass;
      return fail(
        `The server logged at ${briefly(level)}, after the client asked for "${LOG_LEVELS[least]}" and above.`,
        `"${LOG_LEVELS[least]}" or above`,
        briefly(level),
        asking[0],
      );
    }
    return undefined;
  },
});

const invalidLevel = rule({
  id: "logging/invalid-level",
  title: "An unknown log level gets -32602",
  level: "should",
  spec: `${PAGE}#error-handling`,
  fix: "Accept only the eight levels of RFC 5424, and answer any other with the error -32602.",
  faults: ["accept-any-log-level"],
  needs: "logging",
  yieldsTo: ["jsonrpc/envelope"],
  stage: "hazardous",
  async probe(server) {
    // A crash on any level must not be laid to the made-up one, which no client sends.
    if (has(server.revision, "setLogLevel")) await server.request("logging/setLevel", { level: "debug" });
    const level = `${MADE_UP}-level`;
    const call = has(server.revision, "setLogLevel")
      ? await server.request("logging/setLevel", { level }, { mayIgnore: true })
      : await server.request(harmlessMethods(server).at(-1) as string, undefined, {
          meta: { [META.logLevel]: level },
          mayIgnore: true,
        });
    const isJudged = isAnswered(call) && codeOf(call) !== ErrorCode.methodNotFound;
    return isJudged ? expectCode(call, ErrorCode.invalidParams, `${call.method} with an unknown log level`) : undefined;
  },
});

const noSecrets = rule({
  id: "logging/no-secrets",
  title: "Log messages hold no credentials",
  level: "must",
  spec: `${PAGE}#security`,
  fix: "Mask keys, tokens and passwords before logging.",
  faults: ["log-secret"],
  needs: "logging",
  unseen: needsCall,
  onMessage({ method, text, http }) {
    if (method !== LOG) return undefined;
    const token = http && requestHeader(http, "authorization")?.split(" ").at(-1);
    if (token !== undefined && token.length >= 16 && text.includes(token))
      return exposes(fail("A log message holds the request's own token.", "no credentials", "the token"));
    if (!SECRETS.some((secret) => secret.test(text.slice(0, 10_000)))) return pass;
    return lowered(
      fail("A log message holds what looks like a credential.", "no credentials", "a key, token or password"),
      "advice",
    );
  },
});

// The level that `levelRespected` sets has to stand while its call finishes.
export const LOGGING_RULES: Rule[] = [declared, onlyWhenAsked, invalidLevel, levelRespected, noSecrets];
