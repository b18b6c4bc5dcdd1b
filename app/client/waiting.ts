/** The pause before the next try at reopening a stream. */
export function backoffMs(failures: number): number {
  return Math.min(100 * 2 ** failures, 3000);
}

/** Runs `work` with a signal that fires with any of the given ones, and leaves no listener on them afterwards. */
export async function withSignals<T>(
  signals: (AbortSignal | undefined)[],
  work: (signal: AbortSignal, stop: () => void) => Promise<T>,
): Promise<T> {
  const joined = new AbortController();
  const onAbort = (): void => joined.abort(signals.find((signal) => signal?.aborted)?.reason);
  if (signals.some((signal) => signal?.aborted)) onAbort();
  for (const signal of signals) signal?.addEventListener("abort", onAbort);
  try {
    return await work(joined.signal, onAbort);
  } finally {
    for (const signal of signals) signal?.removeEventListener("abort", onAbort);
  }
}

/** A set of running jobs that can be stopped together. One signal would warn of a leak past ten listeners. */
export class Jobs {
  readonly #running = new Set<AbortController>();
  #stopReason: Error | undefined;

  start(): AbortController {
    const job = new AbortController();
    if (this.#stopReason) job.abort(this.#stopReason);
    else this.#running.add(job);
    return job;
  }

  finish(job: AbortController): void {
    this.#running.delete(job);
  }

  /** Runs `work` as a job, which `signal` can also stop. */
  run<T>(signal: AbortSignal | undefined, work: (signal: AbortSignal, stop: () => void) => Promise<T>): Promise<T> {
    const job = this.start();
    return withSignals([job.signal, signal], work).finally(() => this.finish(job));
  }

  stopAll(reason: Error): void {
    this.#stopReason ??= reason;
    for (const job of this.#running) job.abort(reason);
    this.#running.clear();
  }
}
