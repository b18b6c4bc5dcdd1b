// Streamable HTTP from 2026-07-28: headers that mirror the body, and what became of sessions and GET.

import { dig, type JsonObject } from "../../../protocol/json/json.ts";
import { ErrorCode } from "../../../protocol/mcp/jsonrpc.ts";
import { encodeHeaderValue, headerParamsOf } from "../../../protocol/mcp/routing-headers.ts";
import { toBase64 } from "../../../protocol/text/base64.ts";
import { HEADER, SSE_TYPE } from "../../../protocol/transport/http.ts";
import { codeOf } from "../../../protocol/wire/answers.ts";
import type { WireCall } from "../../../protocol/wire/traffic.ts";
import { answerText, statusLine, textOf } from "../../driver/describe.ts";
import { keysOf } from "../../driver/lists.ts";
import { fail, gotInstead, notApplicable, type Outcome, pass, worstOf } from "../outcome.ts";
import { isMadeUp, MADE_UP } from "../reading.ts";
import { type Rule, rule } from "../rule.ts";
import type { Subject, ToolRun } from "../run/subject.ts";
import { argumentsFor, callOnce, quickestRun } from "../run/tool-calls.ts";
import { sendHarmless, succeeded } from "./http.ts";
import { expectStatus, responseHeader, STATELESS } from "./shared.ts";
import { expectBadRequest, harmlessMethods } from "./stateless.ts";

type Headers = Record<string, string | undefined>;
type Named = { method: string; params: JsonObject; name: string; run?: ToolRun };

const PAGE = "basic/transports/streamable-http";
const about = { revisions: STATELESS, transports: ["http"], yieldsTo: ["jsonrpc/envelope"] } as const;
const OTHER_ERA = notApplicable("The server speaks a revision with sessions too.");

/** Base64, though the value doesn't need it. */
function encoded(value: string): string {
  return `=?base64?${toBase64(new TextEncoder().encode(value))}?=`;
}

/** A harmless request of each method that has `Mcp-Name`. */
async function namedRequests(server: Subject): Promise<Named[]> {
  const run = quickestRun(server, ({ isReadOnly }) => isReadOnly);
  const [uri] = keysOf("resources", await server.list("resources"));
  const [prompt] = keysOf("prompts", await server.list("prompts"));
  const mayCall = server.declares("tools") && !server.options.noCalls;
  const tool = run?.name ?? `${MADE_UP}-tool`;
  return [
    ...(mayCall ? [{ method: "tools/call", params: { name: tool, arguments: {} }, name: tool, run }] : []),
    ...(uri === undefined ? [] : [{ method: "resources/read", params: { uri }, name: uri }]),
    ...(prompt === undefined ? [] : [{ method: "prompts/get", params: { name: prompt }, name: prompt }]),
  ];
}

function send(
  server: Subject,
  { method, params, run }: Partial<Named> & { method: string },
  headers: Headers,
): Promise<WireCall> {
  return run ? callOnce(server, run, { headers }) : server.request(method, params, { headers, mayIgnore: true });
}

/** A read-only tool with a value for an argument that has to be mirrored. */
function mirroredArgument(server: Subject): { run: ToolRun; header: string; value: string } | undefined {
  for (const run of server.toolRuns.filter(({ isReadOnly }) => isReadOnly)) {
    for (const args of [run.args, argumentsFor(run.tool, true)]) {
      const param = headerParamsOf(run.tool.inputSchema).params.find(
        ({ path }) => (dig(args, ...path) ?? null) !== null,
      );
      if (param) return { run: { ...run, args }, header: param.header, value: textOf(dig(args, ...param.path)) };
    }
  }
  return undefined;
}

async function expectMismatches(
  server: Subject,
  cases: [request: Parameters<typeof send>[1], Headers, what: string][],
): Promise<Outcome> {
  const outcomes: Outcome[] = [];
  for (const [request, headers, what] of cases) {
    const call = await send(server, request, headers);
    // A header that names a version that the server lacks is wrong in two ways, and either may be reported.
    const isEither = HEADER.protocolVersion in headers && codeOf(call) === ErrorCode.unsupportedVersion;
    outcomes.push(
      expectBadRequest(
        call,
        isEither ? ErrorCode.unsupportedVersion : ErrorCode.headerMismatch,
        `${request.method} ${what}`,
      ),
    );
  }
  return worstOf(outcomes);
}

const versionHeader = rule({
  ...about,
  id: "http/version-header-matches",
  title: "A missing or differing `MCP-Protocol-Version` gets 400 and -32020",
  level: "must",
  spec: `${PAGE}#protocol-version-header`,
  fix: "Compare the header with the version in `_meta`, and answer with 400 and the error -32020 if it is missing or differs.",
  faults: ["ignore-version-mismatch"],
  async probe(server) {
    const request = { method: harmlessMethods(server).at(-1) as string };
    // A server that serves the oldest clients may take a request without the header for one of theirs.
    const missing: Parameters<typeof expectMismatches>[1] = (await server.isStatelessOnly())
      ? [[request, { [HEADER.protocolVersion]: undefined }, `without ${HEADER.protocolVersion}`]]
      : [];
    return expectMismatches(server, [
      [request, { [HEADER.protocolVersion]: "2025-11-25" }, "with another version in the header"],
      ...missing,
    ]);
  },
});

const methodHeader = rule({
  ...about,
  id: "http/method-header-matches",
  title: "A missing or differing `Mcp-Method` gets 400 and -32020",
  level: "must",
  spec: `${PAGE}#server-validation`,
  fix: "Compare the header with the body's method, letter case included, and answer with 400 and the error -32020.",
  faults: ["ignore-method-header"],
  probe(server) {
    const method = harmlessMethods(server).at(-1) as string;
    return expectMismatches(server, [
      [{ method }, { [HEADER.method]: undefined }, `without ${HEADER.method}`],
      [{ method }, { [HEADER.method]: "completion/complete" }, `with another method in ${HEADER.method}`],
      [{ method }, { [HEADER.method]: method.toUpperCase() }, `with ${HEADER.method} in capitals`],
    ]);
  },
});

const nameHeader = rule({
  ...about,
  id: "http/name-header-matches",
  title: "A missing or differing `Mcp-Name` gets 400 and -32020",
  level: "must",
  spec: `${PAGE}#server-validation`,
  fix: "Compare the header with the body's `name` or `uri`, and answer with 400 and the error -32020.",
  faults: ["ignore-name-header"],
  async probe(server) {
    const cases = (await namedRequests(server)).flatMap((request): Parameters<typeof expectMismatches>[1] => [
      [request, { [HEADER.name]: undefined }, `without ${HEADER.name}`],
      [request, { [HEADER.name]: `${MADE_UP}-name` }, `with another name in ${HEADER.name}`],
    ]);
    return expectMismatches(server, cases);
  },
});

const paramHeaders = rule({
  ...about,
  id: "http/param-headers-match",
  title: "A missing, differing or malformed `Mcp-Param-*` gets 400 and -32020",
  level: "must",
  spec: `${PAGE}#server-behavior-for-custom-headers`,
  fix: "Compare each `x-mcp-header` argument with its header, and answer with 400 and the error -32020.",
  faults: ["ignore-param-headers"],
  needs: "tools",
  unseen: () => "No tool with `readOnlyHint` has an `x-mcp-header` argument.",
  async probe(server) {
    const isAny = (await server.list("tools")).some(({ inputSchema }) => headerParamsOf(inputSchema).params.length > 0);
    const { run, header = "" } = mirroredArgument(server) ?? {};
    if (!run) return isAny ? undefined : notApplicable("No tool has an x-mcp-header argument.");
    const request = { method: "tools/call", run };
    return expectMismatches(server, [
      [request, { [header]: undefined }, `without ${header}`],
      [request, { [header]: `${MADE_UP}-value` }, `with another value in ${header}`],
      [request, { [header]: "=?base64?!!!?=" }, `with broken base64 in ${header}`],
    ]);
  },
});

const acceptsValid = rule({
  ...about,
  id: "http/accepts-valid-headers",
  title: "Headers that match are accepted in base64 and in any letter case",
  level: "must",
  spec: `${PAGE}#value-encoding`,
  fix: "Decode `=?base64?…?=` before comparing, ignore the case of header names, and expect no header for an argument that is absent.",
  faults: ["compare-encoded-headers"],
  async probe(server) {
    const method = harmlessMethods(server).at(-1) as string;
    const mirrored = mirroredArgument(server);
    const cases: Parameters<typeof expectMismatches>[1] = [
      ...["mcp-method", "MCP-METHOD"].map((name): (typeof cases)[number] => [
        { method },
        { [name]: method },
        `with the header name ${name}`,
      ]),
      ...(await namedRequests(server)).map((request): (typeof cases)[number] => [
        request,
        { [HEADER.name]: encoded(request.name) },
        `with ${HEADER.name} in base64`,
      ]),
    ];
    if (mirrored) {
      const { run, header, value } = mirrored;
      const request = { method: "tools/call", run };
      cases.push(
        [request, { [header]: encoded(value) }, `with ${header} in base64`],
        [request, { [header.toLowerCase()]: encodeHeaderValue(value) }, `with ${header} in lower case`],
      );
      cases.push([{ ...request, run: { ...run, args: {} } }, {}, `with neither ${header} nor its argument`]);
    }
    for (const [request, headers, what] of cases) {
      const call = await send(server, request, headers);
      if (codeOf(call) === ErrorCode.headerMismatch)
        return gotInstead(`${request.method} ${what}`, "an answer", answerText(call), call);
    }
    return pass;
  },
});

const unknownMethodStatus = rule({
  ...about,
  id: "http/unknown-method-is-404",
  title: "An unknown method gets 404, with a JSON-RPC error",
  level: "must",
  spec: `${PAGE}#protocol-version-header`,
  fix: "Answer with the status 404 and the error -32601 in the body.",
  faults: ["unknown-method-gets-200"],
  yieldsTo: ["jsonrpc/envelope", "jsonrpc/unknown-method-is-error", "jsonrpc/unknown-method-code"],
  onExchangeEnd(exchange) {
    const call = exchange.sent[0]?.call;
    if (!isMadeUp(call?.method) || exchange.end?.outcome !== "complete") return undefined;
    if (exchange.response.status === 404 && !call?.response)
      return fail("An unknown method got HTTP 404 without a JSON-RPC error.", "the error -32601", "no JSON-RPC body");
    return expectStatus(exchange, 404, "an unknown method");
  },
});

const noGet = rule({
  ...about,
  id: "http/get-and-delete-are-405",
  title: "A server without sessions answers GET and DELETE with 405",
  level: "should",
  spec: `${PAGE}#earlier-streamable-http-revisions`,
  fix: "Answer every method but POST and OPTIONS with 405.",
  faults: ["stateless-get-is-404"],
  stage: "disruptive",
  async probe(server) {
    if (!(await server.isStatelessOnly())) return OTHER_ERA;
    const outcomes: Outcome[] = [];
    for (const method of ["GET", "DELETE"])
      outcomes.push(expectStatus(await server.http({ method, headers: { Accept: SSE_TYPE } }), 405, method));
    return worstOf(outcomes);
  },
});

const noSessions = rule({
  ...about,
  id: "http/no-session-ids",
  title: "Session ids and `Last-Event-ID` are neither issued nor heeded",
  level: "should",
  spec: `${PAGE}#earlier-streamable-http-revisions`,
  fix: "Pass over `Mcp-Session-Id` and `Last-Event-ID` in a stateless request, and send no session id back.",
  faults: ["stateless-session-id"],
  async probe(server) {
    const plain = await sendHarmless(server, {});
    const stale = (await server.isStatelessOnly())
      ? [
          await sendHarmless(server, { [HEADER.sessionId]: `${MADE_UP}-session` }),
          await sendHarmless(server, { [HEADER.lastEventId]: "1" }),
        ]
      : [];
    const issuing = [plain, ...stale].find((exchange) => responseHeader(exchange, HEADER.sessionId) !== undefined);
    if (issuing)
      return fail(
        `The response to a stateless request has ${HEADER.sessionId}.`,
        "no session id",
        "a session id",
        issuing,
      );
    const refused =
      succeeded(plain) && stale.find(({ response }) => response?.status === 400 || response?.status === 404);
    return refused
      ? gotInstead("A request with a header of the earlier revisions", "an answer", statusLine(refused), refused)
      : pass;
  },
});

export const ROUTING_RULES: Rule[] = [
  versionHeader,
  methodHeader,
  nameHeader,
  paramHeaders,
  acceptsValid,
  unknownMethodStatus,
  noGet,
  noSessions,
];
