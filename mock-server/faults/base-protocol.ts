// Violations of JSON-RPC, the handshake, discovery and capabilities.

import { HEADER } from "../../protocol/http.ts";
import { dig, isObject, type JsonObject, stringifyJson } from "../../protocol/json.ts";
import { ErrorCode, kindOf } from "../../protocol/jsonrpc.ts";
import { META } from "../../protocol/messages.ts";
import { has, isRevision, LATEST_REVISION, revisionsWith } from "../../protocol/revisions.ts";
import { methodsOf } from "../../protocol/schemas/methods.ts";
import type { MessageContext } from "../core/intercept.ts";
import {
  editCapabilities,
  editError,
  editMessages,
  editRequests,
  editResult,
  errorCodeOf,
  failure,
  methodOf,
  notification,
  paramsOf,
  replaceAnswer,
  type Start,
  sendBefore,
  success,
  together,
  unacknowledged,
  violation,
} from "./edits.ts";
import type { Fault } from "./fault.ts";
import { editResponse, mapText, refuseRequest } from "./http-edits.ts";

const HANDSHAKE = { revisions: revisionsWith("handshake") };
const STATELESS = { revisions: revisionsWith("discover") };
const KNOWN_METHODS = new Set(
  revisionsWith("ping")
    .concat(LATEST_REVISION)
    .flatMap((revision) => methodsOf(revision, "client", "request")),
);

function isUnknownMethod({ request }: MessageContext): boolean {
  return (
    kindOf(request) === "request" && !KNOWN_METHODS.has(methodOf(request)) && !methodOf(request).startsWith("tasks/")
  );
}

function onUnknownVersion(answer: (result: JsonObject, asked: unknown) => JsonObject): Start {
  return replaceAnswer(
    "initialize",
    ({ result }, { protocolVersion }) =>
      isObject(result) && !isRevision(protocolVersion) && answer(result, protocolVersion),
  );
}

function metaOf(params: JsonObject): JsonObject | undefined {
  return isObject(params._meta) ? params._meta : undefined;
}

function latin1(text: string): Uint8Array {
  return Uint8Array.from(text.replace("Returns", "Rëturns"), (character) => character.charCodeAt(0));
}

/** Makes a server of the stateless revision alone. */
export function refuseInitialize(message: string, getStatus = 405): Start {
  return together(
    refuseRequest(
      ({ method, headers }) =>
        method !== "POST" &&
        method !== "OPTIONS" &&
        !headers.has(HEADER.sessionId) &&
        (method === "GET" ? getStatus : 405),
    ),
    replaceAnswer("initialize", () => failure(ErrorCode.methodNotFound, message)),
    editResult("server/discover", (result) => Object.assign(result, { supportedVersions: STATELESS.revisions })),
  );
}

const crashOnSetLevel: Start = () => {
  let isDown = false;
  return {
    stdin(line, process) {
      if (!line.includes('"logging/setLevel"')) return undefined;
      process.stderr("Segmentation fault\n");
      process.crash(139);
      return null;
    },
    http(request, next, message) {
      isDown ||= methodOf(message) === "logging/setLevel";
      // All that a client sees of a crash is that connections break.
      return isDown
        ? new Response(new ReadableStream({ start: (body) => body.error(new Error("The server is down.")) }), {
            status: 502,
          })
        : next(request);
    },
  };
};

export const BASE_FAULTS: Fault[] = [
  violation(
    "refuse-handshake",
    "Answers every opening request with an internal error.",
    replaceAnswer("*", () => failure(ErrorCode.internalError, "Not ready.")),
    HANDSHAKE,
  ),
  violation("crash-on-set-level", "Crashes on logging/setLevel.", crashOnSetLevel, HANDSHAKE),
  violation(
    "ignore-unknown-method",
    "Never answers a method that it doesn't know.",
    editMessages((_, context) => (isUnknownMethod(context) ? [] : undefined)),
    { transports: ["sse", "stdio"] },
  ),
  violation(
    "omit-jsonrpc-version",
    'Leaves "jsonrpc" out of the list of prompts.',
    editMessages((message, { request }) => methodOf(request) === "prompts/list" && delete message.jsonrpc),
  ),
  violation(
    "result-and-error",
    'Sends "error": null beside the list of prompts.',
    editMessages(
      (message, { request }) =>
        methodOf(request) === "prompts/list" && "result" in message && Object.assign(message, { error: null }),
    ),
  ),
  violation(
    "string-error-code",
    "Sends the code for an unknown method as a string.",
    editError("*", (error, context) => isUnknownMethod(context) && Object.assign(error, { code: String(error.code) })),
  ),
  violation(
    "stringify-id",
    "Turns a numeric id into a string.",
    editMessages((message) => "result" in message && Object.assign(message, { id: String(message.id) })),
  ),
  violation(
    "drop-error-id",
    "Answers an unknown method under a null id.",
    editMessages((message, context) => isUnknownMethod(context) && Object.assign(message, { id: null })),
  ),
  violation(
    "answer-twice",
    "Sends the list of prompts twice.",
    editMessages((message, { request }) =>
      methodOf(request) === "prompts/list" && "result" in message ? [message, message] : undefined,
    ),
    { transports: ["sse", "stdio"] },
  ),
  violation("answer-notification", "Answers an unknown notification with an error.", () => ({
    incoming(message, context) {
      const isUnknown = kindOf(message) === "notification" && !/initialized|cancelled/.test(methodOf(message));
      if (isUnknown)
        context.send({ jsonrpc: "2.0", id: null, ...failure(ErrorCode.methodNotFound, "Unknown notification.") });
    },
  })),
  violation(
    "notification-with-id",
    "Gives a notification an id.",
    sendBefore("prompts/list", () => [{ ...notification("notifications/prompts/list_changed"), id: 1 }]),
    HANDSHAKE,
  ),
  violation(
    "reuse-request-id",
    "Pings the client under the same id each time.",
    sendBefore("resources/read", () => [{ ...notification("ping"), id: "ping" }]),
  ),
  violation("refuse-batches", "Refuses a batch in the one revision that has them.", () => ({
    stdin: (line) => (line.startsWith("[") ? "[]" : undefined),
    http: (request, next, message) =>
      Array.isArray(message) ? new Response("No batches.", { status: 400 }) : next(request),
  })),
  violation(
    "answer-in-array",
    "Wraps the list of prompts in an array.",
    editMessages((message, { request }) =>
      methodOf(request) === "prompts/list" && "result" in message ? [stringifyJson([message])] : undefined,
    ),
  ),
  violation(
    "latin-1-output",
    "Writes the list of tools in Latin-1.",
    together(
      () => ({ stdout: (line) => (line.includes('"inputSchema"') ? [latin1(`${line}\n`)] : undefined) }),
      editResponse(
        (response) =>
          response.ok && { body: mapText(response, (text) => (text.includes('"inputSchema"') ? latin1(text) : text)) },
      ),
    ),
  ),
  violation(
    "accept-unknown-method",
    "Answers an unknown method with an empty result.",
    replaceAnswer("*", (_, __, context) => isUnknownMethod(context) && success({}, context)),
  ),
  violation(
    "wrong-unknown-method-code",
    "Answers an unknown method with -32603.",
    editError(
      "*",
      (error, context) => isUnknownMethod(context) && Object.assign(error, { code: ErrorCode.internalError }),
    ),
  ),
  violation(
    "wrong-parse-error-code",
    "Answers text that is not JSON with -32603.",
    together(
      editError(
        "*",
        (error) => error.code === ErrorCode.parseError && Object.assign(error, { code: ErrorCode.internalError }),
      ),
      editResponse(
        (response) =>
          response.status === 400 && { body: mapText(response, (text) => text.replace("-32700", "-32603")) },
      ),
    ),
  ),
  violation(
    "accept-invalid-request",
    'Serves a request whatever its "jsonrpc" says.',
    editRequests("*", (_, message) => Object.assign(message, { jsonrpc: "2.0" })),
  ),
  violation(
    "internal-error-for-bad-params",
    "Answers a read without a URI with -32603.",
    replaceAnswer(
      "resources/read",
      (_, { uri }) => uri === undefined && failure(ErrorCode.internalError, "Cannot read undefined."),
    ),
  ),
  violation(
    "reserved-error-code",
    "Uses a code that MCP reserves for a bad read.",
    replaceAnswer("resources/read", (_, { uri }) => String(uri).includes(" ") && failure(-32050, "Bad URI.")),
    STATELESS,
  ),
  violation(
    "legacy-error-code",
    "Uses -32000 for a bad read.",
    replaceAnswer("resources/read", (_, { uri }) => String(uri).includes(" ") && failure(-32000, "Bad URI.")),
    STATELESS,
  ),
  violation(
    "omit-error-data",
    "Refuses a version without saying which it speaks.",
    together(
      editError("*", (error) => error.code === ErrorCode.unsupportedVersion && delete error.data),
      editResponse(
        (response) =>
          response.status === 400 && {
            body: mapText(response, (text) => (text.includes("-32022") ? text.replace('"data":', '"details":') : text)),
          },
      ),
    ),
    STATELESS,
  ),

  violation(
    "echo-any-version",
    "Agrees to any version at all.",
    onUnknownVersion((result, protocolVersion) => ({ result: { ...result, protocolVersion } })),
  ),
  violation(
    "refuse-unknown-version",
    "Answers an unknown version with an error.",
    onUnknownVersion(() => failure(ErrorCode.invalidParams, "Unsupported protocol version")),
  ),
  violation(
    "offer-oldest-version",
    "Falls back to its oldest version.",
    onUnknownVersion((result) => ({ result: { ...result, protocolVersion: "2024-11-05" } })),
  ),
  violation(
    "offer-version-then-refuse-it",
    "Offers 2025-11-25, and then won't agree to it.",
    editRequests(
      "initialize",
      (params) => params.protocolVersion === "2025-11-25" && Object.assign(params, { protocolVersion: "2025-06-18" }),
    ),
    { revisions: ["2024-11-05", "2025-03-26", "2025-06-18"] },
  ),
  violation(
    "request-before-initialized",
    "Asks for roots before the handshake has ended.",
    sendBefore("initialize", ({ params }) =>
      dig(params, "capabilities", "roots") ? [{ ...notification("roots/list"), id: "early" }] : [],
    ),
  ),
  violation(
    "ping-says-pong",
    "Answers a ping with a status.",
    editResult("ping", (result) => Object.assign(result, { status: "pong" })),
  ),
  violation(
    "no-ping",
    "Doesn't know ping.",
    replaceAnswer(
      "ping",
      ({ result }) => result !== undefined && failure(ErrorCode.methodNotFound, "Method not found"),
    ),
  ),
  violation(
    "omit-server-version",
    "Leaves its own version out of the handshake.",
    editResult("initialize", (result) => Object.assign(result, { serverInfo: { name: "reference" } })),
  ),

  violation(
    "no-discover",
    "Doesn't know server/discover.",
    replaceAnswer(
      "server/discover",
      ({ result }) => result !== undefined && failure(ErrorCode.methodNotFound, "Method not found"),
    ),
  ),
  violation(
    "discover-omits-version",
    "Leaves the stateless revision out of its versions.",
    editResult("server/discover", (result) => Object.assign(result, { supportedVersions: HANDSHAKE.revisions })),
  ),
  violation(
    "discover-null-instructions",
    "Sends null for its instructions.",
    editResult("server/discover", (result) => Object.assign(result, { instructions: null })),
  ),
  violation(
    "serve-any-version",
    "Serves a request whatever version it names.",
    replaceAnswer(
      "*",
      (response, _, context) =>
        errorCodeOf(response) === ErrorCode.unsupportedVersion &&
        success(
          { supportedVersions: STATELESS.revisions, capabilities: {}, tools: [] },
          { ...context, revision: LATEST_REVISION },
        ),
    ),
    { transports: ["stdio"] },
  ),
  violation(
    "assume-missing-meta",
    "Assumes no capabilities where a request names none.",
    editRequests("*", (params) => {
      const meta = metaOf(params);
      if (meta?.[META.protocolVersion]) meta[META.clientCapabilities] ??= {};
    }),
  ),
  violation(
    "require-client-info",
    "Refuses a request that doesn't name its client.",
    replaceAnswer(
      "*",
      ({ result }, params, { revision }) =>
        result !== undefined &&
        revision &&
        has(revision, "discover") &&
        !metaOf(params)?.[META.clientInfo] &&
        failure(ErrorCode.invalidParams, "Who are you?"),
    ),
  ),
  violation(
    "omit-result-type",
    "Leaves resultType out of a prompt.",
    editResult("prompts/get", (result) => delete result.resultType),
  ),
  violation(
    "omit-server-info",
    "Doesn't name itself in results.",
    editResult("*", (result) => isObject(result._meta) && delete result._meta[META.serverInfo]),
  ),
  violation(
    "send-request-when-stateless",
    "Sends a request in the revision that has none.",
    sendBefore("resources/read", (_, { revision }) =>
      revision && has(revision, "discover") ? [{ ...notification("roots/list"), id: "roots" }] : [],
    ),
  ),
  violation(
    "refuse-initialize-without-versions",
    "Speaks only the stateless revision, and doesn't tell older clients so.",
    refuseInitialize("Method not found"),
    { transports: ["http"] },
  ),

  violation(
    "undeclared-tools",
    "Has tools, but doesn't declare them.",
    together(
      editCapabilities((capabilities) => delete capabilities.tools),
      unacknowledged("toolsListChanged"),
    ),
  ),
  violation(
    "undeclared-completions",
    "Completes arguments, but doesn't declare that.",
    editCapabilities((capabilities) => delete capabilities.completions),
    { revisions: revisionsWith("completionsCapability") },
  ),
  violation(
    "declare-missing-prompts",
    "Declares prompts, but can't list them.",
    replaceAnswer("prompts/list", () => failure(ErrorCode.methodNotFound, "Method not found")),
  ),
  violation(
    "declare-missing-subscribe",
    "Declares subscriptions to resources, but has none.",
    replaceAnswer("resources/subscribe", () => failure(ErrorCode.methodNotFound, "Method not found")),
    HANDSHAKE,
  ),
  violation(
    "undeclared-list-changed",
    "Announces a change to its prompts without declaring that it would.",
    together(
      editCapabilities((capabilities) => Object.assign(capabilities, { prompts: {} })),
      sendBefore("resources/read", (_, { revision }) =>
        revision && has(revision, "handshake") ? [notification("notifications/prompts/list_changed")] : [],
      ),
      unacknowledged("promptsListChanged"),
    ),
    HANDSHAKE,
  ),
  violation(
    "extension-without-prefix",
    "Declares an extension without a prefix.",
    editCapabilities(
      (capabilities) => capabilities.extensions && Object.assign(capabilities.extensions, { telemetry: {} }),
    ),
  ),
];
