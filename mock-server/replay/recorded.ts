// What a recorded server was asked and what it answered, with ids, transport and era taken out.

import { recall } from "../../protocol/collections/maps.ts";
import { canonicalJson, dig, isObject, type JsonObject, objectAt } from "../../protocol/json/json.ts";
import { LIST_KINDS, LISTS, type ListKind, META } from "../../protocol/mcp/messages.ts";
import { isRevision, newestOf, type Revision } from "../../protocol/mcp/revisions.ts";
import { isSessionGone, isTurnedAway } from "../../protocol/wire/answers.ts";
import { type Conversation, Traffic, type WireCall, type WireMessage } from "../../protocol/wire/traffic.ts";
import type { WireEntry } from "../../protocol/wire/wire-log.ts";

/** Something that the server sent on its way to an answer. */
export interface RecordedStep {
  method: string;
  params: JsonObject;
  /** Set for a request for input; `key` is its name in an `input_required` result. */
  asks?: { key?: string; reply: unknown };
}

export interface RecordedCall {
  method: string;
  /** Without `_meta`, and without what only carries a round trip forward. */
  params: JsonObject;
  revision?: Revision;
  steps: RecordedStep[];
  result?: JsonObject;
  error?: unknown;
}

export interface RecordedServer {
  revision?: Revision;
  supportedVersions?: unknown;
  info?: unknown;
  capabilities?: unknown;
  instructions?: unknown;
}

/** The methods that do work, and so may be the cause of a message that names no request. */
const WORKING_METHODS = ["tools/call", "prompts/get", "resources/read", "tasks/result"];

export function essentialParams(params: JsonObject = {}): JsonObject {
  const { _meta, inputResponses: _responses, requestState: _state, ...rest } = params;
  // No arguments and empty arguments ask the same, also in the context of a completion.
  if (isObject(rest.arguments) && Object.keys(rest.arguments).length === 0) delete rest.arguments;
  if (canonicalJson(rest.context) === '{"arguments":{}}') delete rest.context;
  return rest;
}

/** The client's requests that got a final answer, in the order in which they were sent. */
export function recordedCalls(entries: readonly WireEntry[]): RecordedCall[] {
  const traffic = new Traffic();
  const sentDuring = new Map<WireCall, WireMessage[]>();
  const working = new Map<Conversation, WireCall[]>();
  for (const entry of entries) {
    for (const message of traffic.read(entry).messages) {
      const { from, kind, call, conversation } = message;
      const open = recall(working, conversation, () => []);
      while (open.at(-1)?.response || open.at(-1)?.cancellation) open.pop();
      if (from === "client" && kind === "request" && call) {
        sentDuring.set(call, []);
        if (WORKING_METHODS.includes(call.method)) open.push(call);
      } else if (from === "server" && (kind === "request" || kind === "notification")) {
        const cause = (kind === "notification" && call) || message.http?.sent[0]?.call || open.at(-1);
        if (cause && !cause.response) sentDuring.get(cause)?.push(message);
      }
    }
  }
  return [...sentDuring.keys()].flatMap((call) => {
    const [result, error] = [dig(call.response?.value, "result"), dig(call.response?.value, "error")];
    // A refusal for want of a token, a session or capacity says nothing of how the server answers that request.
    const isRefused = isTurnedAway(call.request.http) || isSessionGone(call.request.http);
    if (!call.response || isRefused || dig(result, "resultType") === "input_required") return [];
    const { method, params, response } = call;
    const outcome = response.kind === "error" ? { error } : { result: objectAt(result) };
    return [
      {
        method,
        params: essentialParams(params),
        revision: response.revision,
        steps: stepsOf(call, sentDuring),
        ...outcome,
      },
    ];
  });
}

function stepsOf(last: WireCall, sentDuring: Map<WireCall, WireMessage[]>): RecordedStep[] {
  const rounds = [last];
  for (let call = last.previous; call; call = call.previous) rounds.push(call);
  const asked = rounds.reverse().flatMap(({ previous, params }) => {
    return Object.entries(objectAt(previous?.response?.value, "result", "inputRequests")).map(([key, request]) =>
      stepOf(request, { key, reply: dig(params, "inputResponses", key) }),
    );
  });
  const sent = (sentDuring.get(last) ?? []).map(({ kind, value, call }) =>
    stepOf(value, kind === "request" ? { reply: dig(call?.response?.value, "result") } : undefined),
  );
  // A cancellation names a request by its recorded id, which means nothing now.
  return [...asked, ...sent].filter(({ method }) => method !== "notifications/cancelled");
}

function stepOf(message: unknown, asks: RecordedStep["asks"]): RecordedStep {
  return { method: String(dig(message, "method")), params: objectAt(message, "params"), ...(asks && { asks }) };
}

/** How the server described itself, in the newest revision that the recording has. */
export function recordedServer(calls: readonly RecordedCall[]): RecordedServer {
  const openings = calls.filter(
    ({ method, result }) => result && (method === "initialize" || method === "server/discover"),
  );
  const revision = newestOf((openings.length > 0 ? openings : calls).map((call) => call.result && call.revision));
  const { result } = openings.findLast((call) => call.revision === revision) ?? {};
  return {
    revision: isRevision(revision) ? revision : undefined,
    supportedVersions: result?.supportedVersions,
    info: result?.serverInfo ?? dig(result ?? calls.find((call) => call.result)?.result, "_meta", META.serverInfo),
    capabilities: result?.capabilities,
    instructions: result?.instructions,
  };
}

/** The last state of each list that was read from its first page to its last. */
export function recordedLists(calls: readonly RecordedCall[]): Partial<Record<ListKind, JsonObject[]>> {
  const lists: Partial<Record<ListKind, JsonObject[]>> = {};
  for (const kind of LIST_KINDS) {
    let pages: unknown[] = [];
    let awaited: unknown;
    for (const { method, params, result } of calls) {
      if (method !== LISTS[kind].method || !result) continue;
      if (params.cursor === undefined) pages = [];
      else if (params.cursor !== awaited) continue;
      pages.push(result[LISTS[kind].key]);
      awaited = result.nextCursor;
      if (typeof awaited !== "string") lists[kind] = pages.flat().filter(isObject);
    }
  }
  return lists;
}
