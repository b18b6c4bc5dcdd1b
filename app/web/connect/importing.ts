import { navigate } from "../routing/route.ts";
import { NEW_SERVER } from "../servers/address.ts";
import { createStore } from "../state/store.ts";

/** The host config that the start page's import dialog opens with. Set while that is open. */
export const importing = createStore<{ name?: string; text: string } | undefined>(undefined);

export function startImport(source: { name?: string; text: string } = { text: "" }): void {
  importing.set(source);
  navigate(["inspect", NEW_SERVER]);
}
