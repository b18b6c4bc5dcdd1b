import { DEFAULT_LIMITS } from "../../protocol/limits.ts";
import {
  HEADER,
  type HttpFetch,
  type HttpResponse,
  headerValue,
  isSuccess,
  sessionIdIn,
  wrapping,
} from "../../protocol/transport/http.ts";
import { missedServer } from "../../protocol/wire/answers.ts";
import type { HttpExchange } from "../../protocol/wire/traffic.ts";
import { Clock } from "../client/clock.ts";
import { ConnectionError } from "../client/errors.ts";
import { HttpLink } from "../client/http-link.ts";
import type { HttpTarget } from "../client/options.ts";
import { Stop } from "./errors.ts";
import { isRoutine } from "./routine.ts";
import type { Wire } from "./wire.ts";

export interface HttpProbe {
  method: string;
  /** By default, the server's address. */
  url?: string;
  headers?: Record<string, string>;
  body?: string;
  /** Without the user's credentials and headers. */
  anonymous?: boolean;
  /** A 401 or 403 is what the probe is after, so it starts no sign-in. */
  expectsRefusal?: boolean;
  /** Whether it is above suspicion if the server dies. By default, its message tells. */
  isRoutine?: boolean;
}

interface Attempt {
  /** The latest one: redirects and sign-ins make several. */
  exchange?: HttpExchange;
  /** One whose connection broke, after which it was sent again. */
  broken?: HttpExchange;
  isSettled: boolean;
  error?: unknown;
  job: AbortController;
}

const MAX_RETRIES = 6;
const LONGEST_RETRY_MS = 60_000;

/** All of a run's HTTP. It waits out rate limits, and remembers what must be closed at the end. */
export class HttpPort {
  readonly url: string;
  /** The first 401. */
  challenge: HttpExchange | undefined;
  /** How many sessions were asked for. A server with room for one has dropped the earlier ones. */
  openings = 0;
  hasSentToken = false;
  readonly #wire: Wire;
  readonly #links: Record<"own" | "anonymous", HttpLink>;
  readonly #attempts = new WeakMap<AbortSignal | HttpExchange, Attempt>();
  readonly #running = new Set<Attempt>();
  readonly #sessions = new Map<string, HttpExchange>();
  readonly #closed = new AbortController();
  #lastAnswered: HttpExchange | undefined;
  #firstUnanswered: HttpExchange | undefined;
  #isInDoubt = false;
  #latest: HttpExchange | undefined;

  constructor(target: HttpTarget, wire: Wire, base: HttpFetch) {
    const fetch = wrapping(base, (url, init) => {
      const attempt = init.signal && this.#attempts.get(init.signal);
      if (attempt && wire.latest.http) {
        if (attempt.exchange?.end?.outcome === "failed") attempt.broken = attempt.exchange;
        attempt.exchange = wire.latest.http;
        this.#attempts.set(attempt.exchange, attempt);
        wire.wake();
      }
      return base(url, init);
    });
    const options = { fetch, log: wire.log, limits: wire.options.limits };
    const { signal } = this.#closed;
    this.url = target.url;
    this.#wire = wire;
    this.#links = {
      own: new HttpLink(target, { ...options, auth: wire.options.auth }, new Clock(), signal),
      anonymous: new HttpLink({ url: target.url }, options, new Clock(), signal),
    };
    wire.listen(({ entry, http }) => http && entry.kind === "http-response" && this.#noteResponse(http));
  }

  /** Whether the last request to the server got no response at all, or only a gateway's. */
  get isInDoubt(): boolean {
    return this.#isInDoubt;
  }

  /** Whether the server took the last request and has said nothing, so that it may only be busy. */
  get isSilent(): boolean {
    return !this.#latest?.response && this.#latest?.end?.outcome !== "failed";
  }

  /** The request most likely to have brought the server down. */
  get culprit(): HttpExchange | undefined {
    const [answered, unanswered] = [this.#lastAnswered, this.#firstUnanswered];
    // A response that broke off shows that the server was gone before the next request was sent.
    const wasGone = answered?.end?.outcome === "failed" && answered.end.seq < (unanswered?.request.seq ?? 0);
    return wasGone ? answered : (unanswered ?? answered);
  }

  /** Makes an exchange that nobody waited for the one to blame, should the server be gone now. */
  suspect(exchange: HttpExchange): void {
    this.#lastAnswered = exchange;
  }

  /** Why an exchange failed, or why its 401 or 403 could not be met. */
  errorOf(exchange: HttpExchange): unknown {
    return this.#attempts.get(exchange)?.error;
  }

  /** Gives the exchange as soon as it has begun. */
  async start(probe: HttpProbe): Promise<HttpExchange> {
    const attempt = this.#begin(probe);
    await this.#wire.until(() => attempt.exchange || attempt.isSettled, Number.POSITIVE_INFINITY);
    return this.#exchangeOf(attempt);
  }

  /** Gives the exchange once its response has begun, or `waitMs` has passed without one. */
  async send(probe: HttpProbe, waitMs: number): Promise<HttpExchange> {
    for (let retries = 0; ; retries++) {
      const exchange = await this.#sendOnce(probe, waitMs);
      const delayMs = retryDelayOf(exchange, retries);
      if (delayMs === undefined) return exchange;
      if (retries === MAX_RETRIES || delayMs > LONGEST_RETRY_MS) {
        const asked = `asks for a pause of ${Math.ceil(delayMs / 1000)} s`;
        const how =
          retries === MAX_RETRIES ? `still answers ${exchange.response?.status} after ${retries} pauses` : asked;
        throw new Stop("rate-limited", `The server limits the rate, and ${how}. Raise its limit for the check.`);
      }
      this.#wire.log.note("info", `The server limits the rate. Waiting ${Math.ceil(delayMs)} ms.`);
      await this.#wire.pause(delayMs);
    }
  }

  abort(exchange: HttpExchange | undefined): void {
    if (exchange) this.#attempts.get(exchange)?.job.abort();
  }

  /** Cuts every stream, and ends each session that the server issued. */
  async release(waitMs: number): Promise<void> {
    for (const attempt of this.#running) attempt.job.abort();
    for (const [id, { request, conversation }] of [...this.#sessions]) {
      const version = conversation.revision && { [HEADER.protocolVersion]: conversation.revision };
      const headers = { [HEADER.sessionId]: id, ...version };
      const exchange = await this.send({ method: "DELETE", url: request.url, headers, expectsRefusal: true }, waitMs);
      this.#sessions.delete(id);
      if (!(await this.#wire.until(() => exchange.end, waitMs))) this.abort(exchange);
      if (!exchange.response) return;
    }
  }

  close(): void {
    this.#closed.abort();
    for (const attempt of this.#running) attempt.job.abort();
  }

  async #sendOnce(probe: HttpProbe, waitMs: number): Promise<HttpExchange> {
    const attempt = this.#begin(probe);
    for (;;) {
      const { exchange } = attempt;
      await this.#wire.until(() => attempt.isSettled || attempt.exchange !== exchange, waitMs);
      // Between two exchanges the user may be signing in, which is not the server's time.
      if (attempt.isSettled || (exchange && exchange === attempt.exchange && !exchange.end)) break;
    }
    const exchange = this.#exchangeOf(attempt);
    if (exchange.conversation.transport === "sse" || !probe.url || probe.url === this.url)
      this.#noteHealth(exchange, probe);
    return exchange;
  }

  #begin({ method, url = this.url, headers = {}, body, anonymous, expectsRefusal }: HttpProbe): Attempt {
    const attempt: Attempt = { isSettled: false, job: new AbortController() };
    const { signal } = attempt.job;
    const settle = (): void => {
      attempt.isSettled = true;
      this.#wire.wake();
    };
    this.#attempts.set(signal, attempt);
    this.#running.add(attempt);
    this.#links[anonymous ? "anonymous" : "own"]
      .send(url, { method, headers, body, signal }, !expectsRefusal)
      .then(({ response }) => {
        settle();
        return this.#drain(response);
      })
      .catch((error: unknown) => {
        attempt.error = error;
        settle();
      })
      .finally(() => this.#running.delete(attempt));
    return attempt;
  }

  #exchangeOf(attempt: Attempt): HttpExchange {
    if (attempt.exchange) return attempt.exchange;
    // Nothing was sent, so it is the credentials that could not be had.
    throw attempt.error;
  }

  /** The log takes a body as it is read. */
  async #drain({ body }: HttpResponse): Promise<void> {
    const reader = body?.getReader();
    let allowance = this.#wire.options.limits?.maxMessageBytes ?? DEFAULT_LIMITS.maxMessageBytes;
    for (let step = await reader?.read(); step && !step.done; step = await reader?.read()) {
      allowance -= step.value.length;
      if (allowance < 0) return reader?.cancel();
    }
  }

  #noteResponse(exchange: HttpExchange): void {
    const { request, response, sent } = exchange;
    const issued = sent[0]?.method === "initialize" && sessionIdIn(response?.headers ?? []);
    this.hasSentToken ||= headerValue(request.headers, "authorization") !== undefined;
    // A gateway that let `initialize` through turns away a method that it doesn't know, which protects nothing.
    const isUnknownToGateway = sent[0]?.method === "server/discover" && this.openings > 0;
    if (response?.status === 401 && !isUnknownToGateway) this.challenge ??= exchange;
    if (issued) this.#sessions.set(issued, exchange);
    const opens = sent[0]?.method === "initialize" || (request.method === "GET" && !exchange.conversation.initialize);
    if (opens && ![401, 403].includes(response?.status ?? 0)) this.openings++;
    if (request.method === "DELETE" && isSuccess(response?.status ?? 0)) {
      this.#sessions.delete(sessionIdIn(request.headers) ?? "");
    }
  }

  #noteHealth(exchange: HttpExchange, probe: HttpProbe): void {
    this.#latest = exchange;
    this.#isInDoubt = missedServer(exchange);
    if (!this.#isInDoubt) this.#firstUnanswered = undefined;
    if (probe.isRoutine ?? isRoutine(exchange.sent[0])) return;
    const error = this.errorOf(exchange);
    const wasRefused = error instanceof ConnectionError && error.details.code === "ECONNREFUSED";
    if (!this.#isInDoubt) this.#lastAnswered = exchange;
    else this.#firstUnanswered ??= this.#attempts.get(exchange)?.broken ?? (wasRefused ? undefined : exchange);
  }
}

function retryDelayOf({ response }: HttpExchange, retries: number): number | undefined {
  const asked = response && headerValue(response.headers, "retry-after");
  if (response?.status !== 429 && !(response?.status === 503 && asked)) return undefined;
  const askedMs = /^\d+(\.\d+)?$/.test(asked ?? "") ? Number(asked) * 1000 : Date.parse(asked ?? "") - Date.now();
  return askedMs > 0 ? askedMs : 100 * 3 ** retries;
}
