import { LimitError } from "../../../protocol/limits.ts";
import type { Timer } from "../../../protocol/time/timers.ts";
import { startInterval } from "../../core/async.ts";
import type { Connection } from "../../core/connection.ts";
import type { Core } from "../../core/core.ts";
import { type Refusal, shuttingDown, unavailable } from "../../core/errors.ts";

interface Entry {
  readonly connection: Connection;
  sweep?(now: number): void;
}

/** One transport's sessions by id, swept now and then while there are any. */
export class SessionTable<Session extends Entry> {
  readonly #core: Core;
  readonly #sessions = new Map<string, Session>();
  #sweeper: Timer | undefined;

  constructor(core: Core) {
    this.#core = core;
  }

  /** Why there can be no new session now, if there can't. */
  refusal(): Refusal | undefined {
    const { maxSessions } = this.#core.settings.limits;
    if (this.#core.state !== "open") return shuttingDown();
    if (this.#core.connections.size < maxSessions) return undefined;
    return unavailable(new LimitError("The number of sessions", "maxSessions", maxSessions).message);
  }

  /** Another user's session is as good as absent. */
  get(id: string, principal: string | undefined): Session | undefined {
    const session = this.#sessions.get(id);
    return session?.connection.principal === principal ? session : undefined;
  }

  add(id: string, session: Session): void {
    this.#sessions.set(id, session);
    this.#sweeper ??= startInterval(Math.min(this.#core.settings.limits.sessionIdleMs / 4, 30_000), () => {
      const now = Date.now();
      for (const each of this.#sessions.values()) each.sweep?.(now);
    });
  }

  delete(id: string): void {
    if (!this.#sessions.delete(id) || this.#sessions.size > 0) return;
    clearInterval(this.#sweeper);
    this.#sweeper = undefined;
  }

  closeAll(): void {
    for (const { connection } of this.#sessions.values()) connection.close();
  }
}
