const QUIET_MS = 2;
/** The longest that an answer waits to be read while jobs are done. */
const SLICE_MS = 5;
const MAX_JOBS = 1000;

/** Jobs that can wait until the run is waiting anyway. They are done in order. */
export class Backlog {
  readonly #jobs: (() => void)[] = [];
  #timer: ReturnType<typeof setTimeout> | undefined;
  #isQuiet = false;
  #failure: { error: unknown } | undefined;

  add(job: () => void): void {
    this.#isQuiet = false;
    if (this.#jobs.push(job) > MAX_JOBS) this.#work(Number.POSITIVE_INFINITY);
    else this.#timer ??= setTimeout(() => this.#onTimer(), QUIET_MS);
  }

  /** Does every job now. If one has thrown, so does this. */
  finish(): void {
    this.#work(Number.POSITIVE_INFINITY);
    if (this.#failure) throw this.#failure.error;
  }

  clear(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.#jobs.length = 0;
  }

  #onTimer(): void {
    if (this.#isQuiet) this.#work(performance.now() + SLICE_MS);
    const delayMs = this.#isQuiet ? 0 : QUIET_MS;
    this.#isQuiet = true;
    this.#timer = this.#jobs.length > 0 ? setTimeout(() => this.#onTimer(), delayMs) : undefined;
  }

  #work(deadline: number): void {
    while (this.#jobs.length > 0 && performance.now() < deadline) {
      try {
        this.#jobs.shift()?.();
      } catch (error) {
        this.#failure ??= { error };
      }
    }
  }
}
