// Places in a JSON value.

import type { ValuePath } from "../../protocol/data-file/syntax.ts";
import { dig, isObject, listOf, objectAt } from "../../protocol/json/json.ts";

export function valueAt(root: unknown, path: ValuePath): unknown {
  return path.reduce((value, key) => (Array.isArray(value) ? value[Number(key)] : dig(value, String(key))), root);
}

/** A copy with that place changed, or removed if `value` is undefined. */
export function withValueAt<Root>(root: Root, [key, ...rest]: ValuePath, value: unknown): Root {
  if (key === undefined) return value as Root;
  const inner = withValueAt(valueAt(root, [key]), rest, value);
  if (typeof key === "number") {
    return listOf(root).toSpliced(key, 1, ...(inner === undefined ? [] : [inner])) as Root;
  }
  const entries = Object.entries({ ...(isObject(root) && root), [key]: inner });
  return Object.fromEntries(entries.filter(([, each]) => each !== undefined)) as Root;
}

/** Every place below the root, each container before what it holds. */
export function* placesIn(root: unknown, path: ValuePath = []): Generator<[ValuePath, unknown]> {
  const entries = Array.isArray(root) ? root.entries() : Object.entries(objectAt(root));
  for (const [key, value] of entries) {
    yield [[...path, key], value];
    yield* placesIn(value, [...path, key]);
  }
}

export function leavesIn(root: unknown): [ValuePath, unknown][] {
  return [...placesIn(root)].filter(([, value]) => typeof value !== "object" || value === null);
}

export function textsIn(root: unknown): string[] {
  return leavesIn([root]).flatMap(([, value]) => (typeof value === "string" ? value : []));
}

/** The last name on a path: that of an array for its items. */
export function nameAt(path: ValuePath): string {
  return String(path.findLast((key) => typeof key === "string") ?? "");
}
