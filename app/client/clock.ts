import { startTimer } from "../../protocol/time/timers.ts";

const SHORTEST_RECHECK_MS = 10;

/** The time that counts towards time-outs. It stands still while we, not the server, are the ones being waited for. */
export class Clock {
  #pauses = 0;
  #pausedAt = 0;
  #pausedMs = 0;

  now(): number {
    return (this.#pauses > 0 ? this.#pausedAt : Date.now()) - this.#pausedMs;
  }

  async pauseDuring<T>(work: T | Promise<T>): Promise<T> {
    if (this.#pauses++ === 0) this.#pausedAt = Date.now();
    try {
      return await work;
    } finally {
      if (--this.#pauses === 0) this.#pausedMs += Date.now() - this.#pausedAt;
    }
  }

  /** Whether `work` ends, well or badly, within this much of the clock's time. */
  endsWithin(ms: number, work: Promise<unknown>): Promise<boolean> {
    return new Promise((resolve) => {
      const deadline = new Deadline(this, { timeoutMs: ms, maxTimeoutMs: ms }, () => resolve(false));
      function onSettled(): void {
        deadline.stop();
        resolve(true);
      }
      work.then(onSettled, onSettled);
    });
  }
}

export interface Timeouts {
  timeoutMs: number;
  maxTimeoutMs: number;
}

/** Expires after `timeoutMs` of silence, or `maxTimeoutMs` in all. */
export class Deadline {
  readonly #clock: Clock;
  readonly #timeouts: Timeouts;
  readonly #onExpiry: (which: keyof Timeouts) => void;
  readonly #startedAt: number;
  #heardAt: number;
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(clock: Clock, timeouts: Timeouts, onExpiry: (which: keyof Timeouts) => void) {
    this.#clock = clock;
    this.#timeouts = timeouts;
    this.#onExpiry = onExpiry;
    this.#startedAt = clock.now();
    this.#heardAt = this.#startedAt;
    this.#checkIn(Math.min(timeouts.timeoutMs, timeouts.maxTimeoutMs));
  }

  restart(): void {
    this.#heardAt = this.#clock.now();
  }

  stop(): void {
    clearTimeout(this.#timer);
  }

  #checkIn(ms: number): void {
    if (ms !== Number.POSITIVE_INFINITY) this.#timer = startTimer(ms, () => this.#check());
  }

  #check(): void {
    const now = this.#clock.now();
    const silenceLeft = this.#heardAt + this.#timeouts.timeoutMs - now;
    const totalLeft = this.#startedAt + this.#timeouts.maxTimeoutMs - now;
    if (silenceLeft <= 0) this.#onExpiry("timeoutMs");
    else if (totalLeft <= 0) this.#onExpiry("maxTimeoutMs");
    else this.#checkIn(Math.max(SHORTEST_RECHECK_MS, Math.min(silenceLeft, totalLeft)));
  }
}
