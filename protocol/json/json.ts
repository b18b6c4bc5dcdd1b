import { parse as parseLossless, stringify as stringifyLossless } from "lossless-json";
import { mapValues, withoutUndefined } from "../collections/records.ts";
import { DEFAULT_LIMITS, LimitError } from "../limits.ts";

export type JsonObject = { [key: string]: unknown };

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function isNumeric(value: unknown): value is number | bigint {
  return Number.isFinite(value) || typeof value === "bigint";
}

/** The items of a value that should be an array; none if it is anything else. */
export function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

/** Reads a nested key of a value that nobody has validated. */
export function dig(value: unknown, ...path: string[]): unknown {
  let current = value;
  for (const key of path) {
    if (!isObject(current) || !Object.hasOwn(current, key)) return undefined;
    current = current[key];
  }
  return current;
}

/** The object there, or an empty one if there is something else. */
export function objectAt(value: unknown, ...path: string[]): JsonObject {
  const found = dig(value, ...path);
  return isObject(found) ? found : {};
}

export function stringAt(value: unknown, ...path: string[]): string | undefined {
  const found = dig(value, ...path);
  return typeof found === "string" ? found : undefined;
}

/** Those of its fields that have a value, in the order of `keys`. */
export function pick(value: unknown, keys: readonly string[]): JsonObject {
  return withoutUndefined(Object.fromEntries(keys.map((key) => [key, dig(value, key) ?? undefined])));
}

/** A copy in which each string, but no key, has been changed. */
export function mapTexts<Root>(root: Root, change: (text: string) => unknown): Root {
  if (typeof root === "string") return change(root) as Root;
  if (Array.isArray(root)) return root.map((item) => mapTexts(item, change)) as Root;
  return isObject(root) ? (mapValues(root, (item) => mapTexts(item, change)) as Root) : root;
}

const LONG_INTEGER = /(?:^|[:,[])\s*-?\d{16,}\s*(?:[,}\]]|$)/;

/** `JSON.parse`, except that an integer too large for a double comes back as a `bigint`. */
export function parseJson(text: string, maxDepth: number = DEFAULT_LIMITS.maxJsonDepth): unknown {
  if (text.length > maxDepth && nestsDeeperThan(text, maxDepth)) {
    throw new LimitError("JSON nesting", "maxJsonDepth", maxDepth);
  }
  const value: unknown = JSON.parse(text);
  if (!LONG_INTEGER.test(text)) return value;
  return parseLossless(text, null, { parseNumber, onDuplicateKey: ({ newValue }) => newValue });
}

/** Like `parseJson`, but text that isn't JSON, or nests too deeply, gives `undefined`. */
export function tryParseJson(text: string, maxDepth?: number): unknown {
  try {
    return parseJson(text, maxDepth);
  } catch {
    return undefined;
  }
}

/** `JSON.stringify`, except that a `bigint` is written as its digits. */
export function stringifyJson(value: unknown, indent?: number): string {
  try {
    return JSON.stringify(value, null, indent);
  } catch (error) {
    // The native writer is many times faster, so the other one sees only what it refuses.
    if (!(error instanceof TypeError && /bigint/i.test(error.message))) throw error;
    return stringifyLossless(value, null, indent) as string;
  }
}

/** The same text for equal JSON values, whatever the order of their keys, and whether an integer is a `bigint`. */
export function canonicalJson(value: unknown): string {
  if (typeof value === "string") return JSON.stringify(value);
  if (Array.isArray(value)) return `[${value.map(canonicalJson)}]`;
  if (!isObject(value)) return String(Number.isInteger(value) ? BigInt(value as number) : value);
  const keys = Object.keys(value).filter((key) => value[key] !== undefined);
  return `{${keys.sort().map((key) => `${JSON.stringify(key)}:${canonicalJson(value[key])}`)}}`;
}

/** Whatever the order of their keys. */
export function sameJson(a: unknown, b: unknown): boolean {
  if (Array.isArray(a) && Array.isArray(b))
    return a.length === b.length && a.every((item, at) => sameJson(item, b[at]));
  if (!isObject(a) || !isObject(b)) return a === b;
  const keys = Object.keys(a);
  return keys.length === Object.keys(b).length && keys.every((key) => sameJson(a[key], b[key]));
}

function parseNumber(digits: string): number | bigint {
  const number = Number(digits);
  return Number.isSafeInteger(number) || !/^-?\d+$/.test(digits) ? number : BigInt(digits);
}

function nestsDeeperThan(text: string, maxDepth: number): boolean {
  let depth = 0;
  for (let index = 0; index < text.length; index++) {
    const character = text[index];
    if (character === '"') index = endOfString(text, index);
    else if (character === "}" || character === "]") depth--;
    else if ((character === "{" || character === "[") && ++depth > maxDepth) return true;
  }
  return false;
}

export function endOfString(text: string, start: number): number {
  for (let quote = text.indexOf('"', start + 1); quote !== -1; quote = text.indexOf('"', quote + 1)) {
    let backslashes = 0;
    while (text[quote - 1 - backslashes] === "\\") backslashes++;
    if (backslashes % 2 === 0) return quote;
  }
  return text.length;
}
