import { dig, isObject, type JsonObject, stringifyJson } from "../../protocol/json/json.ts";
import {
  ErrorCode,
  isRequestId,
  kindOf,
  type RequestId,
  RpcError,
  type RpcMessage,
  type RpcNotification,
  type RpcRequest,
} from "../../protocol/mcp/jsonrpc.ts";
import { optionName } from "../../protocol/option-names.ts";
import { settlesWithin } from "../../protocol/time/waiting.ts";
import { type Clock, Deadline, type Timeouts } from "./clock.ts";
import { ConnectionError } from "./errors.ts";
import type { ClientTransport, ClientTransportEvents, Outgoing } from "./transports/transport.ts";
import { Jobs } from "./waiting.ts";

const LAST_WORDS_MS = 500;

export interface ChannelEvents {
  request(request: RpcRequest): void;
  notification(notification: RpcNotification): void;
  warning(text: string): void;
  closed(reason: Error): void;
}

export type ChannelSendOptions = Pick<Outgoing, "headers" | "opensSession" | "signIn" | "onStatus"> &
  Timeouts & { signal?: AbortSignal };

export interface ChannelCallOptions extends ChannelSendOptions {
  /** Tells the server that we have stopped waiting. Left out, closing the HTTP exchange is all that happens. */
  onAbandon?(id: RequestId, reason: string): void;
}

interface Pending {
  request: RpcRequest;
  origin: Outgoing;
  deadline: Deadline;
  settle(outcome: { result: JsonObject } | { error: unknown }): void;
}

/** JSON-RPC over one transport: matches answers to requests, and sees that every request ends. */
export class ClientChannel<T extends ClientTransport = ClientTransport> {
  readonly transport: T;
  /** Each sees the messages that arrive other than in the response to a POST. */
  readonly observers = new Set<(value: unknown) => void>();
  readonly jobs = new Jobs();
  readonly #clock: Clock;
  readonly #events: ChannelEvents;
  readonly #pending = new Map<RequestId, Pending>();
  readonly #byProgressToken = new Map<unknown, Pending>();
  readonly #lastWords = new Set<Promise<unknown>>();
  #closedBy: Error | undefined;
  #closing: Promise<void> | undefined;

  constructor(createTransport: (events: ClientTransportEvents) => T, clock: Clock, events: ChannelEvents) {
    this.#clock = clock;
    this.#events = events;
    this.transport = createTransport({
      message: (value, origin) => {
        for (const message of Array.isArray(value) ? value : [value]) this.#receive(message, origin);
      },
      unreadable: (error) => this.#failAll(error),
      closed: (reason) => {
        if (this.#closedBy) return;
        this.#end(reason);
        events.closed(reason);
      },
    });
  }

  get closedBy(): Error | undefined {
    return this.#closedBy;
  }

  /** Sends a request, or several as a batch, and gives a promise of each result. */
  call(payload: RpcRequest | RpcRequest[], options: ChannelCallOptions): Promise<JsonObject>[] {
    const requests = Array.isArray(payload) ? payload : [payload];
    const refusal = this.#closedBy ?? (options.signal?.aborted && cancelled(options.signal));
    if (refusal) return requests.map(() => Promise.reject(refusal));
    const text = stringifyJson(payload);
    const job = this.jobs.start();
    const origin: Outgoing = {
      text,
      headers: options.headers,
      opensSession: options.opensSession,
      signIn: options.signIn,
      onStatus: options.onStatus,
      signal: job.signal,
      release: () => job.abort(),
      isWaiting: () => requests.some(({ id }) => this.#pending.has(id)),
    };
    const results = requests.map((request) => this.#await(request, origin, options));
    this.transport.send(origin).then(
      () => this.jobs.finish(job),
      (error: unknown) => {
        this.jobs.finish(job);
        for (const { id } of requests) this.#pending.get(id)?.settle({ error });
      },
    );
    return results;
  }

  /** Sends a text that expects no answer of ours to be matched. */
  post(
    message: RpcMessage | string,
    options: ChannelSendOptions & Partial<Pick<Outgoing, "isWaiting" | "onMessage">>,
  ): Promise<void> {
    if (this.#closedBy) return Promise.reject(this.#closedBy);
    const text = typeof message === "string" ? message : stringifyJson(message);
    const { headers, onStatus, onMessage, isWaiting = () => false, timeoutMs } = options;
    return this.jobs.run(options.signal, async (signal, release) => {
      let isLate = false;
      const deadline = new Deadline(this.#clock, options, () => {
        isLate = true;
        release();
      });
      try {
        await this.transport.send({ text, headers, onStatus, onMessage, signal, release, isWaiting });
      } catch (error) {
        if (options.signal?.aborted) throw cancelled(options.signal);
        throw isLate
          ? new ConnectionError("timeout", `The server didn't take a message within ${timeoutMs} ms.`)
          : error;
      } finally {
        deadline.stop();
      }
    });
  }

  /** Ends a request that the server has called off. */
  fail(id: unknown, error: Error): void {
    const pending = isRequestId(id) ? this.#pending.get(id) : undefined;
    pending?.settle({ error });
    pending?.origin.release();
  }

  /** Gives a message that is on its way, such as a cancellation, a moment to arrive if the channel is closed. */
  finishBeforeClosing(sending: Promise<unknown>): void {
    this.#lastWords.add(sending);
    void sending.finally(() => this.#lastWords.delete(sending));
  }

  close(reason: Error): Promise<void> {
    this.#closing ??= (async (): Promise<void> => {
      if (this.#lastWords.size > 0) await settlesWithin(LAST_WORDS_MS, Promise.all(this.#lastWords));
      this.#end(reason);
      await this.transport.close();
    })();
    return this.#closing;
  }

  #end(reason: Error): void {
    this.#closedBy ??= reason;
    this.#failAll(reason);
    this.jobs.stopAll(reason);
  }

  #failAll(error: Error): void {
    for (const pending of this.#pending.values()) pending.settle({ error });
  }

  #await(request: RpcRequest, origin: Outgoing, options: ChannelCallOptions): Promise<JsonObject> {
    const { id, method } = request;
    const { signal } = options;
    const token = dig(request.params, "_meta", "progressToken");
    return new Promise((resolve, reject) => {
      const abandon = (error: Error): void => {
        pending.settle({ error });
        options.onAbandon?.(id, error.message);
        if (!origin.isWaiting()) origin.release();
      };
      const onAbort = (): void => abandon(cancelled(signal as AbortSignal));
      const deadline = new Deadline(this.#clock, options, (which) => abandon(timedOut(method, which, options)));
      const pending: Pending = {
        request,
        origin,
        deadline,
        settle: (outcome) => {
          deadline.stop();
          signal?.removeEventListener("abort", onAbort);
          this.#pending.delete(id);
          this.#byProgressToken.delete(token);
          if ("error" in outcome) reject(outcome.error);
          else resolve(outcome.result);
        },
      };
      signal?.addEventListener("abort", onAbort);
      this.#pending.set(id, pending);
      if (token !== undefined) this.#byProgressToken.set(token, pending);
    });
  }

  #receive(value: unknown, origin: Outgoing | undefined): void {
    if (this.#closedBy) return;
    if (origin) origin.onMessage?.(value);
    else for (const observer of this.observers) observer(value);
    const kind = kindOf(value);
    if (kind === "request") {
      this.#events.request(value as RpcRequest);
    } else if (kind === "notification") {
      const { method, params } = value as RpcNotification;
      if (method === "notifications/progress")
        this.#byProgressToken.get(dig(params, "progressToken"))?.deadline.restart();
      this.#events.notification(value as RpcNotification);
    } else if (isObject(value) && (kind !== "invalid" || "jsonrpc" in value)) {
      const pending = this.#match(value, origin);
      if (!pending) return;
      if (kind === "error") pending.settle({ error: RpcError.received(value.error) });
      else if (isObject(value.result)) pending.settle({ result: value.result });
      else pending.settle({ error: notAnAnswer(pending.request.method, value) });
    }
  }

  /** The request that an answer is meant for, even when its id is wrong, so that nothing waits for a time-out. */
  #match(answer: JsonObject, origin: Outgoing | undefined): Pending | undefined {
    const { id } = answer;
    const exact = isRequestId(id) ? this.#pending.get(id) : undefined;
    if (exact) return exact;
    const retyped = typeof id === "string" && /^\d+$/.test(id) ? this.#pending.get(Number(id)) : undefined;
    const meant = retyped ?? this.#onlyCandidate(answer, origin);
    // An older server refuses our era probe in all sorts of ways, none of which its users will meet.
    const refusesProbe = meant?.request.method === "server/discover" && "error" in answer;
    if (meant && id !== undefined && id !== null && !refusesProbe) {
      const what = retyped ? "changed the id's type" : "changed the id";
      const ids = `it was sent ${meant.request.id} and answered ${stringifyJson(id)}`;
      this.#events.warning(`The server ${what} of ${meant.request.method}: ${ids}.`);
    }
    return meant;
  }

  #onlyCandidate(answer: JsonObject, origin: Outgoing | undefined): Pending | undefined {
    // On a shared channel, only an error about an unreadable request has a reason to lack its id.
    const code = dig(answer, "error", "code");
    const isUnreadable =
      (answer.id ?? null) === null && (code === ErrorCode.parseError || code === ErrorCode.invalidRequest);
    if (!origin && (!isUnreadable || this.observers.size > 0)) return undefined;
    const candidates = [...this.#pending.values()].filter((pending) =>
      origin ? pending.origin === origin : pending.request.method !== "subscriptions/listen",
    );
    return candidates.length === 1 ? candidates[0] : undefined;
  }
}

export function cancelled(signal: AbortSignal): Error {
  if (signal.reason instanceof ConnectionError) return signal.reason;
  return new ConnectionError("cancelled", "The request was cancelled.", { cause: signal.reason });
}

function timedOut(method: string, which: keyof Timeouts, timeouts: Timeouts): ConnectionError {
  const ms = timeouts[which];
  const what =
    which === "timeoutMs"
      ? `The server sent neither an answer nor progress for ${method} within ${ms} ms.`
      : `The server was still working on ${method} after ${ms} ms in all.`;
  return new ConnectionError("timeout", `${what} Raise the limit with ${optionName(which)}.`, { option: which });
}

function notAnAnswer(method: string, answer: JsonObject): ConnectionError {
  const fault = "result" in answer ? "a result that is not an object" : "neither a result nor an error";
  return new ConnectionError("protocol", `The server's answer to ${method} has ${fault}.`);
}
