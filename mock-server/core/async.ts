import type { Timer } from "../../protocol/time/timers.ts";
import { LONGEST_TIMER_MS } from "../../protocol/time/timers.ts";
import type { Awaitable } from "../definitions.ts";

export function startInterval(ms: number, tick: () => void): Timer {
  return inBackground(setInterval(tick, Math.min(ms, LONGEST_TIMER_MS)));
}

/** Lets a process exit while the timer is set. A browser's timer is a number, with nothing to do. */
export function inBackground(timer: Timer): Timer {
  timer.unref?.();
  return timer;
}

export function isPromise<Value>(value: Awaitable<Value>): value is Promise<Value> {
  return typeof (value as Promise<Value> | undefined)?.then === "function";
}

/** `await` for a value that is usually there already: a synchronous handler then costs no promise and no timer. */
export function after<Value, Next>(value: Awaitable<Value>, next: (value: Value) => Awaitable<Next>): Awaitable<Next> {
  return isPromise(value) ? value.then(next) : next(value);
}

/** `try` and `catch` in the manner of `after`. */
export function attempt<Value>(work: () => Awaitable<Value>, recover: (thrown: unknown) => Value): Awaitable<Value> {
  try {
    const value = work();
    return isPromise(value) ? value.then(undefined, recover) : value;
  } catch (thrown) {
    return recover(thrown);
  }
}

/** For a promise that a handler is given: if the handler never awaits it, its rejection must not end the process. */
export function optional<Value>(promise: Promise<Value>): Promise<Value> {
  promise.catch(() => {});
  return promise;
}
