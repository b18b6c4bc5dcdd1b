// That the server answers at all. The runner reports on these too, since silence leaves nothing in a log.

import { dig } from "../../../protocol/json/json.ts";
import { has } from "../../../protocol/mcp/revisions.ts";
import { checkParams } from "../../../protocol/schemas/index.ts";
import { excerpt } from "../../../protocol/text/format.ts";
import { isAnswered } from "../../../protocol/wire/answers.ts";
import type { WireMessage } from "../../../protocol/wire/traffic.ts";
import type { EntryOf } from "../../../protocol/wire/wire-log.ts";
import { nameOfMessage } from "../../driver/describe.ts";
import { isMalformed } from "../../driver/routine.ts";
import { type Evidence, type Failure, fail, lowered, pass } from "../outcome.ts";
import { type Rule, rule } from "../rule.ts";
import { breaksClients, isEveryday } from "./grounds.ts";
import { JSON_RPC } from "./shared.ts";

export const opensProperly = rule({
  id: "lifecycle/accepts-connection",
  title: "A client that opens properly is accepted",
  level: "must",
  spec: { "2024-11-05": "basic/lifecycle#initialization", "2026-07-28": "server/discover" },
  fix: "Answer `initialize`, or `server/discover`, with a result that names the server's capabilities.",
  faults: ["refuse-handshake"],
  onAnswer: ({ method, response }) =>
    response.kind === "result" && (method === "initialize" || method === "server/discover") ? pass : undefined,
});

export const requestAnswered = rule({
  id: "jsonrpc/request-answered",
  title: "Every request gets a response",
  level: "must",
  spec: `${JSON_RPC}#response_object`,
  fix: "Answer each request with a result or an error, also when the method is unknown or the handler throws.",
  faults: ["ignore-unknown-method"],
  yieldsTo: [
    "jsonrpc/envelope",
    "jsonrpc/same-id",
    "http/response-type",
    "http/json-body",
    "http/stream-has-response",
    "http/no-response-on-get",
    "http/unknown-method-is-404",
    "sse/framing",
    "sse/endpoint-takes-posts",
  ],
  onAnswer: (call) => (isAnswered(call) ? pass : undefined),
});

export const staysUp = rule({
  id: "lifecycle/stays-up",
  title: "No message brings the server down",
  level: "must",
  spec: `${JSON_RPC}#response_object`,
  fix: "Catch what goes wrong while a message is handled, and answer with a JSON-RPC error instead.",
  faults: ["crash-on-set-level"],
  yieldsTo: ["http/ended-session-is-404"],
  onEntry({ entry }, { history, isProbed }) {
    // A check restarts the server to prove the cause.
    if (entry.kind !== "process-exit" || entry.error !== undefined || isProbed) return undefined;
    const { suspect } = history;
    const wasTold = history.isInputClosed || entry.signal === "SIGTERM" || entry.signal === "SIGINT";
    // A server may shut down of its own accord, when nothing is waiting for it.
    if (wasTold || !suspect || (entry.code === 0 && suspect.call?.response)) return pass;
    const later = [...history.pending].filter(({ request }) => request.entry.seq > suspect.entry.seq);
    return exitFinding(entry, [suspect], [suspect, ...later.slice(0, 2)]);
  },
});

export function exitFinding(
  { code, signal }: EntryOf<"process-exit">,
  culprits: WireMessage[],
  evidence: Evidence[],
  stderr: string[] = [],
): Failure {
  const how = signal ? `was ended by ${signal}` : `exited with code ${code}`;
  const said = stderr.findLast((line) => /^\S*(error|exception|panic)\b/i.test(line));
  const cause = [...new Set(culprits.map(nameOfMessage))].join(" and then ");
  const message = `The server ${how} after ${cause}.${said ? ` It said: ${excerpt(said)}` : ""}`;
  return weighedByCause(fail(message, "a server that goes on answering", `it ${how}`, ...evidence), culprits);
}

/** No client may write what isn't MCP, and a server may exit on it. What clients do send breaks them. */
export function weighedByCause(failure: Failure, culprits: WireMessage[]): Failure {
  const revision = culprits[0]?.revision;
  if (!revision || !culprits.every(isLegal)) return lowered(failure, "advice");
  return culprits.every(isSentByClients) ? breaksClients(failure, revision) : failure;
}

function isLegal(message: WireMessage): boolean {
  const { revision, method = "", value, inBatch } = message;
  if (!revision || isMalformed(message) || (inBatch && !has(revision, "batches"))) return false;
  return checkParams(revision, method, dig(value, "params")).length === 0;
}

/** Models invent the names of tools, and a cancellation can cross with its answer. */
function isSentByClients({ kind, method, call, inBatch, conversation }: WireMessage): boolean {
  if (inBatch) return false;
  if (kind === "notification") return method === "notifications/cancelled" || method === "notifications/initialized";
  if (method === "logging/setLevel" && !conversation.serverCapabilities?.logging) return false;
  return call !== undefined && (method === "tools/call" || isEveryday(call));
}

export const LIVENESS_RULES: Rule[] = [opensProperly, requestAnswered, staysUp];
