import { isObject } from "../../../protocol/json.ts";
import type { Tool } from "../../../protocol/messages.ts";

export interface ToolChanges {
  added: string[];
  removed: string[];
  changed: { name: string; before: Tool; after: Tool }[];
}

/** Nothing if only the order of tools or of keys differs. */
export function compareTools(before: readonly Tool[], after: readonly Tool[]): ToolChanges | undefined {
  const old = new Map(before.map((tool) => [tool.name, tool]));
  const changes: ToolChanges = { added: [], removed: [], changed: [] };
  for (const [name, tool] of new Map(after.map((tool) => [tool.name, tool]))) {
    const earlier = old.get(name);
    if (!earlier) changes.added.push(name);
    else if (!isSame(earlier, tool)) changes.changed.push({ name, before: earlier, after: tool });
    old.delete(name);
  }
  changes.removed = [...old.keys()];
  return Object.values(changes).some((list) => list.length > 0) ? changes : undefined;
}

function isSame(a: unknown, b: unknown): boolean {
  if (Array.isArray(a) && Array.isArray(b)) return a.length === b.length && a.every((item, at) => isSame(item, b[at]));
  if (!isObject(a) || !isObject(b)) return a === b;
  const keys = Object.keys(a);
  return keys.length === Object.keys(b).length && keys.every((key) => isSame(a[key], b[key]));
}
