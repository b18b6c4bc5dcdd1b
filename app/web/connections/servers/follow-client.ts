// Keeps the page in step with what a connected server announces.

import { dig } from "../../../../protocol/json/json.ts";
import { LIST_KINDS } from "../../../../protocol/mcp/messages.ts";
import { errorText } from "../../../../protocol/text/error-text.ts";
import type { Client } from "../../../client/index.ts";
import { textAt } from "../../kit/json/server-text.ts";
import { coalesce } from "../../kit/state/coalesce.ts";
import { toast } from "../../kit/ui/toasts.tsx";
import { refreshList, refreshLists } from "./lists.ts";
import type { ServerState } from "./server-state.ts";
import { noteUpdate, subscribe } from "./subscriptions.ts";
import { noteTask } from "./tasks.ts";

/** Call it before connecting, so that nothing is missed, and call what it returns once connected. */
export function followClient(server: ServerState, client: Client): () => void {
  for (const kind of LIST_KINDS) {
    const refresh = coalesce(() => refreshList(server, kind));
    client.on("listChanged", (changed) => changed === kind && refresh());
  }

  const updates = new Map<string, number>();
  const flushUpdates = coalesce(() => {
    for (const [uri, count] of updates) noteUpdate(server, uri, count);
    updates.clear();
  });
  client.on("resourceUpdated", (uri) => {
    updates.set(uri, (updates.get(uri) ?? 0) + 1);
    flushUpdates();
  });

  client.on("notification", ({ method, params }) => {
    if (method.startsWith("notifications/tasks")) noteTask(server, params);
  });
  client.on(
    "warning",
    coalesce((text: string) => toast(text, "warn"), 500),
  );
  client.on("newSession", () => {
    server.connection.update((now) => (now.client === client ? { ...now, server: client.server } : now));
    restoreSettings(server);
    refreshLists(server);
  });

  return () => {
    adoptName(server, client);
    restoreSettings(server);
  };
}

function adoptName(server: ServerState, client: Client): void {
  const { info } = client.server;
  const name = textAt(info, "title") ?? textAt(info, "name");
  const config = server.config.get();
  if (name && !config.named && name !== config.name) server.config.set({ ...config, name });
}

/** A new session knows nothing of what the old one was asked for. */
function restoreSettings(server: ServerState): void {
  applyLogLevel(server);
  for (const uri of server.subscriptions.get().keys()) void subscribe(server, uri);
}

/** A level that the server refuses, or dies of, is forgotten, so that the next connection is spared it. */
export function applyLogLevel(server: ServerState): void {
  const { client } = server.connection.get();
  const level = server.logLevel.get();
  if (!level || !dig(client?.server.capabilities, "logging")) return;
  client?.setLogLevel(level).catch((error) => {
    server.logLevel.set(undefined);
    toast(`The log level was not set: ${errorText(error)}`, "warn");
  });
}
