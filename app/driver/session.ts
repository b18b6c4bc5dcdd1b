import { dig, isObject, type JsonObject, stringifyJson } from "../../protocol/json/json.ts";
import { ErrorCode, isRequestId, type RequestId } from "../../protocol/mcp/jsonrpc.ts";
import { META } from "../../protocol/mcp/messages.ts";
import { has, namesRevision, type Revision, type TransportKind } from "../../protocol/mcp/revisions.ts";
import { type HeaderParam, routingHeaders } from "../../protocol/mcp/routing-headers.ts";
import { PRODUCT } from "../../protocol/product.ts";
import { HEADER, isSuccess, JSON_TYPE, POST_HEADERS, SSE_TYPE } from "../../protocol/transport/http.ts";
import type { Conversation, HttpExchange, TrafficStep, WireCall, WireMessage } from "../../protocol/wire/traffic.ts";
import { payloadOf } from "../../protocol/wire/wire-log.ts";
import { overlay } from "../client/http-link.ts";
import { Unchecked } from "./errors.ts";
import type { HttpPort, HttpProbe } from "./http-port.ts";
import { type Link, type Sent, sessionIdOf } from "./links.ts";
import { isRoutine } from "./routine.ts";
import { answerTo, type ClientOffer, standInCapabilities } from "./stand-in.ts";
import type { Wire } from "./wire.ts";

export interface SendOptions extends Pick<HttpProbe, "expectsRefusal" | "isRoutine"> {
  /** Laid over the usual ones. `undefined` takes one away. */
  headers?: Record<string, string | undefined>;
  /** By default, the run's time-out. With 0, nothing is waited for. */
  waitMs?: number;
}

export interface SessionRequestOptions extends SendOptions {
  id?: RequestId;
  /** Laid over the usual `_meta`. `undefined` takes a key away. */
  meta?: JsonObject;
  headerParams?: readonly HeaderParam[];
}

export interface SessionSetup {
  wire: Wire;
  link: Link;
  port: HttpPort | undefined;
  transport: TransportKind;
  revision: Revision;
  offer: ClientOffer;
}

const MAX_RESUMPTIONS = 20;

/** One client's dealings with the server: a session, a process, or a series of stateless requests. */
export class Session {
  readonly link: Link;
  readonly revision: Revision;
  readonly offer: ClientOffer;
  /** `initialize`, if there was one. */
  opening: WireCall | undefined;
  /** The GET stream of Streamable HTTP, whatever came of asking for it. */
  stream: HttpExchange | undefined;
  /** The latest ping with nothing unusual about it. */
  lastPing: WireCall | undefined;
  /** The latest message that a client doesn't send as a matter of course. */
  lastUnusual: WireMessage | undefined;
  /** The requests and notifications that the server has sent. */
  readonly heard: WireMessage[] = [];
  /** The requests that were sent to it. */
  readonly calls: WireCall[] = [];
  readonly #setup: SessionSetup;
  readonly #stopListening: () => void;
  #conversation: Conversation | undefined;
  #lastGarbled = 0;
  #isClosed = false;

  constructor(setup: SessionSetup) {
    this.#setup = setup;
    this.link = setup.link;
    this.revision = setup.revision;
    this.offer = setup.offer;
    this.#stopListening = setup.wire.listen((step) => this.#read(step));
  }

  get conversation(): Conversation | undefined {
    return this.link.conversation ?? this.#conversation;
  }

  get sessionId(): string | undefined {
    return this.#setup.transport === "http" ? sessionIdOf(this.opening?.request.http) : undefined;
  }

  get hasEnded(): boolean {
    return this.conversation?.ended !== undefined;
  }

  /** The headers that tie a request to this session. */
  get headers(): Record<string, string> {
    const { sessionId, revision, opening } = this;
    const agreed = opening ? opening.request.conversation.revision : !has(revision, "handshake") && revision;
    const namesVersion = agreed && namesRevision(agreed, Boolean(sessionId)) && this.#setup.transport === "http";
    return {
      ...(sessionId && { [HEADER.sessionId]: sessionId }),
      ...(namesVersion && { [HEADER.protocolVersion]: agreed }),
    };
  }

  /** A request as this revision wants it. */
  message(method: string, params?: JsonObject, { id, meta }: SessionRequestOptions = {}): JsonObject {
    const usual = !has(this.revision, "handshake") && statelessMeta(this.revision, this.offer);
    const withMeta = usual || meta ? { ...params, _meta: { ...usual, ...meta } } : params;
    return { jsonrpc: "2.0", id: id ?? this.#setup.wire.nextId(), method, params: withMeta };
  }

  /** Sends any text, or any value as JSON. */
  async send(content: unknown, options: SessionRequestOptions = {}): Promise<Sent> {
    const { transport, wire } = this.#setup;
    const { headers = {}, waitMs = wire.timeoutMs, expectsRefusal, headerParams } = options;
    const method = dig(content, "method");
    const isRouted = has(this.revision, "routingHeaders") && typeof method === "string";
    const routing = isRouted && routingHeaders(method, dig(content, "params"), headerParams);
    const usual =
      transport === "sse" ? { "Content-Type": JSON_TYPE } : { ...POST_HEADERS, ...this.headers, ...routing };
    const text = typeof content === "string" ? content : stringifyJson(content);
    const isUsual = Object.keys(headers).length > 0 || options.meta ? false : options.isRoutine;
    const sent = await this.link.send(text, {
      headers: overlay(usual, headers),
      waitMs,
      expectsRefusal,
      isRoutine: isUsual,
    });
    this.lastUnusual = sent.messages.findLast((message) => !isRoutine(message)) ?? this.lastUnusual;
    // With no session id, a request belongs to whichever handshake came last.
    if (!this.#conversation || (this.opening && !this.sessionId)) this.#conversation = sent.http?.conversation;
    return sent;
  }

  /** Sends a message that gets no JSON-RPC answer, and waits for the end of its HTTP response. */
  async deliver(content: unknown, options: SendOptions = {}): Promise<Sent> {
    const { wire, port } = this.#setup;
    const sent = await this.send(content, options);
    const { http } = sent;
    if (http?.response) await wire.until(() => http.end, wire.patienceMs);
    if (options.waitMs !== 0) port?.abort(http);
    return sent;
  }

  notify(method: string, params?: JsonObject, options?: SendOptions): Promise<Sent> {
    return this.deliver({ jsonrpc: "2.0", method, params }, options);
  }

  /** Gives the call once it is answered, or it is plain that it won't be. */
  async request(method: string, params?: JsonObject, options: SessionRequestOptions = {}): Promise<WireCall> {
    const { messages } = await this.send(this.message(method, params, options), options);
    const call = messages[0]?.call;
    // Nothing is written to a process that has exited.
    if (!call) throw new Unchecked("The server went down during this probe.");
    this.calls.push(call);
    if (method === "ping" && options.id === undefined && !options.headers) this.lastPing = call;
    if (options.waitMs !== 0) await this.awaitAnswer(call, options.waitMs);
    return call;
  }

  async awaitAnswer(call: WireCall, waitMs: number = this.#setup.wire.timeoutMs): Promise<void> {
    const { wire, port, transport } = this.#setup;
    const startMs = this.link.isStarting ? wire.startMs * 2 : 0;
    const left = (): number => call.request.entry.at + startMs + waitMs - (performance.timeOrigin + performance.now());
    let carrier = call.request.http;
    const isOver = (): unknown => {
      if (call.response || this.link.conversation?.ended) return true;
      return carrier?.end && (transport === "http" || !isSuccess(carrier.response?.status ?? 0));
    };
    for (let resumptions = 0; resumptions <= MAX_RESUMPTIONS; resumptions++) {
      await wire.until(() => isOver() || this.isGarbled(call), left());
      // What couldn't be read may have been the answer, so there is little point in waiting long.
      if (this.isGarbled(call)) await wire.until(isOver, Math.min(left(), wire.patienceMs * (this.opening ? 1 : 4)));
      const resumed = !call.response && transport === "http" && (await this.#resume(carrier, left()));
      if (!resumed) break;
      carrier = resumed;
    }
    // A stream may stay open after its answer, and a page has only so many connections.
    if (carrier !== call.request.http) port?.abort(carrier);
    else if (carrier && !carrier.end && call.response) {
      void wire
        .until(() => carrier.end, wire.patienceMs * 2)
        .then(
          () => port?.abort(carrier),
          () => {},
        );
    }
  }

  /** Whether, since this request went out, the server has sent something unreadable that may be its answer. */
  isGarbled(call: WireCall): boolean {
    return !call.response && this.#lastGarbled > call.request.entry.seq;
  }

  /** Withdraws a request in this revision's way. */
  async cancel(call: WireCall): Promise<void> {
    const { port, transport, wire } = this.#setup;
    const params = { requestId: call.request.id, reason: "The check no longer needs it." };
    if (transport === "http" && !has(this.revision, "handshake")) port?.abort(call.request.http);
    else if (!this.hasEnded) await this.notify("notifications/cancelled", params, { waitMs: wire.patienceMs });
  }

  /** Opens a GET stream. Some servers send its head only with the first event, so little time is given. */
  listen(headers: Record<string, string> = {}, waitMs: number = this.#setup.wire.graceMs * 5): Promise<HttpExchange> {
    const probe = { method: "GET", headers: { Accept: SSE_TYPE, ...this.headers, ...headers }, expectsRefusal: true };
    return (this.#setup.port as HttpPort).send(probe, waitMs);
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    this.#setup.port?.abort(this.stream);
    await this.link.close();
    this.#stopListening();
  }

  async #resume(carrier: HttpExchange | undefined, leftMs: number): Promise<HttpExchange | undefined> {
    const lastId = carrier?.frames.findLast(({ id }) => id)?.id;
    if (!lastId || !carrier?.end || !has(this.revision, "sessions") || leftMs <= 0) return undefined;
    await this.#setup.wire.pause(Math.min(carrier.frames.findLast(({ retry }) => retry)?.retry ?? 0, leftMs));
    return this.listen({ [HEADER.lastEventId]: lastId }, leftMs);
  }

  #read({ entry, conversation, messages, http }: TrafficStep): void {
    const isOwn = conversation && (conversation === this.conversation || !this.conversation);
    if (!isOwn || entry.kind === "http-request" || (entry.kind === "stdio" && entry.stream !== "stdout")) return;
    const isReadable = messages.length > 0 && messages.every(({ kind, call }) => call || kind === "notification");
    const isRefusal = !isSuccess(http?.response?.status ?? 200);
    if (!isReadable && !isRefusal && /"(jsonrpc|result|error)"/.test(payloadOf(entry))) this.#lastGarbled = entry.seq;
    for (const message of messages) {
      if (message.method !== undefined) this.heard.push(message);
      if (message.kind === "request" && has(this.revision, "serverRequests"))
        queueMicrotask(() => this.#answer(message));
    }
  }

  #answer({ id, method, value }: WireMessage): void {
    if (!isRequestId(id) || this.hasEnded || this.#isClosed) return;
    const related = dig(value, "params", "_meta", META.relatedTask);
    const answer = answerTo(method);
    const result = answer && { ...answer, ...(isObject(related) && { _meta: { [META.relatedTask]: related } }) };
    const outcome = result ? { result } : { error: { code: ErrorCode.methodNotFound, message: "Method not found" } };
    this.send({ jsonrpc: "2.0", id, ...outcome }).catch(() => {});
  }
}

export function statelessMeta(revision: Revision, offer: ClientOffer): JsonObject {
  return {
    [META.protocolVersion]: revision,
    [META.clientInfo]: PRODUCT,
    [META.clientCapabilities]: standInCapabilities(offer, revision),
  };
}
