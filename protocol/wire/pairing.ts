import { recall } from "../collections/maps.ts";
import { dig, isObject } from "../json/json.ts";
import { isRequestId, type RequestId } from "../mcp/jsonrpc.ts";
import { META } from "../mcp/messages.ts";
import type { Conversation, Party, WireCall, WireMessage } from "./structure.ts";

/** One party's calls within one conversation. */
interface Calls {
  unanswered: Map<RequestId, WireCall>;
  byProgressToken: Map<RequestId, WireCall>;
  awaitingInput: Map<string, WireCall>;
}

/** Ties each message to the call that it belongs to. */
export class Pairing {
  readonly #calls = new WeakMap<Conversation, Record<Party, Calls>>();
  readonly #maxOpenCalls: number;

  /** Past `maxOpenCalls` in one conversation, the oldest is given up on. */
  constructor(maxOpenCalls = Number.POSITIVE_INFINITY) {
    this.#maxOpenCalls = maxOpenCalls;
  }

  pair(message: WireMessage): void {
    const calls = recall(this.#calls, message.conversation, () => ({ client: noCalls(), server: noCalls() }));
    const own = calls[message.from];
    const peer = calls[message.from === "client" ? "server" : "client"];
    if (message.kind === "request") open(message, own);
    else if (message.kind === "notification") attach(message, own, peer);
    else if (message.kind !== "invalid") answer(message, peer);
    for (const map of [own.unanswered, own.byProgressToken, peer.awaitingInput] as Map<unknown, WireCall>[]) {
      if (map.size > this.#maxOpenCalls) map.delete(map.keys().next().value);
    }
  }
}

function noCalls(): Calls {
  return { unanswered: new Map(), byProgressToken: new Map(), awaitingInput: new Map() };
}

function open(request: WireMessage, own: Calls): void {
  const params = dig(request.value, "params");
  const call: WireCall = { method: request.method ?? "", request, progress: [] };
  request.call = call;
  if (request.id !== undefined) own.unanswered.set(request.id, call);
  if (!isObject(params)) return;
  call.params = params;
  const token = dig(params, "_meta", "progressToken");
  if (isRequestId(token)) own.byProgressToken.set(token, call);
  if ("inputResponses" in params || "requestState" in params) {
    const key = roundTripKey(call, params.requestState);
    call.previous = own.awaitingInput.get(key);
    own.awaitingInput.delete(key);
  }
}

function attach(notification: WireMessage, own: Calls, peer: Calls): void {
  const params = dig(notification.value, "params");
  if (notification.method === "notifications/progress") {
    const token = dig(params, "progressToken");
    const carrier = carriedCalls(notification).find((call) => dig(call.params, "_meta", "progressToken") === token);
    notification.call = token === undefined ? undefined : (carrier ?? lookUp(peer.byProgressToken, token));
    notification.call?.progress.push(notification);
  } else if (notification.method === "notifications/cancelled") {
    notification.call = lookUp(own.unanswered, dig(params, "requestId"));
    if (notification.call) notification.call.cancellation ??= notification;
  } else {
    notification.call = lookUp(peer.unanswered, dig(params, "_meta", META.subscriptionId));
  }
}

function answer(response: WireMessage, peer: Calls): void {
  const { id } = response;
  const carried = carriedCalls(response);
  const call =
    carried.find(({ request }) => request.id === id) ??
    lookUp(peer.unanswered, id) ??
    // A wrong id is the server's fault, but it is plain which request was meant.
    (carried.length === 1 ? carried[0] : undefined) ??
    lookUp(peer.unanswered, typeof id === "string" ? Number(id) : id?.toString());
  response.call = call;
  if (!call || call.response) return;
  call.response = response;
  forget(peer.unanswered, call.request.id, call);
  const result = dig(response.value, "result");
  // A task goes on reporting progress after the request that created it was answered.
  const madeTask = dig(result, "task") !== undefined || dig(result, "resultType") === "task";
  if (!madeTask) forget(peer.byProgressToken, dig(call.params, "_meta", "progressToken"), call);
  if (dig(result, "resultType") === "input_required") {
    peer.awaitingInput.set(roundTripKey(call, dig(result, "requestState")), call);
  }
}

/** The calls opened by the POST whose response carried this message. */
function carriedCalls({ from, http }: WireMessage): WireCall[] {
  if (from !== "server" || !http) return [];
  const calls: WireCall[] = [];
  for (const { kind, call } of http.sent) if (kind === "request" && call) calls.push(call);
  return calls;
}

function lookUp(calls: Map<RequestId, WireCall>, key: unknown): WireCall | undefined {
  return isRequestId(key) ? calls.get(key) : undefined;
}

function forget(calls: Map<RequestId, WireCall>, key: unknown, call: WireCall): void {
  if (isRequestId(key) && calls.get(key) === call) calls.delete(key);
}

function roundTripKey({ method, params }: WireCall, state: unknown): string {
  return [method, params?.name, params?.uri, state].map((part) => (typeof part === "string" ? part : "")).join("\n");
}
