import { has } from "../../protocol/mcp/revisions.ts";
import { startTimer, type Timer } from "../../protocol/time/timers.ts";
import { inBackground } from "../core/async.ts";
import type { RunningCall } from "../core/call.ts";
import type { Connection } from "../core/connection.ts";
import { unavailable } from "../core/errors.ts";
import { Registry } from "../core/registry.ts";
import type { Runtime } from "../core/runtime.ts";
import type { RunningTask } from "./task.ts";

/** Keeps tasks until their time to live is over, and shows each only to its owner. */
export class TaskStore {
  readonly #runtime: Runtime;
  readonly #kept = new Map<string, { task: RunningTask; expiry: Timer }>();
  readonly #bySession = new Map<Connection, Registry<RunningTask>>();

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
  }

  add(task: RunningTask): RunningTask {
    const { maxTasks } = this.#runtime.settings;
    if (this.#kept.size >= maxTasks)
      throw unavailable(`The number of tasks is at the limit of ${maxTasks} (maxTasks).`);
    const expiry = inBackground(startTimer(task.ttlMs, () => this.#drop(task, "The task outlived its time to live.")));
    this.#kept.set(task.id, { task, expiry });
    const { connection, revision } = task.call;
    if (has(revision, "coreTasks")) {
      const owned = this.ownedBy(connection);
      owned.add(task.id, task);
      this.#bySession.set(connection, owned);
    }
    return task;
  }

  find(id: string, asker: RunningCall): RunningTask | undefined {
    if (has(asker.revision, "coreTasks")) return this.#bySession.get(asker.connection)?.get(id);
    const task = this.#kept.get(id)?.task;
    return task?.call.revision === asker.revision && task.call.principal === asker.principal ? task : undefined;
  }

  ownedBy(connection: Connection): Registry<RunningTask> {
    return this.#bySession.get(connection) ?? new Registry("task");
  }

  dropOwnedBy(connection: Connection): void {
    for (const task of this.#bySession.get(connection)?.entries() ?? []) this.#drop(task, "The session has ended.");
    this.#bySession.delete(connection);
  }

  clear(): void {
    for (const { task } of [...this.#kept.values()]) this.#drop(task, "The server is shutting down.");
  }

  #drop(task: RunningTask, reason: string): void {
    task.cancel(reason);
    clearTimeout(this.#kept.get(task.id)?.expiry);
    this.#kept.delete(task.id);
    const owned = this.#bySession.get(task.call.connection);
    if (owned?.get(task.id)) owned.remove(task.id);
  }
}
