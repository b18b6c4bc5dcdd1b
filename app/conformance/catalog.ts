import type { JsonObject } from "../../protocol/json/json.ts";
import { LIST_KINDS, LISTS, type ListKind } from "../../protocol/mcp/messages.ts";
import type { WireMessage } from "../../protocol/wire/traffic.ts";
import { pageOf } from "../driver/lists.ts";

interface Listing {
  items: Map<string, JsonObject>;
  /** The cursor that would continue it; unset once the last page has come. */
  next?: string;
  isWhole: boolean;
}

/** What a server has listed in one conversation, as far as the log shows. */
export class Catalog {
  readonly #listings = new Map<ListKind, Listing>();
  readonly #cursors = new Set<string>();

  /** The item with this name, URI or URI template, as last listed. */
  find(kind: ListKind, key: unknown): JsonObject | undefined {
    return typeof key === "string" ? this.#listings.get(kind)?.items.get(key) : undefined;
  }

  items(kind: ListKind): JsonObject[] {
    return [...(this.#listings.get(kind)?.items.values() ?? [])];
  }

  /** How many items the pages so far have held. */
  count(kind: ListKind): number {
    return this.#listings.get(kind)?.items.size ?? 0;
  }

  /** Whether the whole list has been seen, has not changed since, and has no such item. */
  lacks(kind: ListKind, key: unknown): boolean {
    return Boolean(this.#listings.get(kind)?.isWhole) && typeof key === "string" && !this.find(kind, key);
  }

  /** Whether a page asked for with this cursor continues the pages so far. */
  isNextCursor(kind: ListKind, cursor: unknown): boolean {
    return cursor !== undefined && this.#listings.get(kind)?.next === cursor;
  }

  isIssuedCursor(cursor: string): boolean {
    return this.#cursors.has(cursor);
  }

  /** Takes in a server's message. The judge calls it after the rules have seen that message. */
  read(message: WireMessage): void {
    if (message.method?.endsWith("/list_changed")) {
      for (const kind of LIST_KINDS) {
        if (message.method === `notifications/${LISTS[kind].capability}/list_changed`) this.#listings.delete(kind);
      }
    }
    const page = message.call?.response === message ? pageOf(message.call) : undefined;
    if (!page) return;
    if (page.nextCursor !== undefined) this.#cursors.add(page.nextCursor);
    if (page.cursor === undefined) this.#listings.set(page.kind, { items: new Map(), isWhole: false });
    const listing = this.#listings.get(page.kind);
    if (!listing || listing.next !== page.cursor) return;
    for (const item of page.items) {
      const key = item[LISTS[page.kind].identity];
      if (typeof key === "string" && !listing.items.has(key)) listing.items.set(key, item);
    }
    listing.next = page.nextCursor;
    listing.isWhole = page.nextCursor === undefined;
  }
}
