// What takes the handshake's place from 2026-07-28: discovery, and metadata on each request and result.

import { dig, isObject, stringifyJson } from "../../../protocol/json/json.ts";
import { briefly } from "../../../protocol/json/problem.ts";
import { declares } from "../../../protocol/mcp/declares.ts";
import { ErrorCode } from "../../../protocol/mcp/jsonrpc.ts";
import { EXTENSION, LIST_KINDS, LISTS, META } from "../../../protocol/mcp/messages.ts";
import { isRevision, LATEST_HANDSHAKE_REVISION } from "../../../protocol/mcp/revisions.ts";
import { HEADER } from "../../../protocol/transport/http.ts";
import { codeOf, isAnswered, isTurnedAway, resultOf } from "../../../protocol/wire/answers.ts";
import type { WireCall } from "../../../protocol/wire/traffic.ts";
import { answerText, nameOf } from "../../driver/describe.ts";
import { isMalformed } from "../../driver/routine.ts";
import { fail, gotInstead, lowered, notApplicable, type Outcome, pass, worstOf } from "../outcome.ts";
import { answersTo, isOrdinary } from "../reading.ts";
import { type Rule, rule } from "../rule.ts";
import type { Subject } from "../run/subject.ts";
import { callOnce, quickestRun } from "../run/tool-calls.ts";
import { breaksCall } from "./grounds.ts";
import { expectCode, expectStatus, isInBand, requestHeader, STATELESS, unlessInternal } from "./shared.ts";

const UNKNOWN_VERSION = "2999-01-01";
const NEGOTIATION = "basic/versioning#protocol-version-negotiation";
const VERSION = META.protocolVersion;

/** Discovery, and a list if there is one: a server may treat the first as a special case. */
export function harmlessMethods(server: Subject): string[] {
  const kind = LIST_KINDS.find((each) => server.declares(LISTS[each].capability));
  return ["server/discover", ...(kind ? [LISTS[kind].method] : [])];
}

/** A refusal is a code, and over HTTP the status 400 too. */
export function expectBadRequest(call: WireCall, code: number, what: string): Outcome {
  const { http } = call.request;
  if (isTurnedAway(http) || (!call.response && !http?.response)) return undefined;
  return worstOf([expectCode(call, code, what), http && expectStatus(http, 400, what)]);
}

const discover = rule({
  id: "discover/implemented",
  title: "`server/discover` names the versions that the server speaks",
  level: "must",
  revisions: STATELESS,
  spec: "server/discover",
  fix: "Answer `server/discover` with `supportedVersions` and `capabilities`.",
  faults: ["no-discover", "discover-omits-version", "discover-lists-refused-version"],
  yieldsTo: ["discover/result"],
  stage: "disruptive",
  async probe(server) {
    if (server.run.spoken.includes(LATEST_HANDSHAKE_REVISION)) return undefined;
    const call = await server.request("server/discover");
    const versions = resultOf(call)?.supportedVersions;
    if (!Array.isArray(versions) || !versions.includes(LATEST_HANDSHAKE_REVISION)) return undefined;
    const attempt = await server.handshakeAttempt();
    if (codeOf(attempt) !== ErrorCode.unsupportedVersion) return undefined;
    const failure = fail(
      `supportedVersions has ${LATEST_HANDSHAKE_REVISION}, which the server then refuses as unsupported.`,
      `a list without ${LATEST_HANDSHAKE_REVISION}`,
      stringifyJson(versions.slice(0, 10)),
      call,
      attempt,
    );
    // The text only describes the list.
    return lowered(failure, "advice");
  },
  onAnswer: answersTo("server/discover", (call, { revision }) => {
    const versions = resultOf(call)?.supportedVersions;
    if (!resultOf(call)) {
      const isAboutMeta = codeOf(call) === ErrorCode.invalidParams && call.request.conversation.serverCapabilities;
      return isAboutMeta
        ? undefined
        : unlessInternal(call, gotInstead("server/discover", "a result", answerText(call)));
    }
    if (!Array.isArray(versions) || versions.includes(revision)) return pass;
    const actual = stringifyJson(versions.slice(0, 10));
    const said = `supportedVersions lacks ${revision}, in which the server has just answered.`;
    return lowered(fail(said, `a list with ${revision}`, actual), "advice");
  }),
});

const unsupportedVersion = rule({
  id: "versions/unsupported-version",
  title: "An unknown version gets -32022, with the versions that the server speaks",
  level: "must",
  revisions: STATELESS,
  spec: NEGOTIATION,
  fix: "Check the version of every request. Answer an unknown one with -32022 and `data.supported`, and over HTTP with 400.",
  faults: ["serve-any-version"],
  yieldsTo: ["errors/data", "jsonrpc/envelope"],
  stage: "disruptive",
  async probe(server) {
    const options = { meta: { [VERSION]: UNKNOWN_VERSION }, headers: { [HEADER.protocolVersion]: UNKNOWN_VERSION } };
    // A process may settle on an era with its first request, so this is a first request too.
    const session = server.transport === "stdio" ? await server.open() : await server.session();
    for (const method of harmlessMethods(server)) await session.request(method, undefined, options);
    server.adopt(session);
    await server.request("server/discover");
    await server.request(harmlessMethods(server).at(-1) as string, undefined, { ...options, mayIgnore: true });
  },
  onAnswer(call, { revision }) {
    const asked = dig(call.params, "_meta", VERSION);
    const { http } = call.request;
    if (
      typeof asked !== "string" ||
      isRevision(asked) ||
      (http && requestHeader(http, HEADER.protocolVersion) !== asked)
    )
      return undefined;
    // A revision that is newer than our table may be one that the server does speak.
    if (asked !== UNKNOWN_VERSION && asked > revision && resultOf(call)) return undefined;
    const refusal = expectBadRequest(
      call,
      ErrorCode.unsupportedVersion,
      `${nameOf(call)} with the version ${briefly(asked)}`,
    );
    const data = dig(call.response.value, "error", "data");
    const [supported, requested] = [dig(data, "supported"), dig(data, "requested")];
    if (refusal?.status !== "pass" || !Array.isArray(supported)) return refusal;
    if (!supported.includes(revision))
      return fail(
        `data.supported lacks ${revision}, which the server speaks.`,
        `a list with ${revision}`,
        stringifyJson(supported.slice(0, 10)),
      );
    return requested === asked
      ? pass
      : fail("data.requested is not the version that was asked for.", briefly(asked), briefly(requested));
  },
});

const requiredMeta = rule({
  id: "meta/required-fields",
  title: "A request without its version or capabilities gets -32602",
  level: "must",
  revisions: STATELESS,
  spec: "basic#meta",
  fix: "Reject a request whose `_meta` lacks the version or the client's capabilities with -32602, and over HTTP with 400.",
  faults: ["assume-missing-meta"],
  yieldsTo: ["jsonrpc/envelope"],
  stage: "hazardous",
  async probe(server) {
    const outcomes: Outcome[] = [];
    // Over stdio, a request that names no version may be meant for the other era.
    const keys =
      server.transport === "http" || (await server.isStatelessOnly())
        ? [META.clientCapabilities, VERSION]
        : [META.clientCapabilities];
    for (const key of keys) {
      for (const method of harmlessMethods(server)) {
        const call = await server.request(method, undefined, { meta: { [key]: undefined }, mayIgnore: true });
        // A version in the header alone is a mismatch as much as an omission.
        const code =
          key === VERSION && codeOf(call) === ErrorCode.headerMismatch
            ? ErrorCode.headerMismatch
            : ErrorCode.invalidParams;
        outcomes.push(expectBadRequest(call, code, `${method} without ${key}`));
      }
    }
    return worstOf(outcomes);
  },
});

const optionalClientInfo = rule({
  id: "meta/client-info-optional",
  title: "A request is served without the client's name, and without any before it",
  level: "must",
  revisions: STATELESS,
  spec: "basic#statelessness",
  fix: "Take all that a request needs from that request. Neither `clientInfo` nor an earlier `server/discover` is required.",
  faults: ["require-client-info"],
  stage: "disruptive",
  async probe(server) {
    const method = harmlessMethods(server).at(-1) as string;
    if (!resultOf(await server.request(method))) return undefined;
    const session = await server.open({ offer: "none" });
    const call = await session.request(method, undefined, { meta: { [META.clientInfo]: undefined } });
    if (resultOf(call) || !isAnswered(call)) return resultOf(call) && pass;
    return unlessInternal(
      call,
      gotInstead(`${method} as a first request, without clientInfo,`, "a result", answerText(call), call),
    );
  },
});

const resultType = rule({
  id: "results/result-type",
  title: "Every result has a `resultType` that the client knows",
  level: "must",
  revisions: STATELESS,
  spec: "basic#resulttype",
  fix: 'Add `"resultType": "complete"` to every final result.',
  faults: ["omit-result-type"],
  onAnswer(call) {
    const result = resultOf(call);
    if (!result || !isOrdinary(call)) return undefined;
    const extensions = dig(call.params, "_meta", META.clientCapabilities, "extensions");
    const mayBeExtended =
      isObject(extensions) && Object.keys(extensions).some((id) => id !== EXTENSION.tasks && id !== EXTENSION.apps);
    const type = result.resultType;
    if (["complete", "input_required", "task"].includes(type as string) || (mayBeExtended && typeof type === "string"))
      return pass;
    const actual = type === undefined ? "no resultType" : `the resultType ${briefly(type)}`;
    const failure = fail(`The result of ${nameOf(call)} has ${actual}.`, '"complete" or "input_required"', actual);
    return call.method === "server/discover" ? failure : breaksCall(failure, call);
  },
});

const serverInfo = rule({
  id: "results/server-info",
  title: "Every result names the server",
  level: "should",
  revisions: STATELESS,
  spec: "basic#meta",
  fix: `Put the server's name and version in each result's \`_meta\`, under \`${META.serverInfo}\`.`,
  faults: ["omit-server-info"],
  yieldsTo: ["jsonrpc/unknown-method-is-error"],
  onAnswer(call) {
    if (!resultOf(call) || !isOrdinary(call)) return undefined;
    const info = dig(resultOf(call), "_meta", META.serverInfo);
    if (typeof dig(info, "name") === "string" && typeof dig(info, "version") === "string") return pass;
    const actual = info === undefined ? "no serverInfo" : "a serverInfo without a name or a version";
    return fail(`The result of ${nameOf(call)} has ${actual}.`, "serverInfo in _meta", actual);
  },
});

const noServerRequests = rule({
  id: "stateless/no-server-requests",
  title: "The server sends no requests",
  level: "must",
  revisions: STATELESS,
  spec: "basic/transports#messages",
  fix: 'Ask for input with a result whose `resultType` is "input_required".',
  faults: ["send-request-when-stateless"],
  yieldsTo: ["jsonrpc/id-only-in-requests"],
  onMessage(message) {
    if (message.kind !== "request" || isMalformed(message)) return isInBand(message) ? pass : undefined;
    return fail(`The server sent the request ${message.method}.`, "no request", `${message.method}`);
  },
});

const namesVersions = rule({
  id: "versions/named-to-older-clients",
  title: "A server without a handshake names its versions when it turns down `initialize`",
  level: "should",
  revisions: STATELESS,
  spec: "basic/versioning#backward-compatibility-with-initialization-based-versions",
  fix: "Put the versions that the server speaks into the error for `initialize`. It is all that an older client's user will see.",
  faults: ["refuse-initialize-without-versions"],
  stage: "disruptive",
  async probe(server) {
    if (!(await server.isStatelessOnly())) return notApplicable("The server speaks a revision with a handshake too.");
    const call = await server.handshakeAttempt();
    const said = call?.response?.text ?? call?.request.http?.body?.text;
    if (!call || said === undefined || isTurnedAway(call.request.http)) return undefined;
    return said.includes(server.revision)
      ? pass
      : fail(
          `The error for initialize doesn't name ${server.revision}.`,
          `an error that names ${server.revision}`,
          answerText(call),
          call,
        );
  },
});

const missingCapability = rule({
  id: "capabilities/missing-is-32021",
  title: "A missing client capability gets -32021, which names it, and HTTP 400",
  level: "must",
  revisions: STATELESS,
  spec: "basic#meta",
  fix: "List only what the request didn't declare in `data.requiredCapabilities`, and over HTTP answer with 400.",
  faults: ["missing-capability-with-200"],
  yieldsTo: ["errors/data"],
  async probe(server) {
    const run = quickestRun(server, ({ calls }) => resultOf(calls[0])?.resultType === "input_required");
    const call = run && (await callOnce(server, run, { meta: { [META.clientCapabilities]: {} } }));
    // A server may do without the capability. If it can't, this is the error for that.
    if (call?.response?.kind !== "error" || !isAnswered(call)) return undefined;
    return expectCode(
      call,
      ErrorCode.missingClientCapability,
      `${nameOf(call)} from a client without the capability that it needs`,
    );
  },
  onAnswer(call) {
    if (codeOf(call) !== ErrorCode.missingClientCapability) return undefined;
    const required = dig(call.response.value, "error", "data", "requiredCapabilities");
    if (isObject(required) && !Object.keys(required).some((name) => declares(required, name))) {
      return fail(`The error -32021 for ${nameOf(call)} names no capability.`, "the missing capabilities", "none");
    }
    // Once a stream has begun, its status can't be taken back.
    const { http } = call.request;
    return http && http.received.length === 1 ? expectStatus(http, 400, `${nameOf(call)}, refused with -32021,`) : pass;
  },
});

export const STATELESS_RULES: Rule[] = [
  discover,
  unsupportedVersion,
  requiredMeta,
  optionalClientInfo,
  resultType,
  serverInfo,
  noServerRequests,
  namesVersions,
  missingCapability,
];
