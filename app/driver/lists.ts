import { dig, isObject, type JsonObject } from "../../protocol/json/json.ts";
import { DEFAULT_LIMITS } from "../../protocol/limits.ts";
import { LIST_KINDS, LISTS, type ListKind } from "../../protocol/mcp/messages.ts";
import type { WireCall } from "../../protocol/wire/traffic.ts";

export interface PagedListing {
  items: JsonObject[];
  pages: WireCall[];
  /** False if a page failed, a cursor came twice, or there were too many pages. */
  isWhole: boolean;
}

export async function readPagedList(
  kind: ListKind,
  request: (method: string, params?: JsonObject) => Promise<WireCall>,
  { maxPages = DEFAULT_LIMITS.maxPages }: { maxPages?: number } = {},
): Promise<PagedListing> {
  const listing: PagedListing = { items: [], pages: [], isWhole: false };
  const used = new Set<string | undefined>();
  for (let cursor: string | undefined; !used.has(cursor) && used.size < maxPages; ) {
    used.add(cursor);
    const call = await request(LISTS[kind].method, cursor === undefined ? undefined : { cursor });
    listing.pages.push(call);
    const page = pageOf(call);
    if (!page) break;
    for (const item of page.items) listing.items.push(item);
    cursor = page.nextCursor;
    listing.isWhole = cursor === undefined;
  }
  return listing;
}

/** The names, URIs or URI templates of a list's items, in order. */
export function keysOf(kind: ListKind, items: JsonObject[]): string[] {
  return items.map((item) => item[LISTS[kind].identity]).filter((key) => typeof key === "string");
}

/** At most `limit` items, from the whole length of a list and including its last. */
export function spreadOver<Item>(items: Item[], limit: number): Item[] {
  if (items.length <= limit) return items;
  return Array.from(
    { length: limit },
    (_, index) => items[Math.round((index * (items.length - 1)) / (limit - 1))] as Item,
  );
}

export interface Page {
  kind: ListKind;
  items: JsonObject[];
  cursor: unknown;
  nextCursor?: string;
}

export function listKindOf(method: string): ListKind | undefined {
  return LIST_KINDS.find((kind) => LISTS[kind].method === method);
}

/** The page of a list that answered this call, if one did. Items that aren't objects are left out. */
export function pageOf(call: WireCall): Page | undefined {
  const kind = listKindOf(call.method);
  const items = kind && dig(call.response?.value, "result", LISTS[kind].key);
  if (!kind || !Array.isArray(items)) return undefined;
  const next = dig(call.response?.value, "result", "nextCursor");
  const nextCursor = typeof next === "string" ? next : undefined;
  return { kind, items: items.filter(isObject), cursor: call.params?.cursor, nextCursor };
}
