// A server's four lists, held by TanStack Query. They outlast a connection, so a restart keeps the selection.

import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import { dig } from "../../../../protocol/json/json.ts";
import { LIST_KINDS, LISTS, type ListItems, type ListKind, type Tool } from "../../../../protocol/mcp/messages.ts";
import { queryClient } from "../../kit/state/query-client.ts";
import { useStore } from "../../kit/state/store.ts";
import type { ConnectionState, ServerState } from "./server-state.ts";
import { noteTimeOut } from "./time-outs.ts";

export interface List<Kind extends ListKind> {
  items: ListItems[Kind][];
  ttlMs?: number;
  warnings: string[];
}

/** A `ttlMs` of 0 would otherwise list again for each part of the page that shows the list. */
const MIN_TTL_MS = 5000;
const QUICKEST_RESTART_MS = 500;

export function useList<Kind extends ListKind>(server: ServerState, kind: Kind): UseQueryResult<List<Kind>> {
  const connection = useStore(server.connection);
  return useQuery({
    queryKey: [server.id, kind],
    queryFn: ({ signal }) => fetchList(server, kind, signal),
    enabled: connection.client !== undefined && offers(connection, kind),
    staleTime: ({ state }) => Math.max(MIN_TTL_MS, state.data?.ttlMs ?? Number.POSITIVE_INFINITY),
    gcTime: Number.POSITIVE_INFINITY,
  });
}

export function offers({ server }: Pick<ConnectionState, "server">, kind: ListKind): boolean {
  return Boolean(dig(server?.capabilities, LISTS[kind].capability));
}

/** What was last listed, without asking again. */
export function knownItems<Kind extends ListKind>(server: ServerState, kind: Kind): ListItems[Kind][] {
  return queryClient.getQueryData<List<Kind>>([server.id, kind])?.items ?? [];
}

/** For a new connection, before it is announced: whatever shows a list then asks for it, once. */
export function expireLists(server: ServerState, about: ConnectionState["server"]): void {
  for (const kind of LIST_KINDS) {
    const query = queryClient.getQueryCache().find({ queryKey: [server.id, kind] });
    if (offers({ server: about }, kind)) query?.invalidate();
    else query?.reset();
  }
}

export function refreshList(server: ServerState, kind: ListKind): void {
  const filter = { queryKey: [server.id, kind] };
  // Cancelled first, since a first answer that is still on its way would be taken for the fresh one.
  void queryClient.cancelQueries(filter).then(() => queryClient.invalidateQueries(filter));
}

/** For a server that has no way to tell of a change, or of its own restart. */
export function refreshIfAged(server: ServerState, kind: ListKind): void {
  const { data, dataUpdatedAt = 0 } = queryClient.getQueryState<List<ListKind>>([server.id, kind]) ?? {};
  if (data && Date.now() - dataUpdatedAt > Math.max(QUICKEST_RESTART_MS, data.ttlMs ?? 0)) refreshList(server, kind);
}

export function refreshLists(server: ServerState): void {
  for (const kind of LIST_KINDS) refreshList(server, kind);
}

export function clearLists(server: ServerState): void {
  for (const query of queryClient.getQueryCache().findAll({ queryKey: [server.id] })) query.reset();
}

export function forgetLists(server: ServerState): void {
  queryClient.removeQueries({ queryKey: [server.id] });
}

async function fetchList<Kind extends ListKind>(
  server: ServerState,
  kind: Kind,
  signal: AbortSignal,
): Promise<List<Kind>> {
  const { client } = server.connection.get();
  if (!client) throw new Error("The server is not connected.");
  const listed = await client.list(kind).catch((error: unknown) => {
    noteTimeOut(server.log, error);
    throw error;
  });
  const items = listed.items.filter((item) => typeof dig(item, LISTS[kind].identity) === "string");
  const nameless = listed.items.length - items.length;
  const warnings = nameless > 0 ? [`Entries without a ${LISTS[kind].identity} are left out: ${nameless}.`] : [];
  if (kind === "tools" && !signal.aborted) server.toolChanges.note(client, items as Tool[]);
  return { items, ttlMs: listed.ttlMs, warnings: [...listed.warnings, ...warnings] };
}

/** The name, URI or template by which an item is asked for. */
export function nameOfItem(kind: ListKind, item: unknown): string {
  return String(dig(item, LISTS[kind].identity));
}
