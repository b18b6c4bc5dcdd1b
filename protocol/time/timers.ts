/** A longer delay overflows, and the timer fires at once. */
export const LONGEST_TIMER_MS = 2 ** 31 - 1;

export type Timer = ReturnType<typeof setTimeout>;

export function startTimer(ms: number, fire: () => void): Timer {
  return setTimeout(fire, Math.min(ms, LONGEST_TIMER_MS));
}

/** Rejects with the signal's reason when it fires. */
export function sleep(ms: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const timer = startTimer(ms, wake);
    function wake(): void {
      signal?.removeEventListener("abort", stop);
      resolve();
    }
    function stop(): void {
      clearTimeout(timer);
      reject(signal?.reason);
    }
    signal?.addEventListener("abort", stop, { once: true });
  });
}
