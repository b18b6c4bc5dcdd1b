// Servers that work for the client they were tried with, and for no other.

import { dig, isObject, objectAt, stringifyJson } from "../../protocol/json/json.ts";
import { ErrorCode, notification } from "../../protocol/mcp/jsonrpc.ts";
import { META } from "../../protocol/mcp/messages.ts";
import { has, LATEST_HANDSHAKE_REVISION, revisionsWith } from "../../protocol/mcp/revisions.ts";
import { methodsOf } from "../../protocol/schemas/methods.ts";
import { sleep } from "../../protocol/time/timers.ts";
import { HEADER } from "../../protocol/transport/http.ts";
import {
  editMessages,
  failure,
  methodOf,
  replaceAnswer,
  type Start,
  sendBefore,
  together,
  violation,
  withTool,
} from "./edits.ts";
import type { Fault } from "./fault.ts";
import { editResponse, isEventStream, refuseRequest } from "./http-edits.ts";

const HANDSHAKE = revisionsWith("handshake");
const KNOWN_CAPABILITIES = ["roots", "sampling", "elicitation", "experimental", "tasks"];
const WORK_MS = 40;
const LOOKUP_MS = 8;

const oneSessionOnly: Start = () => {
  let isTaken = false;
  return {
    async http(request, next, message) {
      const opens = methodOf(message) === "initialize";
      if (opens && isTaken)
        return Response.json(failure(ErrorCode.internalError, "Already connected."), { status: 500 });
      const response = await next(request);
      if (response.ok && (opens || request.method === "DELETE")) isTaken = opens;
      return response;
    },
  };
};

const sharedIdTable: Start = () => {
  const waiting = new Map<unknown, (response: Response) => void>();
  return {
    http(request, next, message) {
      if (methodOf(message) !== "tools/call") return next(request);
      const id = dig(message, "id");
      return new Promise((respond) => {
        waiting.set(id, respond);
        void Promise.all([next(request), sleep(LOOKUP_MS)]).then(([response]) => {
          const waiter = waiting.get(id);
          waiting.delete(id);
          waiter?.(response);
        });
      });
    },
  };
};

const forgetOverlappedCall: Start = (context) => {
  let latest: unknown;
  const dropOlder = editMessages((message, { request }) =>
    methodOf(request) === "tools/call" && "result" in message && message.id !== latest ? [] : undefined,
  );
  const noteLatest: Start = () => ({
    incoming(message) {
      if (methodOf(message) === "tools/call") latest = dig(message, "id");
      return undefined;
    },
  });
  const slowTool = withTool("take_a_moment", () => sleep(WORK_MS).then(() => "Done."));
  return together(slowTool, noteLatest, dropOlder)(context);
};

const keepDroppedStream: Start = (context) => {
  const listening = new Set<string | null>();
  return refuseRequest(({ method, headers }) => {
    const session = headers.get(HEADER.sessionId);
    if (method !== "GET" || !session || headers.has(HEADER.lastEventId) || headers.has("origin")) return false;
    return listening.has(session) ? 409 : void listening.add(session);
  })(context);
};

function isUnknownRequest(message: unknown): boolean {
  const method = methodOf(message);
  return (
    method.includes("/") &&
    dig(message, "id") !== undefined &&
    !methodsOf(LATEST_HANDSHAKE_REVISION, "client", "request").includes(method)
  );
}

const exitOnDiscover: Start = () => {
  const opened = new WeakSet<object>();
  return {
    stdin(line, process) {
      if (line.includes('"initialize"')) opened.add(process);
      if (opened.has(process) || !line.includes('"server/discover"')) return undefined;
      process.stderr("Expected an initialize request.\n");
      process.crash(1);
      return null;
    },
  };
};

export const INTEROP_FAULTS: Fault[] = [
  violation(
    "silent-tool",
    "The tool `never_answers` never answers.",
    withTool(
      "never_answers",
      (_, { signal }) => new Promise((done) => signal.addEventListener("abort", () => done(""))),
    ),
  ),
  violation(
    "ask-only-when-stateless",
    "The tool `ask_first` asks the user in 2026-07-28, and fails in earlier revisions.",
    withTool("ask_first", async (_, call) => {
      if (has(call.revision, "handshake")) throw new Error("There is no way to reach the client.");
      const requestedSchema = { type: "object" as const, properties: {} };
      return (await call.elicit({ message: "Go on?", requestedSchema })).action;
    }),
  ),
  violation(
    "refuse-meta",
    "A tool call whose `_meta` has a key of the client's own gets -32602.",
    replaceAnswer("tools/call", (_, { _meta }) => {
      const known: string[] = ["progressToken", ...Object.values(META)];
      const isUnknown = isObject(_meta) && Object.keys(_meta).some((key) => !known.includes(key));
      return isUnknown && failure(ErrorCode.invalidParams, "Unexpected field in _meta.");
    }),
  ),
  violation(
    "refuse-chunked",
    "A POST with a chunked body gets 411.",
    refuseRequest(({ headers }) => headers.has("transfer-encoding") && 411),
    { transports: ["http", "sse"] },
  ),
  violation(
    "refuse-crlf",
    "A line of stdin that ends in CR LF is dropped.",
    () => ({ stdin: (line) => (line.endsWith("\r") ? null : undefined) }),
    { transports: ["stdio"] },
  ),
  violation(
    "refuse-unknown-capabilities",
    "`initialize` gets -32602 if the client declares a capability that the server doesn't know.",
    replaceAnswer("initialize", (_, { capabilities }) => {
      const unknown = Object.keys(objectAt(capabilities)).find((key) => !KNOWN_CAPABILITIES.includes(key));
      return unknown !== undefined && failure(ErrorCode.invalidParams, `Unrecognized field "${unknown}".`);
    }),
    { revisions: HANDSHAKE },
  ),
  violation("exit-on-discover", "The process exits if `server/discover` comes before `initialize`.", exitOnDiscover, {
    revisions: HANDSHAKE,
    transports: ["stdio"],
  }),
  violation(
    "discover-gets-500",
    "`server/discover` gets 500.",
    refuseRequest((_, message) => methodOf(message) === "server/discover" && 500),
    { revisions: HANDSHAKE, transports: ["http"] },
  ),
  violation(
    "refuse-non-ascii",
    "A request whose params aren't all ASCII gets -32603.",
    replaceAnswer(
      "*",
      (_, params) =>
        /\P{ASCII}/u.test(stringifyJson(params)) && failure(ErrorCode.internalError, "The request can't be decoded."),
    ),
  ),
  violation(
    "change-on-every-list",
    "Each `tools/list` announces that the tools have changed.",
    sendBefore("tools/list", () => [notification("notifications/tools/list_changed")]),
    { revisions: HANDSHAKE },
  ),
  violation(
    "end-get-at-once",
    "A session's GET stream ends as soon as it has begun.",
    editResponse(
      (response, { method, headers }) =>
        method === "GET" &&
        headers.has(HEADER.sessionId) &&
        !headers.has(HEADER.lastEventId) &&
        isEventStream(response) && { body: ": bye\n\n" },
    ),
    { revisions: revisionsWith("sessions"), transports: ["http"] },
  ),
  violation(
    "unknown-method-gets-404",
    "An unknown method in a session gets 404.",
    refuseRequest(
      ({ headers }, message) => headers.has(HEADER.sessionId) && isUnknownRequest(message) && 404,
      ErrorCode.methodNotFound,
    ),
    { revisions: revisionsWith("sessions"), transports: ["http"] },
  ),
  violation("one-session-only", "While one session is open, `initialize` gets 500.", oneSessionOnly, {
    revisions: HANDSHAKE,
    transports: ["http"],
  }),
  violation("shared-id-table", "Clients that call tools under the same id get each other's answers.", sharedIdTable, {
    needs: ["tools/call"],
    transports: ["http"],
  }),
  violation(
    "forget-overlapped-call",
    "A tool call that is overtaken by another gets no result.",
    forgetOverlappedCall,
    {
      transports: ["stdio"],
    },
  ),
  violation(
    "keep-dropped-stream",
    "A session's GET stream can't be opened again once it was dropped.",
    keepDroppedStream,
    {
      revisions: revisionsWith("sessions"),
      transports: ["http"],
    },
  ),
];
