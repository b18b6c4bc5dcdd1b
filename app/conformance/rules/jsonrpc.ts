// The frame around every message, and which response belongs to which request.

import { remember } from "../../../protocol/collections/maps.ts";
import { dig, isObject } from "../../../protocol/json/json.ts";
import { briefly } from "../../../protocol/json/problem.ts";
import { ErrorCode, isAnswer, type RequestId } from "../../../protocol/mcp/jsonrpc.ts";
import { has, REVISIONS, revisionsWith } from "../../../protocol/mcp/revisions.ts";
import { checkEnvelope } from "../../../protocol/schemas/index.ts";
import { methodsOf } from "../../../protocol/schemas/methods.ts";
import { isSuccess } from "../../../protocol/transport/http.ts";
import { codeOf, isSessionGone, isTurnedAway } from "../../../protocol/wire/answers.ts";
import type { WireMessage } from "../../../protocol/wire/traffic.ts";
import { capitalized, nameOf, nameOfMessage, statusLine } from "../../driver/describe.ts";
import { isMalformed } from "../../driver/routine.ts";
import { breaks, fail, gotInstead, lowered, pass } from "../outcome.ts";
import { MADE_UP } from "../reading.ts";
import { type Context, type Rule, rule } from "../rule.ts";
import { breaksCall, isEveryday, reported } from "./grounds.ts";
import { basePage, expectNoProblems, HANDSHAKE, isInBand, isMcp, JSON_RPC } from "./shared.ts";

const ODD_IDS: RequestId[] = [0, -7, Number.MAX_SAFE_INTEGER, "900001", "id with spaces, é and ✓"];
const RESPONSE_KEYS = ["jsonrpc", "id", "result", "error"];
/** A server may refuse a longer request unread. */
const ALWAYS_READ = 16_384;
/** Errors that show that the body was read, and the id with it. */
const READ_CODES: unknown[] = [ErrorCode.methodNotFound, ErrorCode.missingClientCapability];

/** What a response that is no request's first answer must have been meant for. */
function causeOfStray(
  message: WireMessage,
  { history, conversation }: Context,
): "repeat" | "notification" | "request" | undefined {
  const { call, id, http, kind } = message;
  if (!isAnswer(message.kind) || call?.response === message || (http && !isInBand(message))) return undefined;
  // A resumed stream may deliver again what the client has had.
  if (http?.request.method === "GET" && conversation.transport === "http") return undefined;
  const earlier = call ?? history.closedCall(id);
  if (earlier) return earlier.response ? "repeat" : undefined;
  if (kind === "error" && (history.hasSentMalformed || history.hasSentBatch)) return undefined;
  if (
    kind === "error" &&
    id === undefined &&
    [...history.pending].some(({ request }) => request.text.length > ALWAYS_READ)
  )
    return undefined;
  if (history.notification && (id === undefined || history.pending.size === 0)) return "notification";
  return conversation.initialize || conversation.transport === "stdio" ? "request" : undefined;
}

const envelope = rule({
  id: "jsonrpc/envelope",
  title: "Every message is well-formed JSON-RPC 2.0",
  level: "must",
  spec: basePage("responses"),
  fix: 'Send `"jsonrpc": "2.0"` and either an object as `result`, or an `error` with an integer `code` and a `message`.',
  faults: ["omit-jsonrpc-version", "result-and-error", "string-error-code"],
  onMessage(message, { revision }) {
    const { value, kind } = message;
    const claimsToBe = isObject(value) && ("jsonrpc" in value || (isInBand(message) && kind !== "invalid"));
    if (!claimsToBe || (message.http && !isInBand(message) && !message.call) || isTurnedAway(message.http))
      return undefined;
    // Whether a response has the right id is another rule's matter.
    const problems = checkEnvelope(revision, value).filter(({ pointer }) => pointer !== "/id" || kind === "request");
    // JSON-RPC doesn't forbid other members, but the official clients drop a response that has any.
    const extra = isAnswer(message.kind) ? Object.keys(value).find((key) => !RESPONSE_KEYS.includes(key)) : undefined;
    const call = isAnswer(message.kind) || kind === "invalid" ? message.call : undefined;
    if (problems.length > 0 || extra === undefined)
      return breaksCall(expectNoProblems(problems, nameOfMessage(message), "JSON-RPC"), call);
    const said = `${capitalized(nameOfMessage(message))} has the member ${briefly(extra)}, which JSON-RPC doesn't define.`;
    const fix = "Put anything of your own inside `result._meta` or `error.data`.";
    return breaksCall(lowered({ ...fail(said, "no other members", briefly(extra)), fix }, "advice"), call);
  },
});

const sameId = rule({
  id: "jsonrpc/same-id",
  title: "A response has the very id of its request",
  level: "must",
  spec: basePage("responses"),
  fix: "Copy the request's id into the response unchanged, in errors too. A string stays a string, and 0 is an id.",
  faults: ["stringify-id", "drop-error-id"],
  async probe(server) {
    const harmless = server.harmlessMethod;
    for (const id of ODD_IDS) await server.request(harmless, undefined, { id });
    await server.request(`${MADE_UP}/method`, undefined, { id: "900002" });
  },
  onMessage(message, context) {
    const { call, id, http, value } = message;
    const actual = isObject(value) && "id" in value ? `the id ${briefly(value.id)}` : "no id";
    if (causeOfStray(message, context) === "request") {
      const [waiting] = context.history.pending;
      const failure = fail(`A response has ${actual}, which no request had.`, "the id of a request", actual, waiting);
      return [...context.history.pending].every(isEveryday) ? breaksCall(failure, waiting) : failure;
    }
    if (call?.response !== message || isMalformed(call.request)) return undefined;
    if (id === call.request.id) return pass;
    const isRefusal = !isSuccess(http?.response?.status ?? 200) && !READ_CODES.includes(codeOf(call));
    if (isRefusal || (call.request.inBatch && id === undefined)) return undefined;
    const expected = `the id ${briefly(call.request.id)}`;
    const failure = fail(`${nameOf(call)} had ${expected}, and its response has ${actual}.`, expected, actual);
    // The official clients send numbers, and read one back from a string too.
    return typeof call.request.id !== "number" || id === String(call.request.id) ? failure : breaksCall(failure, call);
  },
});

const oneResponse = rule({
  id: "jsonrpc/one-response",
  title: "A request is answered only once",
  level: "must",
  spec: `${JSON_RPC}#response_object`,
  fix: "Send one response for each request, and return after sending an error.",
  faults: ["answer-twice"],
  yieldsTo: ["http/no-response-on-get"],
  onMessage(message, context) {
    if (causeOfStray(message, context) !== "repeat") return message.call?.response === message ? pass : undefined;
    const call = message.call ?? context.history.closedCall(message.id);
    return call && fail(`${nameOf(call)} was answered twice.`, "one response", "two responses", call);
  },
});

const noAnswerToNotification = rule({
  id: "jsonrpc/no-answer-to-notification",
  title: "A notification gets no response",
  level: "must",
  transports: ["sse", "stdio"],
  spec: basePage("notifications"),
  fix: "Send nothing back for a message without an `id`, even if its method is unknown or its params are wrong.",
  faults: ["answer-notification"],
  stage: "hazardous",
  async probe(server) {
    const session = await server.session();
    await session.notify(`notifications/${MADE_UP}`);
    await session.notify("tools/list");
    await server.settle();
    return pass;
  },
  onMessage(message, context) {
    if (causeOfStray(message, context) !== "notification") return undefined;
    const { notification } = context.history;
    const failure = fail("The server sent a response to a notification.", "no response", "a response", notification);
    // Clients pass over an error with no id, but not over one with an id that they aren't waiting for.
    return notification?.method === "notifications/initialized" && message.id !== undefined
      ? breaks(failure, reported("Claude Code", "2026-05", "oisee/odata_mcp_go/pull/33"))
      : failure;
  },
});

const idMatchesKind = rule({
  id: "jsonrpc/id-only-in-requests",
  title: "The server's requests have an id, and its notifications have none",
  level: "must",
  spec: basePage("notifications"),
  fix: "Leave `id` out of notifications, rather than setting it to null, and give each request one.",
  faults: ["notification-with-id"],
  onMessage(message, { revision }) {
    const { kind, method } = message;
    if (method === undefined || !isInBand(message)) return undefined;
    if (kind === "request" && method.startsWith("notifications/")) {
      return fail(
        `The notification ${nameOfMessage(message)} has an id.`,
        "no id",
        `the id ${briefly(dig(message.value, "id"))}`,
      );
    }
    const needsId = kind === "notification" && methodsOf(revision, "server", "request").includes(method);
    return needsId ? fail(`The request ${method} has no id.`, "a string or an integer as id", "no id") : pass;
  },
});

const freshRequestIds = rule({
  id: "jsonrpc/fresh-request-ids",
  title: "The server uses a request id only once in a session",
  level: "must",
  revisions: HANDSHAKE,
  spec: basePage("requests"),
  fix: "Number the requests to a client with a counter that lasts as long as the session.",
  faults: ["reuse-request-id"],
  yieldsTo: ["http/no-broadcast", "jsonrpc/id-only-in-requests"],
  onMessage(message, { memory, conversation }) {
    const { kind, id, http } = message;
    // Without a session id, each POST may be served by a server of its own.
    const isOneSession = conversation.transport !== "http" || conversation.sessionId !== undefined;
    if (kind !== "request" || id === undefined || !isOneSession) return undefined;
    const used = memory(() => new Map<RequestId, WireMessage["entry"]>());
    const earlier = used.get(id);
    const isReplay = http?.request.headers.some(([name]) => name.toLowerCase() === "last-event-id");
    remember(used, id, message.entry);
    return earlier && !isReplay
      ? fail(`The server used the id ${briefly(id)} for two requests.`, "a new id", `${briefly(id)} again`, earlier)
      : pass;
  },
});

const acceptsBatches = rule({
  id: "jsonrpc/accepts-batches",
  title: "Each request in a batch is answered",
  level: "must",
  revisions: revisionsWith("batches"),
  spec: "basic#batching",
  fix: "Take an array of messages and answer each request in it, or stop offering 2025-03-26, the one revision with batches. In the TypeScript SDK 2.x, leave it out of `supportedProtocolVersions`.",
  faults: ["refuse-batches"],
  stage: "hazardous",
  async probe(server) {
    const { wire } = server;
    const session = await server.session();
    const { messages, http } = await session.send([
      session.message(server.harmlessMethod),
      session.message(server.harmlessMethod),
    ]);
    const answered = (): number =>
      messages.filter(({ call, id }) => call?.response?.id?.toString() === id?.toString()).length;
    if (server.transport !== "http") await server.settle(() => answered() === 2);
    // Other transports have just answered a later request, so the batch would not be far behind.
    const isOver = (): unknown =>
      answered() === 2 || (http?.end && (server.transport === "http" || !isSuccess(http.response?.status ?? 0)));
    await wire.until(isOver, server.transport === "http" ? wire.silenceMs : wire.patienceMs / 2);
    if (answered() === 2) return pass;
    if (isTurnedAway(http) || isSessionGone(http) || session.hasEnded) return undefined;
    const actual = http && !isSuccess(http.response?.status ?? 0) ? statusLine(http) : `${answered()} responses`;
    const failure = gotInstead("A batch of two requests", "2 responses", actual, http ?? messages[0]);
    // While the exchange is open, the answers may only be slow.
    return server.transport === "http" && !http?.end ? lowered(failure, "advice") : failure;
  },
});

const noBatches = rule({
  id: "jsonrpc/no-batches",
  title: "Messages are sent one at a time, not in arrays",
  level: "must",
  revisions: REVISIONS.filter((revision) => !has(revision, "batches")),
  spec: { "2024-11-05": "basic/messages", "2025-06-18": "basic#messages" },
  fix: "Send each message by itself. Only 2025-03-26 has batches.",
  faults: ["answer-in-array"],
  onMessage(message, { history }) {
    if (!isInBand(message) || message.kind === "invalid" || history.hasSentBatch) return undefined;
    if (!message.inBatch) return pass;
    const failure = fail(`${capitalized(nameOfMessage(message))} came inside an array.`, "an object", "an array");
    // The official clients unpack an array only where it is a whole HTTP body.
    return message.http?.body || !isAnswer(message.kind) ? failure : breaksCall(failure, message.call);
  },
});

const utf8 = rule({
  id: "jsonrpc/utf-8",
  title: "Messages are encoded as UTF-8",
  level: { "2024-11-05": "advice", "2025-03-26": "must" },
  spec: "basic/transports",
  fix: "Write UTF-8 whatever the system's locale is, or escape all that isn't ASCII.",
  faults: ["latin-1-output"],
  onEntry({ entry, http, messages }) {
    if (entry.kind !== "invalid-utf8") return messages[0]?.from === "server" ? pass : undefined;
    if (http && !(isMcp(http) && isSuccess(http.response?.status ?? 0))) return undefined;
    return fail("The server sent bytes that are not UTF-8.", "UTF-8", "another encoding");
  },
});

export const JSON_RPC_RULES: Rule[] = [
  envelope,
  sameId,
  oneResponse,
  noAnswerToNotification,
  idMatchesKind,
  freshRequestIds,
  acceptsBatches,
  noBatches,
  utf8,
];
