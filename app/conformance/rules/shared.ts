import { dig } from "../../../protocol/json/json.ts";
import { describeProblems, type Problem } from "../../../protocol/json/problem.ts";
import { ErrorCode } from "../../../protocol/mcp/jsonrpc.ts";
import { LISTS } from "../../../protocol/mcp/messages.ts";
import { revisionsWith } from "../../../protocol/mcp/revisions.ts";
import { optionName } from "../../../protocol/option-names.ts";
import { isSecretName } from "../../../protocol/secrets/redact.ts";
import { HEADER, headerValue, isSuccess, SSE_TYPE } from "../../../protocol/transport/http.ts";
import { codeOf, isSessionGone, isTurnedAway } from "../../../protocol/wire/answers.ts";
import type { HttpExchange, WireCall, WireMessage } from "../../../protocol/wire/traffic.ts";
import { answerText, capitalized, nameOf, statusLine, textOf } from "../../driver/describe.ts";
import { listKindOf } from "../../driver/lists.ts";
import { isMalformed } from "../../driver/routine.ts";
import type { Failure } from "../outcome.ts";
import { about, fail, lowered, type Outcome, pass } from "../outcome.ts";
import { isMadeUp } from "../reading.ts";
import type { ByRevision, Level } from "../rule.ts";

export const HANDSHAKE = revisionsWith("handshake");
export const STATELESS = revisionsWith("discover");
export const SESSIONS = revisionsWith("sessions");
export const STREAMABLE = revisionsWith("streamableHttp");

/** The level of "only use capabilities that were negotiated". */
export const NEGOTIATED: ByRevision<Level> = { "2024-11-05": "should", "2025-06-18": "must" };
export const NOUNS = { tools: "tool", prompts: "prompt", resources: "resource", templates: "resource" } as const;

export const TASKS_EXTENSION = "https://modelcontextprotocol.io/seps/2663-tasks-extension";
export const JSON_RPC = "https://www.jsonrpc.org/specification";
export const needsCall = (): string =>
  `No tool that was called showed it. Name one that does with ${optionName("calls")}.`;

export function basePage(anchor: string): ByRevision<string> {
  return { "2024-11-05": `basic/messages#${anchor}`, "2025-03-26": `basic#${anchor}` };
}

export function httpPage(anchor: string, statelessAnchor: string = anchor): ByRevision<string> {
  return {
    "2025-03-26": `basic/transports#${anchor}`,
    "2026-07-28": `basic/transports/streamable-http#${statelessAnchor}`,
  };
}

export function utilityPage(page: string): ByRevision<string> {
  return { "2024-11-05": `basic/utilities/${page}`, "2026-07-28": `basic/patterns/${page}` };
}

const KNOWS_CAUSE =
  /(resource|method|task|prompt|tool) not found|(unknown|no such) (resource|method|task|prompt|tool)/i;

/**
 * -32603 and a 5xx are the right answers when something behind the server fails, so they prove no breach. An error
 * that names what the probe made up shows that nothing else went wrong.
 */
export function unlessInternal<Given extends Outcome>(answered: WireCall | HttpExchange, outcome: Given): Given {
  const [call, exchange] = "sent" in answered ? [answered.sent[0]?.call, answered] : [answered, answered.request.http];
  const said = textOf(dig(call?.response?.value, "error", "message"));
  const isInternal = codeOf(call) === ErrorCode.internalError || (exchange?.response?.status ?? 0) >= 500;
  return isInternal && !isMadeUp(said) && !KNOWS_CAUSE.test(said) ? lowered(outcome, "advice") : outcome;
}

/** Whether a request had a token, a key or a cookie, by which the server can tell its callers apart. */
export function hasCredentials({ request }: HttpExchange): boolean {
  return request.headers.some(([name]) => isSecretName(name));
}

/** Whether the second id is the first with a counter or a clock moved on, so that anyone can work out the next. */
export function countsUp(first: string, second: string): boolean {
  const split = (id: string): string[] => /^(\D{0,64})(\d{1,20})(\D{0,64})$/.exec(id)?.slice(1) ?? [];
  const [[head, from, tail], [nextHead, to, nextTail]] = [split(first), split(second)];
  const step = Number(to) - Number(from);
  return head === nextHead && tail === nextTail && step > 0 && step < 10_000;
}

/** `what` names the request, such as "prompts/get for an unknown prompt". */
export function expectCode(call: WireCall, code: number, what: string = nameOf(call)): Outcome {
  if (codeOf(call) === code) return pass;
  const actual = answerText(call);
  return unlessInternal(
    call,
    fail(`${capitalized(what)} got ${actual}; expected error ${code}.`, `error ${code}`, actual, call),
  );
}

export function expectStatus(exchange: HttpExchange, status: number, what: string): Outcome {
  if (exchange.response?.status === status) return pass;
  if (!exchange.response || isTurnedAway(exchange) || isSessionGone(exchange)) return undefined;
  const actual = statusLine(exchange);
  return unlessInternal(
    exchange,
    fail(`${capitalized(what)} got ${actual}; expected ${status}.`, `HTTP ${status}`, actual, exchange),
  );
}

/** Names the item of a list that a pointer into the answer leads to. */
export function aboutListed(failure: Failure, call: WireCall | undefined, pointer: string): Failure {
  const kind = call && listKindOf(call.method);
  if (!kind) return failure;
  const [, , key = "", index] = pointer.split("/");
  const items = key === LISTS[kind].key ? dig(call.response?.value, "result", key) : undefined;
  const name = Array.isArray(items) ? dig(items[Number(index)], LISTS[kind].identity) : undefined;
  return typeof name === "string" ? about(failure, NOUNS[kind], name) : failure;
}

export function expectNoProblems(problems: Problem[], what: string, schema = "the schema"): Outcome {
  if (problems.length === 0) return pass;
  const actual = describeProblems(problems);
  return fail(`${capitalized(what)} breaks ${schema}: ${actual}.`, `a value that fits ${schema}`, actual);
}

/** Whether an exchange is MCP at all. A log may hold sign-ins, and a HAR file anything. */
export function isMcp({ request, sent, conversation }: HttpExchange): boolean {
  if (conversation.transport === "sse") return true;
  if (request.method === "POST") return sent.some(({ value }) => dig(value, "jsonrpc") !== undefined);
  const isNamed = [HEADER.sessionId, HEADER.protocolVersion].some((name) => headerValue(request.headers, name));
  const wantsStream = headerValue(request.headers, "accept")?.includes(SSE_TYPE) ?? false;
  return request.method === "GET" && wantsStream && (isNamed || conversation.initialize !== undefined);
}

/** Whether a server's text stands where only MCP messages may: not in an HTTP error, or a receipt for a POST. */
export function isInBand({ http, conversation }: WireMessage): boolean {
  if (!http) return true;
  if (conversation.transport === "sse") return http === conversation.stream;
  const asked = http.request.method === "GET" || soundRequestsOf(http).length > 0;
  return asked && isMcp(http) && isSuccess(http.response?.status ?? 0);
}

/** The well-formed requests that a POST carried. */
export function soundRequestsOf({ sent }: HttpExchange): WireCall[] {
  return sent.some(isMalformed) ? [] : sent.flatMap(({ kind, call }) => (kind === "request" && call ? [call] : []));
}

export function requestHeader({ request }: HttpExchange, name: string): string | undefined {
  return headerValue(request.headers, name);
}

export function responseHeader({ response }: HttpExchange, name: string): string | undefined {
  return headerValue(response?.headers ?? [], name);
}

/** Whether some ids could be guessed: they are short, or count up. */
export function whyGuessable(ids: string[]): string | undefined {
  const [first = "", second] = ids;
  if (first.length < 12 || /^\D{0,16}\d{1,16}$/.test(first)) return "is too short or plain to hold enough randomness";
  if (second === undefined) return undefined;
  if (first === second) return "was issued twice";
  const differing = [...first].filter((character, index) => character !== second[index]).length;
  return first.length === second.length && differing < 6 ? "differs from the next in only a few characters" : undefined;
}
