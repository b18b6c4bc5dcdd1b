// A host that speaks stdio, and a server at a URL. Messages pass; the tap adds what HTTP needs around them.

import { drained } from "../../../mock-server/hosts/node/drained.ts";
import { dig, stringAt, stringifyJson, tryParseJson } from "../../../protocol/json/json.ts";
import { ErrorCode, isAnswer, kindOf } from "../../../protocol/mcp/jsonrpc.ts";
import { META } from "../../../protocol/mcp/messages.ts";
import { isRevision } from "../../../protocol/mcp/revisions.ts";
import { type HeaderParam, headerParamsOf, routingHeaders } from "../../../protocol/mcp/routing-headers.ts";
import { errorText } from "../../../protocol/text/error-text.ts";
import { deferred } from "../../../protocol/time/waiting.ts";
import { type BodyReader, HEADER, type HttpFetch, wrapping } from "../../../protocol/transport/http.ts";
import { LineReader } from "../../../protocol/transport/stdio.ts";
import { Clock } from "../../client/clock.ts";
import { HttpLink } from "../../client/http-link.ts";
import type { ClientOptions, HttpTarget } from "../../client/options.ts";
import { keepGetStream } from "../../client/transports/get-stream.ts";
import { statusOf } from "../../client/transports/http-failure.ts";
import { HttpSseTransport } from "../../client/transports/http-sse.ts";
import { isSessionExpiry, StreamableHttpTransport } from "../../client/transports/streamable-http.ts";
import type { ClientTransportEvents, Outgoing } from "../../client/transports/transport.ts";
import { CliError, EXIT, onExit } from "../exit.ts";
import { printWarning } from "../terminal/terminal.ts";
import { errorAnswer, requestsIn } from "./messages.ts";

const ENDPOINT_WAIT_MS = 5000;
/** How much of the host's may be with the server at once. Even a small request holds a socket and a response. */
const UNDERWAY_BYTES = { most: 16 * 1024 * 1024, leastEach: 64 * 1024 };

interface Pending {
  request: unknown;
  exchange: AbortController;
  settled: Promise<void>;
  settle(): void;
}

/** Ends when the host has closed stdin and has its answers. Rejects when the server's side is gone for good. */
export function tapFromStdio(target: HttpTarget, options: ClientOptions & { fetch: HttpFetch }): Promise<void> {
  return new Promise((resolve, reject) => {
    const paced = { ...options, fetch: pacedByHost(options.fetch) };
    const bridge = new Bridge(target, paced, (error) => reject(new CliError(error.message, EXIT.unreachable)));
    onExit(() => bridge.close());
    process.stdout.on("error", () => resolve());
    async function read(): Promise<void> {
      const lines = new LineReader(options.limits?.maxMessageBytes);
      for await (const chunk of process.stdin) for (const line of lines.push(chunk)) await bridge.take(line);
      await bridge.take(lines.unfinished);
      await bridge.drained();
    }
    read().then(resolve, reject);
  });
}

/** No response is read further while the host is behind. */
function pacedByHost(fetch: HttpFetch): HttpFetch {
  return wrapping(fetch, async (url, init) => {
    const response = await fetch(url, init);
    const source = response.body?.getReader();
    if (!source) return response;
    async function read(): ReturnType<BodyReader["read"]> {
      await drained(process.stdout);
      return (source as BodyReader).read();
    }
    return { ...response, body: { getReader: () => ({ read, cancel: (reason) => source.cancel(reason) }) } };
  });
}

function statelessRevisionOf(message: unknown): string | undefined {
  return stringAt(message, "params", "_meta", META.protocolVersion);
}

class Bridge {
  readonly #target: HttpTarget;
  readonly #options: ClientOptions;
  readonly #events: ClientTransportEvents;
  readonly #clock = new Clock();
  readonly #lifetime = new AbortController();
  readonly #link: HttpLink;
  readonly #pending = new Map<unknown, Pending>();
  readonly #headerParams = new Map<unknown, HeaderParam[]>();
  #transport: StreamableHttpTransport | HttpSseTransport;
  #turn = Promise.resolve();
  #underwayBytes = 0;
  #onRoom: (() => void) | undefined;

  constructor(target: HttpTarget, options: ClientOptions, closed: (reason: Error) => void) {
    this.#target = target;
    this.#options = options;
    this.#events = { message: (value) => this.#toHost(value), unreadable: closed, closed };
    this.#link = new HttpLink(target, options, this.#clock, this.#lifetime.signal);
    this.#transport = new StreamableHttpTransport(target.url, this.#link, options, this.#events);
  }

  /** Settles when there is room for another line. */
  async take(line: string): Promise<void> {
    if (line.trim() === "") return;
    const message = tryParseJson(line);
    // The server may want this answer before it gives the one that the queue waits for.
    if (isAnswer(kindOf(message))) return this.#toServer(line, message, () => {});
    // A cancellation is what makes room.
    const takesRoom = dig(message, "method") !== "notifications/cancelled";
    while (takesRoom && this.#underwayBytes >= UNDERWAY_BYTES.most) {
      await new Promise<void>((resolve) => {
        this.#onRoom = resolve;
      });
    }
    const bytes = Math.max(line.length, UNDERWAY_BYTES.leastEach);
    this.#underwayBytes += bytes;
    const done = (): void => {
      this.#underwayBytes -= bytes;
      this.#onRoom?.();
    };
    this.#turn = this.#turn.then(() => this.#toServer(line, message, done));
  }

  async drained(): Promise<void> {
    await this.#turn;
    const finite = [...this.#pending.values()].filter(
      ({ request }) => dig(request, "method") !== "subscriptions/listen",
    );
    await Promise.all(finite.map(({ settled }) => settled));
  }

  close(): Promise<void> {
    this.#lifetime.abort();
    for (const { exchange } of this.#pending.values()) exchange.abort();
    return this.#transport.close();
  }

  /** Resolves when the next line may go: POSTs can overtake each other, and lines can't. `done` comes last. */
  async #toServer(text: string, message: unknown, done: () => void): Promise<void> {
    const method = dig(message, "method");
    const cancelled = method === "notifications/cancelled" && this.#pending.get(dig(message, "params", "requestId"));
    // In the stateless era, closing the request's stream is how HTTP says it.
    if (cancelled && statelessRevisionOf(cancelled.request)) {
      this.#abandon(cancelled);
      return done();
    }
    const exchange = new AbortController();
    const waits = requestsIn(message).map((request) => this.#expect(request, exchange));
    const unanswered = (): Pending[] => waits.filter((wait) => this.#pending.get(dig(wait.request, "id")) === wait);
    const sent = this.#send({
      text,
      headers: this.#headersFor(message),
      signal: exchange.signal,
      opensSession: method === "initialize",
      release: () => exchange.abort(),
      isWaiting: () => unanswered().length > 0,
    }).catch((error: unknown) => {
      if (exchange.signal.aborted) return;
      const reason = `The tap couldn't pass a message on. ${errorText(error)}`;
      for (const { request } of unanswered()) this.#toHost(errorAnswer(request, ErrorCode.internalError, reason));
      if (isSessionExpiry(error)) this.#events.closed(error as Error);
      else if (waits.length === 0) printWarning(reason);
    });
    void (waits.length === 0 ? sent : Promise.all(waits.map(({ settled }) => settled))).then(done);
    if (waits.length === 0) await sent;
    if (cancelled) this.#abandon(cancelled);
    if (method === "initialize") await waits[0]?.settled;
    if (method === "notifications/initialized") this.#listen();
  }

  async #send(outgoing: Outgoing): Promise<void> {
    const { url, transport } = this.#target;
    if (!outgoing.opensSession || this.#transport.kind === "sse") return this.#transport.send(outgoing);
    let refusal: unknown;
    try {
      if (transport !== "sse") return await this.#transport.send(outgoing);
    } catch (error) {
      if (transport === "http" || ![400, 404, 405].includes(statusOf(error) ?? 0)) throw error;
      refusal = error;
    }
    const sse = new HttpSseTransport(url, this.#link, this.#options, this.#events);
    await sse.open(this.#clock, ENDPOINT_WAIT_MS).catch(async (error: unknown) => {
      await sse.close();
      throw refusal ?? error;
    });
    this.#transport = sse;
    return sse.send(outgoing);
  }

  #headersFor(message: unknown): Record<string, string> | undefined {
    const [revision, method, params] = [statelessRevisionOf(message), dig(message, "method"), dig(message, "params")];
    if (revision === undefined || typeof method !== "string") return undefined;
    const mirrored = method === "tools/call" ? this.#headerParams.get(dig(params, "name")) : undefined;
    return { [HEADER.protocolVersion]: revision, ...routingHeaders(method, params, mirrored) };
  }

  #listen(): void {
    if (this.#transport.kind !== "http") return;
    const sessionEnded = (): void => this.#events.closed(new Error("The server has ended the session."));
    const events = { opened() {}, unreachable() {}, sessionEnded };
    void keepGetStream(this.#transport, this.#lifetime.signal, events, this.#options.log);
  }

  #expect(request: unknown, exchange: AbortController): Pending {
    const { promise: settled, resolve: settle } = deferred();
    const pending = { request, exchange, settled, settle };
    // A host that reuses an id can't tell the answers apart, and neither can the tap.
    this.#pending.get(dig(request, "id"))?.settle();
    this.#pending.set(dig(request, "id"), pending);
    return pending;
  }

  #abandon({ request, exchange, settle }: Pending): void {
    this.#pending.delete(dig(request, "id"));
    if (![...this.#pending.values()].some((other) => other.exchange === exchange)) exchange.abort();
    settle();
  }

  #toHost(value: unknown): void {
    process.stdout.write(`${stringifyJson(value)}\n`);
    for (const answer of [value].flat().filter((each) => isAnswer(kindOf(each)))) {
      const pending = this.#pending.get(dig(answer, "id"));
      this.#pending.delete(dig(answer, "id"));
      this.#learn(dig(pending?.request, "method"), dig(answer, "result"));
      pending?.settle();
    }
  }

  /** Keeps what later headers are made from. */
  #learn(method: unknown, result: unknown): void {
    const [revision, tools] = [dig(result, "protocolVersion"), dig(result, "tools")];
    if (method === "initialize" && isRevision(revision)) this.#transport.revision = revision;
    if (method !== "tools/list" || !Array.isArray(tools)) return;
    for (const tool of tools)
      this.#headerParams.set(dig(tool, "name"), headerParamsOf(dig(tool, "inputSchema")).params);
  }
}
