import { LONGEST_TIMER_MS } from "../../protocol/time/timers.ts";
import { Traffic, type TrafficStep } from "../../protocol/wire/traffic.ts";
import { type WireEntry, WireLog } from "../../protocol/wire/wire-log.ts";
import { Stop } from "./errors.ts";
import type { DriverOptions } from "./options.ts";

const DEFAULT_TIMEOUT_MS = 10_000;
/** How long the official TypeScript clients wait for any answer. */
export const HOST_TIMEOUT_MS = 60_000;

/** A run's view of its own traffic. Whoever drives a server reads and waits on the log, not on promises. */
export class Wire {
  readonly options: DriverOptions;
  readonly log: WireLog;
  readonly timeoutMs: number;
  /** The newest entry. Sending logs at once, so this is how a sender finds what it sent. */
  latest!: TrafficStep;
  /** The longest that a process of the server has taken to say its first word. */
  startMs = 0;
  /** Cleared for the clean-up, which an abort must not cut short. */
  signal: AbortSignal | undefined;
  readonly close: () => void;
  readonly #listeners = new Set<(step: TrafficStep) => void>();
  #roundTripMs = Number.POSITIVE_INFINITY;
  #lastId = 0;

  constructor(options: DriverOptions) {
    this.options = options;
    this.signal = options.signal;
    this.timeoutMs = options.timeoutMs ?? DEFAULT_TIMEOUT_MS;
    this.log = options.log ?? new WireLog({ maxLogEntries: 0 });
    const traffic = new Traffic();
    const stopReading = this.log.subscribe((entry) => this.#read(traffic.read(entry)));
    const onAbort = (): void => this.wake();
    options.signal?.addEventListener("abort", onAbort);
    this.close = () => {
      stopReading();
      options.signal?.removeEventListener("abort", onAbort);
    };
  }

  /** Time enough for what the server has already sent to arrive. */
  get graceMs(): number {
    return this.#scaled(20, 2);
  }

  /** How long to wait for something that the server may never send. */
  get patienceMs(): number {
    return this.#scaled(500, 10);
  }

  /** How long silence must last before it is held against the server. */
  get silenceMs(): number {
    return this.#scaled(4000, 40);
  }

  /** For what hosts can't do without: the first answer, and the lists. A time-out that the user set still holds. */
  get longestMs(): number {
    return this.options.timeoutMs ?? HOST_TIMEOUT_MS;
  }

  nextId(): number {
    return ++this.#lastId;
  }

  listen(listener: (step: TrafficStep) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  /** Waits until `test` holds, trying it after each entry. Gives false if `ms` pass first, from now or `since`. */
  until(test: () => unknown, ms: number, since?: WireEntry): Promise<boolean> {
    const { signal } = this;
    const leftMs = since ? since.at + ms - (performance.timeOrigin + performance.now()) : ms;
    if (!signal?.aborted && test()) return Promise.resolve(true);
    return new Promise((resolve, reject) => {
      const look = (): void => {
        if (signal?.aborted) finish(() => reject(new Stop("aborted", "The run was stopped.")));
        else if (test()) finish(() => resolve(true));
      };
      const stopListening = this.listen(look);
      const giveUp = (): void => finish(() => resolve(Boolean(test())));
      // After a stall on our side timers run first, so what has arrived meanwhile gets one more turn to be read.
      let timer = setTimeout(
        () => {
          timer = setTimeout(giveUp);
        },
        Math.max(0, Math.min(leftMs, LONGEST_TIMER_MS)),
      );
      function finish(settle: () => void): void {
        clearTimeout(timer);
        stopListening();
        settle();
      }
      if (signal?.aborted) look();
    });
  }

  async pause(ms: number, since?: WireEntry): Promise<void> {
    await this.until(() => false, ms, since);
  }

  /** Has each waiter look again, after something that the log doesn't show. */
  wake(): void {
    for (const listener of [...this.#listeners]) listener({ entry: this.latest?.entry, messages: [] });
  }

  #read(step: TrafficStep): void {
    this.latest = step;
    for (const message of step.messages) {
      const { call, from, entry } = message;
      if (from === "server" && call?.response === message) {
        this.#roundTripMs = Math.min(this.#roundTripMs, entry.at - call.request.entry.at);
      }
    }
    for (const listener of [...this.#listeners]) listener(step);
  }

  #scaled(leastMs: number, roundTrips: number): number {
    const measured = Number.isFinite(this.#roundTripMs) ? this.#roundTripMs * roundTrips : 0;
    return Math.min(this.timeoutMs, Math.max(leastMs, measured));
  }
}
