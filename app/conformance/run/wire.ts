import type { Revision } from "../../../protocol/revisions.ts";
import { LONGEST_TIMER_MS } from "../../../protocol/timers.ts";
import { Traffic, type TrafficStep } from "../../../protocol/traffic.ts";
import { WireLog } from "../../../protocol/wire-log.ts";

import { Judge } from "../judge.ts";
import type { Outcome } from "../outcome.ts";
import type { Finding } from "../report.ts";
import type { Rule } from "../rule.ts";
import { Stop } from "./errors.ts";
import type { CheckOptions } from "./options.ts";

const DEFAULT_TIMEOUT_MS = 10_000;

/** A run's view of its own traffic. Probes read what the rules read, and wait on the log, not on promises. */
export class Wire {
  readonly options: CheckOptions;
  readonly log: WireLog;
  readonly judge: Judge;
  readonly timeoutMs: number;
  /** The newest entry. Sending logs at once, so this is how a sender finds what it sent. */
  latest!: TrafficStep;
  /** Cleared for the clean-up, which an abort must not cut short. */
  signal: AbortSignal | undefined;
  onFinding: (finding: Finding) => void = () => {};
  readonly close: () => void;
  readonly #listeners = new Set<(step: TrafficStep) => void>();
  #roundTripMs = Number.POSITIVE_INFINITY;
  #lastId = 0;

  constructor(options: CheckOptions) {
    this.options = options;
    this.signal = options.signal;
    this.timeoutMs = options.timeoutMs ?? DEFAULT_TIMEOUT_MS;
    this.log = options.log ?? new WireLog({ maxLogEntries: 0 });
    this.judge = new Judge({ binds: "server", only: options.only });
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

  nextId(): number {
    return ++this.#lastId;
  }

  listen(listener: (step: TrafficStep) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  /** Waits until `test` holds, trying it after each entry. Gives false if the time runs out first. */
  until(test: () => unknown, ms: number): Promise<boolean> {
    const { signal } = this;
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
        Math.min(ms, LONGEST_TIMER_MS),
      );
      function finish(settle: () => void): void {
        clearTimeout(timer);
        stopListening();
        settle();
      }
      if (signal?.aborted) look();
    });
  }

  async pause(ms: number): Promise<void> {
    await this.until(() => false, ms);
  }

  /** Has each waiter look again, after something that the log doesn't show. */
  wake(): void {
    for (const listener of [...this.#listeners]) listener({ entry: this.latest?.entry, messages: [] });
  }

  record(rule: Rule, outcome: Outcome): void {
    this.judge.record(rule, this.judge.checking as Revision, outcome, this.latest?.entry).forEach(this.onFinding);
  }

  #read(step: TrafficStep): void {
    this.latest = step;
    for (const message of step.messages) {
      const { call, from, entry } = message;
      if (from === "server" && call?.response === message) {
        this.#roundTripMs = Math.min(this.#roundTripMs, entry.at - call.request.entry.at);
      }
    }
    this.judge.readStep(step).forEach(this.onFinding);
    for (const listener of [...this.#listeners]) listener(step);
  }

  #scaled(leastMs: number, roundTrips: number): number {
    const measured = Number.isFinite(this.#roundTripMs) ? this.#roundTripMs * roundTrips : 0;
    return Math.min(this.timeoutMs, Math.max(leastMs, measured));
  }
}
