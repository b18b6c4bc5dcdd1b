// Whether a server is still there, judged by what the wire log shows.

import type { ListKind } from "../../../../protocol/mcp/messages.ts";
import { sleep } from "../../../../protocol/time/timers.ts";
import { isGatewayError, mediaTypeOf, SSE_TYPE } from "../../../../protocol/transport/http.ts";
import type { WireEntry } from "../../../../protocol/wire/wire-log.ts";
import { ConnectionError } from "../../../client/errors.ts";
import type { Client } from "../../../client/index.ts";
import { coalesce } from "../../kit/state/coalesce.ts";
import { refreshIfAged, refreshLists } from "./lists.ts";
import type { Reach } from "./reach.ts";
import type { ServerState } from "./server-state.ts";

const POLL_MS = 500;
const HIDDEN_POLL_MS = 3000;
const PROBE_TIMEOUT_MS = 5000;
const LIST_BEHIND = new Map<unknown, ListKind>([
  ["tools/call", "tools"],
  ["prompts/get", "prompts"],
  ["resources/read", "resources"],
]);

export function watchLiveness(
  server: ServerState,
  client: Client,
  signal: AbortSignal,
): { onLost(listener: (reason: unknown) => void): void } {
  let lost: ((reason: unknown) => void) | undefined;
  let checking = false;
  const listening = new Set<number>();
  /** The list that each exchange under way relies on. */
  const relying = new Map<number, ListKind>();
  const heard = coalesce(server.evidence.set, 200);
  const lose = (reason: unknown): void => void (signal.aborted || lost?.(reason));

  /** One broken exchange proves little, so the server gets the chance to answer a ping. */
  async function check(missedNews: boolean): Promise<void> {
    if (checking || !lost) return;
    checking = true;
    try {
      await client.ping();
      // A server without sessions may have restarted in between, and nothing else would show it.
      if (missedNews && !client.server.sessionId) refreshLists(server);
    } catch (error) {
      if (isGone(error)) lose(error);
    } finally {
      checking = false;
    }
  }

  const stop = server.log.subscribe((entry) => {
    const what = describe(entry);
    if (what) heard({ at: entry.at, what });
    if (entry.kind === "http-request") {
      const method = /"method":"([^"]*)"/.exec(entry.body?.slice(0, 100) ?? "")?.[1];
      if (entry.method === "GET" || method === "subscriptions/listen") listening.add(entry.exchange);
      const kind = LIST_BEHIND.get(method);
      if (kind) relying.set(entry.exchange, kind);
    }
    if (entry.kind === "http-response") {
      if (mediaTypeOf(entry.headers) !== SSE_TYPE) listening.delete(entry.exchange);
      // Many servers answer 400, not 404, to a session from before their restart.
      if (isGatewayError(entry.status) || (entry.status === 400 && lost && client.server.sessionId)) void check(false);
    }
    if (entry.kind === "http-end") {
      const kind = relying.get(entry.exchange);
      relying.delete(entry.exchange);
      const isUntold =
        kind && lost && listening.size === 0 && client.server.transport === "http" && !client.server.sessionId;
      if (isUntold && entry.outcome !== "failed") refreshIfAged(server, kind);
      const wasListening = listening.delete(entry.exchange) && entry.outcome !== "aborted";
      // After the client has seen the end too.
      if (wasListening || entry.outcome === "failed") setTimeout(() => signal.aborted || check(wasListening));
    }
  });
  signal.addEventListener("abort", stop);
  client.on("reachability", (error) => error && lose(error));
  client.on("close", (reason) => {
    stop();
    lose(reason ?? new Error("The server closed the connection."));
  });
  return {
    onLost(listener) {
      lost = listener;
    },
  };
}

function describe(entry: WireEntry): string | undefined {
  if (entry.kind === "http-response") return `HTTP ${entry.status}`;
  if (entry.kind === "sse-frame") return entry.raw.startsWith(":") ? "a heartbeat" : "an event";
  return entry.kind === "stdio" && entry.stream !== "stdin" ? `a line on ${entry.stream}` : undefined;
}

/** An error that the server itself answers a ping with shows that it is there. */
function isGone(error: unknown): boolean {
  return error instanceof ConnectionError && ["unreachable", "closed", "http"].includes(error.kind);
}

/** Waits until anything answers at the address. The polling is not MCP, and stays out of the timeline. */
export async function comesBack(reach: Reach, firstDelayMs: number, signal: AbortSignal): Promise<boolean> {
  for (let delay = firstDelayMs; ; delay = document.hidden ? HIDDEN_POLL_MS : POLL_MS) {
    await sleep(delay);
    if (signal.aborted) return false;
    if (await answers(reach)) return !signal.aborted;
  }
}

async function answers({ target, via, options }: Reach): Promise<boolean> {
  if (!("url" in target) || !options.fetch) return false;
  const init = { method: "HEAD", headers: {}, signal: AbortSignal.timeout(PROBE_TIMEOUT_MS) };
  try {
    const probe = via === "direct" ? fetch(target.url, { ...init, mode: "no-cors" }) : options.fetch(target.url, init);
    return !isGatewayError((await probe).status);
  } catch {
    return false;
  }
}
