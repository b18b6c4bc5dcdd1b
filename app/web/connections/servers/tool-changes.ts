import { sameJson } from "../../../../protocol/json/json.ts";
import type { Tool } from "../../../../protocol/mcp/messages.ts";

import { createStore } from "../../kit/state/store.ts";

export interface ToolChanges {
  added: string[];
  removed: string[];
  changed: { name: string; before: Tool; after: Tool }[];
}

/** Many servers add tools just after the handshake. Until this has passed, a connection's list is not final. */
const SETTLING_MS = 1500;

/** The latest change to a server's tools, whether across a restart or announced by the server. */
export class ToolChangeTracker {
  readonly latest = createStore<(ToolChanges & { at: number }) | undefined>(undefined);
  #tools: readonly Tool[] | undefined;
  #start:
    | { connection: object; at: number; tools?: readonly Tool[]; latest?: ToolChanges & { at: number } }
    | undefined;

  note(connection: object, tools: readonly Tool[], at = Date.now()): void {
    if (this.#start?.connection !== connection) {
      this.#start = { connection, at, tools: this.#tools, latest: this.latest.get() };
    }
    const start = this.#start;
    const isSettling = at - start.at < SETTLING_MS && start.tools !== undefined;
    const before = isSettling ? start.tools : this.#tools;
    const changes = before && compareTools(before, tools);
    if (changes) this.latest.set({ ...changes, at });
    else if (isSettling) this.latest.set(start.latest);
    this.#tools = tools;
  }

  reset(): void {
    this.#tools = this.#start = undefined;
    this.latest.set(undefined);
  }
}

/** Nothing if only the order of tools or of keys differs. */
export function compareTools(before: readonly Tool[], after: readonly Tool[]): ToolChanges | undefined {
  const old = new Map(before.map((tool) => [tool.name, tool]));
  const changes: ToolChanges = { added: [], removed: [], changed: [] };
  for (const [name, tool] of new Map(after.map((tool) => [tool.name, tool]))) {
    const earlier = old.get(name);
    if (!earlier) changes.added.push(name);
    else if (!sameJson(earlier, tool)) changes.changed.push({ name, before: earlier, after: tool });
    old.delete(name);
  }
  changes.removed = [...old.keys()];
  return Object.values(changes).some((list) => list.length > 0) ? changes : undefined;
}
