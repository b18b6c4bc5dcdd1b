import type { JsonObject } from "../../../protocol/json/json.ts";
import { dig } from "../../../protocol/json/json.ts";
import { RpcError, type RpcNotification } from "../../../protocol/mcp/jsonrpc.ts";
import { LIST_KINDS, LISTS, META, type SubscriptionFilter } from "../../../protocol/mcp/messages.ts";
import { errorText } from "../../../protocol/text/error-text.ts";
import { sleep } from "../../../protocol/time/timers.ts";
import { settlesWithin } from "../../../protocol/time/waiting.ts";
import { Deadline } from "../clock.ts";
import type { ClientContext } from "../context.ts";
import { ConnectionError } from "../errors.ts";
import { STEADY_STREAM_MS } from "../transports/get-stream.ts";
import { isPassing } from "../transports/streamable-http.ts";
import { backoffMs } from "../waiting.ts";
import { type ClientEra, type EraRequestOptions, LISTEN_WAIT_MS } from "./era.ts";

interface ListeningEra extends Pick<ClientEra, "channel" | "server"> {
  start(method: string, params: JsonObject, options: EraRequestOptions): { id: unknown; result: Promise<JsonObject> };
}

const FOR_EVER = { timeoutMs: Number.POSITIVE_INFINITY, maxTimeoutMs: Number.POSITIVE_INFINITY };

/** Keeps one `subscriptions/listen` request open, for the lists and the subscribed resources. */
export class NotificationListener {
  readonly #context: ClientContext;
  readonly #era: ListeningEra;
  readonly #resources = new Set<string>();
  readonly #awaitingAcknowledgement = new Map<unknown, (granted: unknown) => void>();
  readonly #openIds = new Set<unknown>();
  #watchesLists = false;
  #current: AbortController | undefined;
  #changes: Promise<unknown> = Promise.resolve();

  constructor(context: ClientContext, era: ListeningEra) {
    this.#context = context;
    this.#era = era;
  }

  async watchLists(): Promise<void> {
    this.#watchesLists = true;
    const opened = this.#inTurn(() => this.#reopen()).catch((error: unknown) => {
      if (this.#era.channel.closedBy) return;
      this.#context.options.log?.note("session", `Carrying on without change notifications. ${errorText(error)}`);
    });
    await settlesWithin(LISTEN_WAIT_MS, opened);
  }

  setSubscribed(uri: string, subscribed: boolean): Promise<void> {
    return this.#inTurn(async () => {
      if (!subscribed) {
        if (this.#resources.delete(uri)) await this.#reopen();
        return;
      }
      if (this.#resources.has(uri)) return;
      this.#resources.add(uri);
      try {
        const granted = dig(await this.#reopen(), "resourceSubscriptions");
        if (Array.isArray(granted) && granted.includes(uri)) return;
        throw new ConnectionError("protocol", `The server declined to send updates of ${uri}.`);
      } catch (error) {
        this.#resources.delete(uri);
        throw error;
      }
    });
  }

  onNotification({ method, params }: RpcNotification): void {
    if (method === "notifications/subscriptions/acknowledged") {
      const waiting = this.#awaitingAcknowledgement;
      const acknowledge = waiting.get(dig(params, "_meta", META.subscriptionId)) ?? [...waiting.values()].at(-1);
      acknowledge?.(dig(params, "notifications"));
    } else if (method === "notifications/cancelled" && this.#openIds.has(params?.requestId)) {
      this.#era.channel.fail(params?.requestId, new ConnectionError("closed", "The server ended the subscription."));
    }
  }

  #inTurn<T>(change: () => Promise<T>): Promise<T> {
    const done = this.#changes.then(change);
    this.#changes = done.catch(() => {});
    return done;
  }

  #filter(): SubscriptionFilter {
    const filter: SubscriptionFilter = {};
    for (const list of this.#watchesLists ? (["tools", "resources", "prompts"] as const) : []) {
      if (dig(this.#era.server.capabilities, list, "listChanged") === true) filter[`${list}ListChanged`] = true;
    }
    if (this.#resources.size > 0) filter.resourceSubscriptions = [...this.#resources];
    return filter;
  }

  /** The old stream stays until the new one is acknowledged, so that no notification falls between them. */
  async #reopen(): Promise<unknown> {
    const { jobs } = this.#era.channel;
    const filter = this.#filter();
    const job = Object.keys(filter).length > 0 ? jobs.start() : undefined;
    const granted =
      job &&
      (await new Promise((resolve, reject) => {
        this.#keepOpen(filter, job.signal, resolve)
          .catch(reject)
          .finally(() => jobs.finish(job));
      }));
    this.#current?.abort();
    this.#current = job;
    return granted;
  }

  /** Rejects only if the first request fails before it is acknowledged. */
  async #keepOpen(filter: SubscriptionFilter, signal: AbortSignal, onOpen: (granted: unknown) => void): Promise<void> {
    let wasOpen = false;
    for (let failures = 0; ; failures++) {
      let openedAt: number | undefined;
      const ending = await this.#listenOnce(filter, signal, (granted) => {
        openedAt = Date.now();
        if (wasOpen) this.#catchUp();
        wasOpen = true;
        onOpen(granted);
      });
      if (!wasOpen) throw ending ?? new ConnectionError("protocol", "The server ended the subscription at once.");
      if (signal.aborted) return;
      if (openedAt === undefined && ending) this.#context.setReachability(ending);
      if (openedAt === undefined && (ending instanceof RpcError || !isPassing(ending))) return;
      if (openedAt !== undefined && Date.now() - openedAt > STEADY_STREAM_MS) failures = 0;
      await sleep(backoffMs(failures), signal);
    }
  }

  /** Resolves when the subscription has ended, with the error if it didn't end in good order. */
  async #listenOnce(
    notifications: SubscriptionFilter,
    signal: AbortSignal,
    onAcknowledged: (granted: unknown) => void,
  ): Promise<Error | undefined> {
    const { id, result } = this.#era.start("subscriptions/listen", { notifications }, { ...FOR_EVER, signal });
    const { timeoutMs } = this.#context.timeouts();
    const silence = new ConnectionError("timeout", `No subscription was acknowledged within ${timeoutMs} ms.`);
    const deadline = new Deadline(this.#context.clock, this.#context.timeouts(), () =>
      this.#era.channel.fail(id, silence),
    );
    this.#openIds.add(id);
    this.#awaitingAcknowledgement.set(id, (granted) => {
      deadline.stop();
      this.#awaitingAcknowledgement.delete(id);
      onAcknowledged(granted);
    });
    try {
      await result;
      return undefined;
    } catch (error) {
      return error as Error;
    } finally {
      deadline.stop();
      this.#openIds.delete(id);
      this.#awaitingAcknowledgement.delete(id);
    }
  }

  /** Nothing is replayed in this era, so anything may have changed while the stream was down. */
  #catchUp(): void {
    const { events } = this.#context;
    this.#context.setReachability();
    for (const kind of LIST_KINDS) {
      if (this.#watchesLists && this.#era.server.capabilities[LISTS[kind].capability]) events.emit("listChanged", kind);
    }
    for (const uri of this.#resources) events.emit("resourceUpdated", uri);
  }
}
