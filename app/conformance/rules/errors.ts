// How the server says no.

import { dig, type JsonObject } from "../../../protocol/json/json.ts";
import { briefly } from "../../../protocol/json/problem.ts";
import { ErrorCode } from "../../../protocol/mcp/jsonrpc.ts";
import { META } from "../../../protocol/mcp/messages.ts";
import { since } from "../../../protocol/mcp/revisions.ts";
import { checkError } from "../../../protocol/schemas/index.ts";
import { isSuccess } from "../../../protocol/transport/http.ts";
import { codeOf, isAnswered, isSessionGone, isTurnedAway } from "../../../protocol/wire/answers.ts";
import type { WireCall, WireMessage } from "../../../protocol/wire/traffic.ts";
import { answerText, capitalized, nameOf, nameOfMessage, statusLine } from "../../driver/describe.ts";
import { fail, lowered, type Outcome, pass, worstOf } from "../outcome.ts";
import { isMadeUp, isOrdinary } from "../reading.ts";
import { type Rule, rule } from "../rule.ts";
import type { Subject } from "../run/subject.ts";
import { expectCode, expectNoProblems, JSON_RPC, STATELESS } from "./shared.ts";

const CURRENT_CODES: unknown[] = [
  ErrorCode.headerMismatch,
  ErrorCode.missingClientCapability,
  ErrorCode.unsupportedVersion,
];
const RETIRED_CODES: unknown[] = [ErrorCode.resourceNotFound, ErrorCode.urlElicitationRequired];
const STANDARD_CODES: unknown[] = [-32700, -32600, -32601, -32602, -32603];
const EXPLAINED_BY = ["jsonrpc/envelope"];

function isWithin(code: unknown, lowest: number, highest: number): boolean {
  return typeof code === "number" && code >= lowest && code <= highest;
}

/** Sends what is not a valid message, and expects an error with this code wherever the transport puts it. */
async function expectRefusal(server: Subject, content: unknown, code: number, what: string): Promise<Outcome> {
  const session = await server.session();
  const replies: WireMessage[] = [];
  const stopListening = server.wire.listen(({ messages }) => {
    replies.push(...messages.filter(({ from, kind }) => from === "server" && (kind === "error" || kind === "result")));
  });
  const { http, messages } = await session.deliver(content, { waitMs: server.wire.patienceMs * 2 });
  const [sent] = messages;
  const findReply = (): WireMessage | undefined =>
    replies.find(({ call, conversation }) => (call ? call === sent?.call : conversation === sent?.conversation));
  await server.settle(findReply).finally(stopListening);
  const reply = findReply();
  const status = http?.response?.status ?? 200;
  if (dig(reply?.value, "error", "code") === code || (!reply && status === 400)) return pass;
  if (session.hasEnded || isTurnedAway(http) || isSessionGone(http)) return undefined;
  const silence = http && (server.transport === "http" || !isSuccess(status)) ? statusLine(http) : "no answer";
  const actual = reply ? answerText({ request: reply, response: reply } as WireCall) : silence;
  return fail(`${what} got ${actual}; expected error ${code}.`, `error ${code}`, actual, http ?? sent, reply);
}

const unknownMethod = rule({
  id: "jsonrpc/unknown-method-is-error",
  title: "An unknown method gets an error",
  level: "must",
  spec: `${JSON_RPC}#response_object`,
  fix: "Answer any method that the server doesn't have with the error -32601.",
  faults: ["accept-unknown-method"],
  onAnswer(call) {
    if (!isMadeUp(call.method) || !isOrdinary(call)) return undefined;
    return call.response.kind === "error" ? pass : expectCode(call, ErrorCode.methodNotFound, "an unknown method");
  },
});

const unknownMethodCode = rule({
  id: "jsonrpc/unknown-method-code",
  title: "The error for an unknown method is -32601",
  level: { "2024-11-05": "advice", "2026-07-28": "must" },
  spec: {
    "2024-11-05": `${JSON_RPC}#error_object`,
    "2026-07-28": "basic/transports/streamable-http#protocol-version-header",
  },
  fix: "Use -32601, by which clients tell a missing feature from a failure.",
  faults: ["wrong-unknown-method-code"],
  yieldsTo: EXPLAINED_BY,
  onAnswer(call) {
    if (!isMadeUp(call.method) || !isOrdinary(call) || call.response.kind !== "error") return undefined;
    const outcome = expectCode(call, ErrorCode.methodNotFound, "an unknown method");
    // The MUST is on the page about HTTP.
    return call.request.http ? outcome : lowered(outcome, "advice");
  },
});

const parseError = rule({
  id: "jsonrpc/parse-error",
  title: "Text that is not JSON gets -32700",
  level: "advice",
  spec: `${JSON_RPC}#error_object`,
  fix: "Answer text that doesn't parse with the error -32700 and a null id, or with HTTP 400.",
  faults: ["wrong-parse-error-code"],
  yieldsTo: EXPLAINED_BY,
  stage: "hazardous",
  probe: (server) =>
    expectRefusal(server, '{"jsonrpc": "2.0", "method": ', ErrorCode.parseError, "Text that is not JSON"),
});

const invalidRequest = rule({
  id: "jsonrpc/invalid-request",
  title: "JSON that is not a valid request gets -32600",
  level: "advice",
  spec: `${JSON_RPC}#error_object`,
  fix: "Check `jsonrpc`, `id` and `method` before dispatching, and answer with the error -32600 or with HTTP 400.",
  faults: ["accept-invalid-request"],
  yieldsTo: EXPLAINED_BY,
  stage: "hazardous",
  async probe(server) {
    const session = await server.session();
    const valid = (): JsonObject => session.message(server.harmlessMethod);
    const cases: [JsonObject, string][] = [
      [{ ...valid(), jsonrpc: "1.0" }, 'A request with "jsonrpc": "1.0"'],
      [{ ...valid(), method: undefined }, "A request without a method"],
      [{ ...valid(), id: null }, "A request with a null id"],
    ];
    const outcomes: Outcome[] = [];
    for (const [message, what] of cases)
      outcomes.push(await expectRefusal(server, message, ErrorCode.invalidRequest, what));
    return worstOf(outcomes);
  },
});

const invalidParams = rule({
  id: "jsonrpc/invalid-params",
  title: "A request that lacks a required parameter gets -32602",
  level: "advice",
  spec: `${JSON_RPC}#error_object`,
  fix: "Check a request's params against its schema first, and answer with the error -32602.",
  faults: ["internal-error-for-bad-params"],
  yieldsTo: [...EXPLAINED_BY, "tools/call-result", "resources/read-result", "prompts/get-result"],
  stage: "hazardous",
  async probe(server) {
    const outcomes: Outcome[] = [];
    for (const [method, key] of [
      ["tools/call", "name"],
      ["resources/read", "uri"],
      ["prompts/get", "name"],
    ] as const) {
      if (!server.declares(method.split("/")[0] as string) || (server.options.noCalls && method === "tools/call"))
        continue;
      const call = await server.request(method, {}, { mayIgnore: true, waitMs: server.wire.patienceMs * 2 });
      const isRefused = codeOf(call) === ErrorCode.headerMismatch || codeOf(call) === ErrorCode.invalidRequest;
      if (isAnswered(call))
        outcomes.push(isRefused ? pass : expectCode(call, ErrorCode.invalidParams, `${method} without "${key}"`));
    }
    return worstOf(outcomes);
  },
});

const reservedCodes = rule({
  id: "errors/reserved-codes",
  title: "Codes that MCP reserves are used only as it defines them",
  level: "must",
  revisions: STATELESS,
  spec: "basic#error-codes",
  fix: "Put errors of your own outside -32768 to -32000. -32002 and -32042 belong to earlier revisions.",
  faults: ["reserved-error-code"],
  yieldsTo: [
    "resources/not-found",
    "jsonrpc/unknown-method-code",
    "prompts/unknown-prompt",
    "pagination/invalid-cursor",
  ],
  onMessage(message, { conversation }) {
    const code = dig(message.value, "error", "code");
    if (message.kind !== "error" || isTurnedAway(message.http)) return undefined;
    const asked = dig(message.call?.params, "_meta", META.protocolVersion);
    const isMisused =
      code === ErrorCode.unsupportedVersion && asked !== undefined && asked === conversation.revision && !message.http;
    const isUndefined =
      RETIRED_CODES.includes(code) || (isWithin(code, -32099, -32020) && !CURRENT_CODES.includes(code));
    if (!isUndefined && !isMisused) return pass;
    const why = isMisused
      ? "though the version is one that the server speaks"
      : "which this revision reserves and doesn't define";
    return fail(`${capitalized(nameOfMessage(message))} has the code ${code}, ${why}.`, "a code that fits", `${code}`);
  },
});

const ownCodes = rule({
  id: "errors/own-codes-outside-range",
  title: "The server's own error codes are outside the range that JSON-RPC reserves",
  level: "should",
  revisions: STATELESS,
  spec: "basic#error-codes",
  fix: "Use a standard code where one fits, and otherwise a code outside -32768 to -32000.",
  faults: ["legacy-error-code"],
  yieldsTo: [...(reservedCodes.yieldsTo ?? []), reservedCodes.id],
  onAnswer(call, { history }) {
    const code = codeOf(call);
    if (code === undefined || !isOrdinary(call) || history.isInputClosed) return undefined;
    const isTaken = isWithin(code, -32768, -32000) && ![...STANDARD_CODES, ...CURRENT_CODES].includes(code);
    return isTaken
      ? fail(
          `${nameOf(call)} got the code ${briefly(code)}.`,
          "a standard code, or one outside the range",
          briefly(code),
        )
      : pass;
  },
});

const errorData = rule({
  id: "errors/data",
  title: "MCP's own errors carry the data that they promise",
  level: "must",
  revisions: since("2025-11-25"),
  spec: { "2025-11-25": "client/elicitation#url-elicitation-required-error", "2026-07-28": "basic#error-codes" },
  fix: "Give -32022 `supported` and `requested`, -32021 `requiredCapabilities`, and -32042 `elicitations`.",
  faults: ["omit-error-data"],
  onMessage(message, { revision }) {
    const error = dig(message.value, "error");
    const hasData = [...CURRENT_CODES.slice(1), ErrorCode.urlElicitationRequired].includes(dig(error, "code"));
    return hasData ? expectNoProblems(checkError(revision, error), nameOfMessage(message)) : undefined;
  },
});

export const ERROR_RULES: Rule[] = [
  unknownMethod,
  unknownMethodCode,
  invalidParams,
  parseError,
  invalidRequest,
  reservedCodes,
  ownCodes,
  errorData,
];
