// The handshake, up to 2025-11-25.
import { dig, isObject } from "../../../protocol/json/json.ts";
import { briefly } from "../../../protocol/json/problem.ts";
import { ErrorCode } from "../../../protocol/mcp/jsonrpc.ts";
import { has, isRevision, LATEST_HANDSHAKE_REVISION, newestOf } from "../../../protocol/mcp/revisions.ts";
import { codeOf, isAnswered, resultOf } from "../../../protocol/wire/answers.ts";
import type { WireCall } from "../../../protocol/wire/traffic.ts";
import { answerText } from "../../driver/describe.ts";
import type { Failure } from "../outcome.ts";
import { breaks, fail, gotInstead, notChecked, type Outcome, pass } from "../outcome.ts";
import { answersTo } from "../reading.ts";
import { type Rule, rule } from "../rule.ts";
import type { Subject } from "../run/subject.ts";
import { breaksCall, SDK_1 } from "./grounds.ts";
import { HANDSHAKE, unlessInternal } from "./shared.ts";

const UNKNOWN_VERSION = "1999-01-01";
const NEGOTIATION = "basic/lifecycle#version-negotiation";
/** The specification's own example of an error, and its successor. */
const TOLERATED_CODES: unknown[] = [ErrorCode.invalidParams, ErrorCode.unsupportedVersion];

/** No revision is agreed yet at that point, so once is enough for all of them. */
function askFor(server: Subject, version: string): Promise<WireCall> {
  return server.once(
    `initialize ${version}`,
    async () => (await server.open({ version, answerOnly: true })).opening as WireCall,
  );
}

/** A probe that reads the answer to a version that no server has. */
function withUnknownVersion(judge: (call: WireCall, server: Subject) => Outcome | Promise<Outcome>): Rule["probe"] {
  return async (server: Subject): Promise<Outcome> => {
    const call = await askFor(server, UNKNOWN_VERSION);
    return isAnswered(call) ? judge(call, server) : notChecked(`A second initialize got ${answerText(call)}.`);
  };
}

/** Refusing a version shuts out today's clients if the server refuses the one that they ask for. */
async function refusing(failure: Failure, server: Subject): Promise<Failure> {
  if (server.run.spoken.includes(LATEST_HANDSHAKE_REVISION)) return failure;
  const call = await askFor(server, LATEST_HANDSHAKE_REVISION);
  if (!isAnswered(call) || resultOf(call)) return failure;
  const message = `${failure.message} So did ${LATEST_HANDSHAKE_REVISION}, which current clients ask for.`;
  return breaks({ ...failure, message, evidence: [call, ...failure.evidence] }, SDK_1);
}

const counterOffer = rule({
  id: "lifecycle/counter-offer",
  title: "An unknown version is met with one that the server speaks",
  level: "must",
  revisions: HANDSHAKE,
  spec: NEGOTIATION,
  fix: "Echo `protocolVersion` only if the server speaks it. Otherwise answer with the newest version that it does.",
  faults: ["echo-any-version"],
  yieldsTo: ["lifecycle/initialize-result"],
  stage: "disruptive",
  probe: withUnknownVersion(async (call, server) => {
    const offered = resultOf(call)?.protocolVersion;
    if (TOLERATED_CODES.includes(codeOf(call))) return pass;
    // A server that takes one session only turns down every later `initialize`.
    if (!resultOf(call) && !resultOf(await askFor(server, server.revision)))
      return notChecked("The server accepts only one initialize.");
    if (resultOf(call) && offered !== UNKNOWN_VERSION) return undefined;
    const actual = resultOf(call) ? "that same version" : answerText(call);
    const failure = gotInstead(
      `initialize with the version ${UNKNOWN_VERSION}`,
      "a version that the server speaks",
      actual,
      call,
    );
    return resultOf(call) ? failure : refusing(unlessInternal(call, failure), server);
  }),
  onAnswer: answersTo("initialize", (call) => {
    const offered = resultOf(call)?.protocolVersion;
    if (typeof offered !== "string" || offered === call.params?.protocolVersion) return undefined;
    const isStateless = isRevision(offered) && !has(offered, "handshake");
    if (/^\d{4}-\d\d-\d\d$/.test(offered) && !isStateless) return pass;
    const failure = fail(
      `initialize got the version ${briefly(offered)}, which no revision with a handshake has.`,
      "a revision's date",
      briefly(offered),
    );
    return isRevision(call.params?.protocolVersion) ? breaks(failure, SDK_1) : failure;
  }),
});

const offerNotError = rule({
  id: "lifecycle/counter-offer-not-error",
  title: "An unknown version gets a counter-offer rather than an error",
  level: "advice",
  revisions: HANDSHAKE,
  spec: NEGOTIATION,
  fix: "Answer with the newest version that the server speaks. The specification shows this error too, but a newer client can't connect after it.",
  faults: ["refuse-unknown-version"],
  stage: "disruptive",
  probe: withUnknownVersion((call, server) => {
    if (!TOLERATED_CODES.includes(codeOf(call))) return resultOf(call) && pass;
    return refusing(
      gotInstead(`initialize with the version ${UNKNOWN_VERSION}`, "a counter-offer", answerText(call), call),
      server,
    );
  }),
});

const offersLatest = rule({
  id: "lifecycle/counter-offer-is-latest",
  title: "A counter-offer is the newest version that the server speaks",
  level: "should",
  revisions: HANDSHAKE,
  spec: NEGOTIATION,
  fix: "Fall back to the newest version that the server speaks, not the oldest.",
  faults: ["offer-oldest-version"],
  stage: "disruptive",
  probe: withUnknownVersion(async (call, server) => {
    const offered = resultOf(call)?.protocolVersion;
    if (!isRevision(offered)) return undefined;
    const newer = HANDSHAKE.slice(HANDSHAKE.indexOf(offered) + 1);
    let latest = newestOf(server.run.spoken.filter((revision) => newer.includes(revision)));
    const untried = newer.at(-1);
    if (!latest && untried && resultOf(await askFor(server, untried))?.protocolVersion === untried) latest = untried;
    return latest
      ? fail(`The counter-offer is ${offered}, though the server speaks ${latest}.`, latest, offered, call)
      : pass;
  }),
});

const sameVersion = rule({
  id: "lifecycle/same-version",
  title: "A version that the server speaks is agreed to",
  level: "must",
  revisions: HANDSHAKE,
  spec: NEGOTIATION,
  fix: "If the server speaks the version that the client asks for, answer with that version.",
  faults: ["offer-version-then-refuse-it"],
  stage: "disruptive",
  probe: withUnknownVersion(async (first, server) => {
    const offered = resultOf(first)?.protocolVersion;
    if (!isRevision(offered) || !has(offered, "handshake") || server.run.spoken.includes(offered)) return pass;
    const call = await askFor(server, offered);
    const agreed = resultOf(call)?.protocolVersion;
    if (agreed === offered || !isAnswered(call)) return pass;
    const actual = agreed === undefined ? answerText(call) : briefly(agreed);
    return unlessInternal(
      call,
      gotInstead(`The server offers ${offered}, but asking for it`, offered, actual, call, first),
    );
  }),
});

const noEarlyRequests = rule({
  id: "lifecycle/no-early-requests",
  title: "The server asks for nothing until the client is initialized",
  level: "should",
  revisions: HANDSHAKE,
  spec: "basic/lifecycle#initialization",
  fix: "Wait for `notifications/initialized` before sending any request but `ping`.",
  faults: ["request-before-initialized"],
  yieldsTo: ["jsonrpc/id-only-in-requests"],
  onMessage({ kind, method, call }, { conversation: { initialize, initialized } }) {
    if (call && call === initialize) return pass;
    if (kind !== "request" || method === "ping" || !initialize || initialized) return undefined;
    return fail(
      `The server sent ${method} before notifications/initialized.`,
      "no request yet",
      `${method}`,
      initialize,
    );
  },
});

const ping = rule({
  id: "ping/empty-result",
  title: "A ping gets an empty result",
  level: "must",
  revisions: HANDSHAKE,
  spec: "basic/utilities/ping#behavior-requirements",
  fix: "Answer `ping` with `{}`.",
  faults: ["ping-says-pong", "no-ping"],
  yieldsTo: ["jsonrpc/envelope", "jsonrpc/same-id"],
  probe: async (server) => void (await server.anyAnswer("ping")),
  onAnswer: answersTo("ping", (call) => {
    const result = dig(call.response.value, "result");
    const extra = isObject(result)
      ? Object.keys(result).filter((key) => key !== "_meta" && key !== "resultType")
      : undefined;
    if (extra?.length === 0) return pass;
    if (
      call.request.inBatch ||
      ((call.request.http?.response?.status ?? 200) >= 400 && codeOf(call) !== ErrorCode.methodNotFound)
    )
      return undefined;
    const actual = extra ? `a result with ${briefly(extra[0])}` : answerText(call);
    return breaksCall(unlessInternal(call, gotInstead("ping", "{}", actual)), call);
  }),
});

export const LIFECYCLE_RULES: Rule[] = [counterOffer, offerNotError, offersLatest, sameVersion, noEarlyRequests, ping];
