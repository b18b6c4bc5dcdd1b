// Who answered a request, and with what.

import { dig, isObject, type JsonObject } from "../json/json.ts";
import { ErrorCode } from "../mcp/jsonrpc.ts";
import {
  HEADER,
  type HeaderList,
  headerValue,
  isGatewayError,
  isSuccess,
  mediaTypeOf,
  opensStream,
} from "../transport/http.ts";
import type { HttpExchange, WireCall, WireMessage } from "./traffic.ts";

/**
 * From the outside in. "nobody": no response came, or it broke off. "gateway": one that couldn't reach the server.
 * "guard": a check of credentials, size or rate, or a redirect. "transport": the server refused the HTTP itself.
 */
export type Answerer = "nobody" | "gateway" | "guard" | "transport" | "server";

const GUARD_STATUSES = [401, 403, 407, 408, 413, 429];

export interface Intermediary {
  /** "proxy": one that marks the errors that it makes itself. "gateway": a web server, load balancer or firewall. */
  role: "proxy" | "gateway";
  /** What it calls itself. */
  name?: string;
}

/** What stands before the server, if the response shows that it gave this refusal itself. */
export function intermediaryOf({ status, headers }: { status: number; headers: HeaderList }): Intermediary | undefined {
  if (status < 400) return undefined;
  const header = (name: string): string => headerValue(headers, name) ?? "";
  // RFC 9209: the member that has an error made the response.
  const reporter = /([^,;]+)[^,]*;\s*error=/.exec(header("proxy-status").slice(0, 500))?.[1]?.trim();
  const name = (reporter || header("server") || header("via")).slice(0, 80) || undefined;
  const isProxy = status === 407 || header("x-squid-error") || /^tinyproxy/i.test(header("server"));
  if (isProxy) return { role: "proxy", name };
  const isBlockPage = status === 403 && mediaTypeOf(headers) === "text/html" && !header("www-authenticate");
  const isGateway = isBlockPage || reporter || header("cf-mitigated") || isGatewayError(status);
  return isGateway ? { role: "gateway", name } : undefined;
}

export function answererOf({ response, end }: HttpExchange): Answerer {
  if (!response) return "nobody";
  const { status } = response;
  if (isGatewayError(status) || intermediaryOf(response)?.role === "proxy") return "gateway";
  if (GUARD_STATUSES.includes(status) || (status >= 300 && status < 400)) return "guard";
  if (end?.outcome === "failed") return "nobody";
  return isSuccess(status) ? "server" : "transport";
}

/** Whether the response came from in front of the server, and so says nothing of how that speaks MCP. */
export function isTurnedAway(exchange: HttpExchange | undefined): boolean {
  return exchange !== undefined && ["gateway", "guard"].includes(answererOf(exchange));
}

/** Whether the exchange leaves it open that the server is gone. */
export function missedServer(exchange: HttpExchange): boolean {
  return ["nobody", "gateway"].includes(answererOf(exchange));
}

/** Whether the server says that the request's session is over, which it may do at any time. */
export function isSessionGone(exchange: HttpExchange | undefined): boolean {
  if (exchange?.response?.status !== 404 || codeOf(exchange.sent[0]?.call) === ErrorCode.methodNotFound) return false;
  return (
    exchange.conversation.transport === "sse" || headerValue(exchange.request.headers, HEADER.sessionId) !== undefined
  );
}

/** Whether the server has answered the request itself, rather than refused the HTTP around it. */
export function isAnswered({ request, response }: WireCall): boolean {
  if (!response || isTurnedAway(request.http) || isSessionGone(request.http)) return false;
  return isSuccess(request.http?.response?.status ?? 200) || String(response.id) === String(request.id);
}

export function resultOf(call: WireCall | undefined): JsonObject | undefined {
  const result = call?.response?.kind === "result" && dig(call.response.value, "result");
  return isObject(result) ? result : undefined;
}

export function codeOf(call: WireCall | undefined): unknown {
  return dig(call?.response?.value, "error", "code");
}

/** The task that a response announces, in either revision's form. */
export function taskIn(response: WireMessage | undefined): (JsonObject & { taskId: string }) | undefined {
  const result = dig(response?.value, "result");
  const isAsked = response?.call?.params?.task !== undefined;
  const task = dig(result, "resultType") === "task" ? result : isAsked && dig(result, "task");
  return isObject(task) && typeof task.taskId === "string" ? { ...task, taskId: task.taskId } : undefined;
}

export function isStream({ response }: HttpExchange): boolean {
  return opensStream(response);
}

export function hasWorked(call: WireCall | undefined): boolean {
  const result = call && isAnswered(call) && resultOf(call);
  return Boolean(result && result.isError !== true && (result.resultType ?? "complete") === "complete");
}
