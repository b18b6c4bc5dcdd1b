/** Most answers of a local server come sooner, and work begun before them would only hold them up. */
const QUIET_MS = 4;
/** How long jobs may keep an answer from being read. */
const SLICE_MS = 5;
const MAX_JOBS = 1000;

/** Jobs that are put off until the run is waiting anyway. They are done in order. */
export class Backlog {
  readonly #jobs: (() => void)[] = [];
  #timer: ReturnType<typeof setTimeout> | undefined;
  #busyUntil = 0;
  #failure: { error: unknown } | undefined;

  add(job: () => void): void {
    if (this.#jobs.push(job) > MAX_JOBS) this.#work(Number.POSITIVE_INFINITY);
    else this.#schedule();
  }

  /** Says that the run has just sent something. */
  postpone(): void {
    this.#busyUntil = performance.now() + QUIET_MS;
  }

  /** Does every job now. If one has ever thrown, so does this. */
  finish(): void {
    this.#work(Number.POSITIVE_INFINITY);
    if (this.#failure) throw this.#failure.error;
  }

  clear(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.#jobs.length = 0;
  }

  #schedule(): void {
    if (this.#timer !== undefined || this.#jobs.length === 0) return;
    const onTimer = (): void => {
      this.#timer = undefined;
      if (performance.now() >= this.#busyUntil) this.#work(SLICE_MS);
      this.#schedule();
    };
    this.#timer = setTimeout(onTimer, Math.max(0, Math.ceil(this.#busyUntil - performance.now())));
  }

  #work(forMs: number): void {
    const deadline = performance.now() + forMs;
    while (this.#jobs.length > 0 && performance.now() < deadline) {
      try {
        this.#jobs.shift()?.();
      } catch (error) {
        this.#failure ??= { error };
      }
    }
  }
}
