// Tells what any client sends from what only a probe would.

import { dig, isObject } from "../../protocol/json/json.ts";
import { isRequestId } from "../../protocol/mcp/jsonrpc.ts";
import type { Revision } from "../../protocol/mcp/revisions.ts";
import { has } from "../../protocol/mcp/revisions.ts";
import type { WireMessage } from "../../protocol/wire/traffic.ts";

const ROUTINE = new Set(["ping", "server/discover", "notifications/initialized"]);

/** Whether a message is so far from JSON-RPC that its receiver can't be held to any id or answer. */
export function isMalformed({ kind, value }: WireMessage): boolean {
  if (kind === "invalid" || dig(value, "jsonrpc") !== "2.0") return true;
  const params = dig(value, "params");
  return (kind === "request" && !isRequestId(dig(value, "id"))) || (params !== undefined && !isObject(params));
}

/** What a client sends as a matter of course is the last thing to suspect of a crash. */
export function isRoutine(message: WireMessage | undefined): boolean {
  if (!message || !ROUTINE.has(message.method ?? "") || message.inBatch || isMalformed(message)) return false;
  const { id = 1 } = message;
  return typeof id === "number" && id > 0 && id < 2 ** 31;
}

/** The method that asks whether a server is there. */
export function pingOf(revision: Revision): string {
  return has(revision, "ping") ? "ping" : "server/discover";
}
