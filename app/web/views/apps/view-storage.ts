// The page's half of a view's storage. The other half is view-prelude.ts.

import { recall } from "../../../../protocol/collections/maps.ts";
import { dig } from "../../../../protocol/json/json.ts";
import type { Client } from "../../../client/index.ts";
import preludeUrl from "./view-prelude.ts?worker&url";

export interface ViewStorage {
  /** Markup to put before the view's own. */
  prelude(): string;
  /** Keeps a message that holds the view's `localStorage`. False if it is any other. */
  take(message: unknown): boolean;
}

/** As much as browsers give a site. */
const MAX_LENGTH = 5_000_000;

/** Each view's `localStorage`, by its address, for as long as the connection lasts. */
const kept = new WeakMap<Client, Map<string, string>>();

export async function storageOf(client: Client, uri: string): Promise<ViewStorage> {
  const response = await fetch(preludeUrl);
  if (!response.ok) throw new Error(`The page's own file ${preludeUrl} could not be loaded. Reload the page.`);
  const code = await response.text();
  const views = recall(kept, client, () => new Map<string, string>());
  return {
    prelude() {
      const given = JSON.stringify({ saved: views.get(uri) ?? "[]", maxLength: MAX_LENGTH }).replaceAll("<", "\\u003c");
      return `<script>((GIVEN) => {${code}\n})(${given})</script>`;
    },
    take(message) {
      const text = dig(message, "mcpscopeStorage");
      if (typeof text !== "string") return false;
      if (text.length <= MAX_LENGTH) views.set(uri, text);
      return true;
    },
  };
}
