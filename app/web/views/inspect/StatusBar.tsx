import type { ReactNode } from "react";
import { dig } from "../../../../protocol/json/json.ts";
import { LOG_LEVELS } from "../../../../protocol/mcp/messages.ts";
import { TRANSPORT_NAMES } from "../../../../protocol/mcp/revisions.ts";
import { relay } from "../../connections/relay/relay.ts";
import { applyLogLevel } from "../../connections/servers/follow-client.ts";
import type { OpenServer } from "../../connections/servers/open-server.ts";
import { VIA_NAMES } from "../../connections/servers/reach.ts";
import type { ConnectionState } from "../../connections/servers/server-state.ts";
import { isWatched } from "../../connections/servers/watching.ts";
import { useStore } from "../../kit/state/store.ts";
import { useNow } from "../../kit/state/use-now.ts";
import { Badge } from "../../kit/ui/Badge.tsx";

export const STATUS_NAMES: Record<ConnectionState["status"], string> = {
  idle: "Not connected",
  connecting: "Connecting…",
  connected: "Connected",
  failed: "Failed",
  lost: "Lost",
};

export function StatusBar({ server }: { server: OpenServer }): ReactNode {
  const { status, client, via } = useStore(server.connection);
  const { nativeEventSource, insecure } = useStore(server.config);
  const watching = useStore(relay)?.watching ?? [];
  return (
    <section className="status-bar" aria-label="Status">
      <span className="row" role="status">
        <span className="status-dot" data-status={status} />
        {STATUS_NAMES[status]}
      </span>
      {client && <span>{TRANSPORT_NAMES[client.server.transport]}</span>}
      {client && nativeEventSource && <span>native EventSource</span>}
      {client && <span>{client.server.revision}</span>}
      {via && status !== "idle" && <span>{VIA_NAMES[via]}</span>}
      {insecure && <Badge tone="danger">TLS certificate not checked</Badge>}
      {isWatched(server) && watching.length > 0 && <span className="truncate">watching {watching.join(", ")}</span>}
      <LastHeard server={server} />
      {Boolean(dig(client?.server.capabilities, "logging")) && <LogLevelPicker server={server} />}
    </section>
  );
}

function LastHeard({ server }: { server: OpenServer }): ReactNode {
  const evidence = useStore(server.evidence);
  const now = useNow();
  return (
    <span className="grow truncate muted">{evidence && `last heard ${ago(now - evidence.at)}: ${evidence.what}`}</span>
  );
}

function ago(ms: number): string {
  if (ms < 2000) return "just now";
  if (ms < 60_000) return `${Math.floor(ms / 1000)} s ago`;
  return ms < 3_600_000 ? `${Math.floor(ms / 60_000)} min ago` : `${Math.floor(ms / 3_600_000)} h ago`;
}

function LogLevelPicker({ server }: { server: OpenServer }): ReactNode {
  function choose(chosen: string): void {
    const level = LOG_LEVELS.find((candidate) => candidate === chosen);
    server.logLevel.set(level);
    applyLogLevel(server);
  }
  const level = useStore(server.logLevel);
  return (
    <label className="row">
      Log level
      <select value={level ?? ""} onChange={(event) => choose(event.target.value)}>
        {/* The protocol has no way to take a level back. */}
        <option value="">{level ? "not set, from the next connection" : "not set"}</option>
        {LOG_LEVELS.map((name) => (
          <option key={name}>{name}</option>
        ))}
      </select>
    </label>
  );
}
