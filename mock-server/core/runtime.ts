import type { RpcError } from "../../protocol/mcp/jsonrpc.ts";
import type { Implementation } from "../../protocol/mcp/messages.ts";
import { startTimer, type Timer } from "../../protocol/time/timers.ts";
import type { ServerEvents } from "../definitions.ts";
import { Capabilities } from "../features/capabilities.ts";
import { RequestStateSeal } from "../features/request-state.ts";
import type { Settings } from "../options.ts";
import { attempt } from "./async.ts";
import type { Interceptor } from "./intercept.ts";

interface Abortable {
  abort(error: RpcError): void;
}

/** What a connection or a call needs of its server: settings, events, and the count of work under way. */
export class Runtime {
  readonly info: Implementation;
  readonly settings: Settings;
  readonly capabilities = new Capabilities();
  readonly seal: RequestStateSeal;
  interceptors: readonly Interceptor[] = [];

  protected readonly running = new Set<Abortable>();
  protected onIdle: (() => void) | undefined;
  readonly #listeners = new Map<string, Set<(value: never) => unknown>>();
  #held = 0;

  constructor(info: Implementation, settings: Settings) {
    this.info = info;
    this.settings = settings;
    this.seal = new RequestStateSeal(settings.stateKey);
  }

  on<Name extends keyof ServerEvents>(name: Name, listener: (value: ServerEvents[Name]) => unknown): () => void {
    const listeners = this.#listeners.get(name) ?? new Set();
    this.#listeners.set(name, listeners.add(listener));
    return () => listeners.delete(listener);
  }

  emit<Name extends keyof ServerEvents>(name: Name, value: ServerEvents[Name]): void {
    for (const listener of this.#listeners.get(name) ?? []) {
      attempt(
        () => listener(value as never),
        (thrown) => name !== "error" && this.emit("error", thrown),
      );
    }
  }

  track(call: Abortable): void {
    this.running.add(call);
  }

  untrack(call: Abortable): void {
    this.running.delete(call);
    this.#checkIdle();
  }

  /** Keeps a graceful close waiting for a message that an interceptor still has, until the result is called. */
  hold(): () => void {
    this.#held++;
    return () => {
      this.#held--;
      this.#checkIdle();
    };
  }

  protected async untilIdle(timeoutMs: number): Promise<void> {
    let timer: Timer | undefined;
    await new Promise<void>((resolve) => {
      timer = startTimer(timeoutMs, resolve);
      this.onIdle = resolve;
      this.#checkIdle();
    });
    clearTimeout(timer);
  }

  #checkIdle(): void {
    if (this.running.size === 0 && this.#held === 0) this.onIdle?.();
  }
}
