import { remember } from "../../../../protocol/collections/maps.ts";
import { dig } from "../../../../protocol/json/json.ts";
import { briefly, describeProblems } from "../../../../protocol/json/problem.ts";
import { isRequestId, type RequestId } from "../../../../protocol/mcp/jsonrpc.ts";
import { has } from "../../../../protocol/mcp/revisions.ts";
import { checkEnvelope, checkMessage } from "../../../../protocol/schemas/index.ts";
import { answererOf } from "../../../../protocol/wire/answers.ts";
import type { WireCall } from "../../../../protocol/wire/traffic.ts";
import { listKindOf } from "../../../driver/lists.ts";
import { fail, type Outcome, pass } from "../../outcome.ts";
import { paramsOf } from "../../reading.ts";
import type { Rule } from "../../rule.ts";
import { basePage, HANDSHAKE, STATELESS, utilityPage } from "../shared.ts";
import { clientRule, hasHandshake, isMeantAsMcp, isWholeAndPrivate, methodOrResponse } from "./shared.ts";

/** What became of a request, without holding on to the request. */
interface Use {
  isOpen: boolean;
}

function isOpen({ response, cancellation, request }: WireCall): boolean {
  return !response && !cancellation && !(request.conversation.transport === "http" && request.http?.end);
}

export const MESSAGE_RULES: Rule[] = [
  clientRule({
    id: "client/valid-json-rpc",
    title: "Everything that the client sends is JSON-RPC 2.0",
    level: "must",
    spec: { "2024-11-05": "basic/messages", "2025-03-26": "basic#messages" },
    fix: 'Send one JSON object with "jsonrpc": "2.0", a string or integer id on a request, and params as an object.',
    onMessage(message, { revision }) {
      const { value, text, kind } = message;
      // JSON-RPC itself gives a null id to the answer to something unreadable.
      if (!isMeantAsMcp(message) || text.trim() === "" || (kind === "error" && dig(value, "id") === null))
        return undefined;
      if (value === undefined)
        return fail(`The client sent text that is not JSON: ${briefly(text)}.`, "JSON", briefly(text));
      const problems = describeProblems(checkEnvelope(revision, value));
      return problems
        ? fail(`The client sent a malformed message: ${problems}.`, "a JSON-RPC message", problems)
        : pass;
    },
  }),

  clientRule({
    id: "client/message-shape",
    title: "The client's params and results match the schema",
    level: "must",
    spec: "basic#schema",
    fix: "Give each field the type that the revision's schema says, and leave out optional ones instead of sending null.",
    yieldsTo: ["client/valid-json-rpc", "client/request-meta"],
    onMessage(message, { revision }) {
      const { kind, value, call } = message;
      if (kind === "invalid" || kind === "error" || !message.revision) return undefined;
      const problems = describeProblems(checkMessage(revision, value, call));
      const subject = kind === "result" ? `result for ${call?.method ?? "a request"}` : methodOrResponse(message);
      return problems
        ? fail(`The client's ${subject} breaks the schema: ${problems}.`, "a match with the schema", problems)
        : pass;
    },
  }),

  clientRule({
    id: "client/batches",
    title: "The client sends batches only in 2025-03-26, and never with initialize",
    level: "must",
    spec: {
      "2024-11-05": "basic/messages",
      "2025-03-26": "basic/lifecycle#initialization",
      "2025-06-18": "basic#messages",
    },
    fix: "Send each message by itself.",
    onMessage({ inBatch, kind, method, revision }) {
      if (kind === "invalid" || !revision) return undefined;
      if (!inBatch || (has(revision, "batches") && method !== "initialize")) return pass;
      const what = has(revision, "batches") ? "initialize in a batch" : `a batch, which ${revision} doesn't have`;
      return fail(`The client sent ${what}.`, "a single message", "an array of messages");
    },
  }),

  clientRule({
    id: "client/unique-request-ids",
    title: "The client doesn't reuse a request id",
    level: "must",
    spec: basePage("requests"),
    fix: "Take each id from a counter that only goes up.",
    onEntry({ entry, http, messages }, context) {
      const used = context.memory(() => new Map<RequestId, Use>());
      // A request that never reached MCP, as after a 401 or a redirect, may be sent again as it is.
      const turnedAway =
        http && entry === (http.response ?? http.end) && answererOf(http) !== "server" ? http.sent : [];
      for (const { id } of turnedAway) if (id !== undefined) used.delete(id);
      let outcome: Outcome;
      for (const { from, kind, id, method, call } of messages) {
        const earlier = call?.request.from === "client" ? used.get(call.request.id ?? "") : undefined;
        if (earlier && call && !isOpen(call)) earlier.isOpen = false;
        if (from !== "client" || kind !== "request" || id === undefined) continue;
        // A session begins with initialize. What came before it, such as a probe for the other era, is not part of it.
        if (method === "initialize" && !hasHandshake(context.conversation)) used.clear();
        // The stateless revision frees an id once it has been answered.
        const isReused = has(context.revision, "handshake") ? used.has(id) : used.get(id)?.isOpen;
        remember(used, id, { isOpen: true });
        if (!isWholeAndPrivate(context)) continue;
        outcome = isReused
          ? fail(`The client's ${method} reuses the id ${briefly(id)}.`, "a new id", briefly(id))
          : (outcome ?? pass);
      }
      return outcome;
    },
  }),

  clientRule({
    id: "client/response-has-request",
    title: "Each of the client's responses has the id of a request that is waiting",
    level: "must",
    revisions: HANDSHAKE,
    spec: basePage("responses"),
    fix: "Copy the request's id exactly, with its type, and answer each request once.",
    onMessage({ kind, id, call }, context) {
      if ((kind !== "result" && kind !== "error") || id === undefined || !isWholeAndPrivate(context)) return undefined;
      if (call?.request.id === id) return pass;
      const expected = call ? briefly(call.request.id) : "the id of a waiting request";
      return fail(
        `The client answered with the id ${briefly(id)}, which no waiting request has.`,
        expected,
        briefly(id),
      );
    },
  }),

  clientRule({
    id: "client/no-responses",
    title: "The client sends no responses",
    level: "must",
    revisions: STATELESS,
    spec: "basic/transports/stdio#sending-messages",
    fix: "Give what the server asked for as inputResponses, in a retry of your request.",
    onMessage({ kind, revision }) {
      if (kind === "invalid" || !revision) return undefined;
      if (kind === "request" || kind === "notification") return pass;
      return fail(
        "The client sent a response, but servers send no requests in this revision.",
        "a request or a notification",
        "a response",
      );
    },
  }),

  clientRule({
    id: "client/answers-ping",
    title: "The client answers ping with a result",
    level: "must",
    revisions: HANDSHAKE,
    spec: "basic/utilities/ping#behavior-requirements",
    fix: "Answer ping with an empty result.",
    onAnswer({ method, response }) {
      if (method !== "ping") return undefined;
      return response.kind === "result"
        ? pass
        : fail("The client answered ping with an error.", "an empty result", "an error");
    },
  }),

  clientRule({
    id: "client/cancels-own-requests",
    title: "The client cancels only requests that it made, and never initialize",
    level: "must",
    spec: utilityPage("cancellation#behavior-requirements"),
    fix: "Put the id of your own waiting request in requestId. To give up on initialize, disconnect.",
    onMessage(message, context) {
      const methods = context.memory(() => new Map<RequestId, string>());
      if (message.kind === "request" && message.id !== undefined)
        remember(methods, message.id, methodOrResponse(message));
      const id = dig(paramsOf(message), "requestId");
      if (message.method !== "notifications/cancelled" || !isRequestId(id) || !isWholeAndPrivate(context))
        return undefined;
      const method = message.call?.method ?? methods.get(id);
      if (method === "initialize")
        return fail("The client cancelled initialize.", "no cancellation", "notifications/cancelled");
      if (!method && context.conversation.hasGaps) return undefined;
      return method
        ? pass
        : fail(
            `The client cancelled ${briefly(id)}, an id that it never used.`,
            "the id of its own request",
            briefly(id),
          );
    },
  }),

  clientRule({
    id: "client/unique-progress-tokens",
    title: "No two waiting requests have the same progress token",
    level: "must",
    spec: utilityPage("progress#progress-flow"),
    fix: "Use the request's id as its progress token.",
    onMessage({ kind, call }, context) {
      const token = kind === "request" ? dig(call?.params, "_meta", "progressToken") : undefined;
      if (!call || !isRequestId(token) || !isWholeAndPrivate(context)) return undefined;
      const holders = context.memory(() => new Map<RequestId, WeakRef<WireCall>>());
      const holder = holders.get(token)?.deref();
      remember(holders, token, new WeakRef(call));
      if (
        !holder ||
        !isOpen(holder) ||
        ((holder.request.http?.response ?? holder.request.http?.end) && answererOf(holder.request.http) !== "server")
      )
        return pass;
      return fail(
        `The progress token ${briefly(token)} is still in use by ${holder.method}.`,
        "an unused token",
        briefly(token),
        holder,
      );
    },
  }),

  clientRule({
    id: "client/opaque-cursors",
    title: "The client sends only cursors that the server gave it",
    level: "must",
    revisions: HANDSHAKE,
    spec: "server/utilities/pagination#implementation-guidelines",
    fix: "Send nextCursor back as it came, in the same session, and send no cursor for the first page.",
    onMessage(message, context) {
      const cursor = dig(paramsOf(message), "cursor");
      if (typeof cursor !== "string" || !listKindOf(message.method ?? "") || !isWholeAndPrivate(context))
        return undefined;
      if (context.catalog.isIssuedCursor(cursor)) return pass;
      if (context.conversation.hasGaps) return undefined;
      return fail(
        `The client's ${message.method} has a cursor that this session was never given.`,
        "a nextCursor of this session",
        briefly(cursor),
      );
    },
  }),
];
