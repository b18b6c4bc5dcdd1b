// What a row says on its one line.

import { dig, isObject } from "../../../../protocol/json/json.ts";
import { ErrorCode, isAnswer, isStatelessErrorCode, kindOf } from "../../../../protocol/mcp/jsonrpc.ts";
import { LISTS, LOG_LEVELS } from "../../../../protocol/mcp/messages.ts";
import { clip, formatCount } from "../../../../protocol/text/format.ts";
import { isStream } from "../../../../protocol/wire/answers.ts";
import type { HttpExchange, WireCall } from "../../../../protocol/wire/traffic.ts";
import { payloadOf, type WireEntry } from "../../../../protocol/wire/wire-log.ts";
import { previewOf } from "../../kit/json/preview.ts";
import type { BadgeTone } from "../../kit/ui/Badge.tsx";
import { isToolError } from "../results/blame.ts";
import type { Row } from "./rows.ts";

export interface RowStatus {
  text: string;
  tone: BadgeTone;
  /** More is expected. */
  isOpen?: boolean;
}

const DETAIL_LENGTH = 200;
export const TERMINAL_COLOUR = /\p{Control}\[[\d;]*m/gu;
const NO_STATUS: RowStatus = { text: "", tone: "neutral" };
const PENDING: RowStatus = { text: "pending", tone: "info", isOpen: true };

export function rowTitleOf({ first, message, app }: Row): string {
  const method = message?.method ?? dig(app?.message, "method");
  if (typeof method === "string") return clip(method, 80);
  if (first.kind === "http-request") return first.method;
  if (first.kind === "note") return first.topic;
  if (message && message.kind !== "invalid") return message.kind;
  if (first.kind === "stdio") return first.stream;
  return first.kind.replace("process-", "").replaceAll("-", " ");
}

export function detailOf({ first, message, app, round }: Row): string {
  const value = message?.value ?? app?.message;
  if (kindOf(value) === "invalid") return clip(plainDetailOf(first), DETAIL_LENGTH);
  if (dig(value, "method") === undefined) return previewOf(dig(value, "error") ?? dig(value, "result"), DETAIL_LENGTH);
  const notes = [message?.inBatch && "(in a batch)", round > 1 && `(round ${round})`];
  return [...notes, paramsDetailOf(dig(value, "params"))].filter(Boolean).join(" ");
}

function plainDetailOf(entry: WireEntry): string {
  if (entry.kind === "http-request") return entry.url;
  if (entry.kind === "process-start") return [entry.command, ...entry.args].join(" ");
  if (entry.kind === "process-exit") return entry.error ?? "";
  if (entry.kind === "http-end") return entry.error ?? entry.outcome;
  if (entry.kind === "http-response") return `${entry.status} ${entry.statusText}`;
  return payloadOf(entry)
    .slice(0, DETAIL_LENGTH * 2)
    .replace(TERMINAL_COLOUR, "");
}

function paramsDetailOf(params: unknown): string {
  if (!isObject(params)) return params === undefined ? "" : previewOf(params, DETAIL_LENGTH);
  const { _meta, ...rest } = params;
  const subject = [rest.name, rest.uri, rest.taskId, rest.protocolVersion].find((text) => typeof text === "string");
  const [main, extra] = "level" in rest && "data" in rest ? [rest.data] : [subject ?? rest, subject && rest.arguments];
  return [main, extra]
    .filter((part) => part !== undefined && !(isObject(part) && Object.keys(part).length === 0))
    .map((part) => (typeof part === "string" ? clip(part, DETAIL_LENGTH) : previewOf(part, DETAIL_LENGTH)))
    .join(" ");
}

export function progressOf({ call }: Row): string | undefined {
  const params = dig(call?.progress.at(-1)?.value, "params");
  if (!isObject(params)) return undefined;
  const total = params.total === undefined ? "" : `/${previewOf(params.total, 12)}`;
  return previewOf(params.progress, 12) + total;
}

export function rowStatusOf(row: Row): RowStatus {
  const { first, message, call, http, app } = row;
  if (call) return callStatusOf(row, call);
  if (http) return httpStatusOf(http);
  if (app) return app.answer ? answerStatusOf(app.answer) : NO_STATUS;
  if (message?.kind === "invalid") return { text: "not MCP", tone: "warn" };
  if (isAnswer(message?.kind)) return { text: "unpaired", tone: "warn" };
  if (first.kind === "process-exit") {
    const text = first.errorCode ?? first.signal ?? `code ${first.code}`;
    return { text, tone: first.error !== undefined || first.code ? "danger" : "neutral" };
  }
  if (first.kind === "note" && first.topic === "warning") return { text: "warning", tone: "warn" };
  if (message?.method !== "notifications/message") return NO_STATUS;
  const level = LOG_LEVELS.find((name) => name === dig(message.value, "params", "level"));
  const isSevere = level !== undefined && LOG_LEVELS.indexOf(level) >= LOG_LEVELS.indexOf("error");
  return { text: level ?? "", tone: isSevere ? "danger" : level === "warning" ? "warn" : "neutral" };
}

function callStatusOf({ http, isAbandoned, isTimedOut }: Row, call: WireCall): RowStatus {
  if (isRefusedAsOlder(call, http)) return { text: "not offered", tone: "neutral" };
  if (isTimedOut) return { text: "timed out", tone: "danger" };
  if (call.response) return answerStatusOf(call.response.value, call.method);
  if (call.cancellation || http?.end?.outcome === "aborted") return { text: "cancelled", tone: "neutral" };
  const status = http?.response?.status ?? 0;
  if (http && (status >= 300 || http.end?.outcome === "failed")) return httpStatusOf(http);
  // A 202 or a broken-off stream can still be followed by the answer. A whole body can't.
  const isOver =
    isAbandoned || call.request.conversation.ended || (http?.body && call.request.conversation.transport === "http");
  if (isOver) return { text: "no answer", tone: "danger" };
  return call.method === "subscriptions/listen" ? { ...PENDING, text: "listening" } : PENDING;
}

/** A server of the handshake era is right to refuse `server/discover`, and every connection to one begins so. */
function isRefusedAsOlder({ method, response }: WireCall, http: HttpExchange | undefined): boolean {
  if (method !== "server/discover") return false;
  const code = dig(response?.value, "error", "code");
  if (isStatelessErrorCode(code) || code === ErrorCode.internalError) return false;
  return code !== undefined || http?.response?.status === 400;
}

function answerStatusOf(answer: unknown, method?: string): RowStatus {
  if (kindOf(answer) === "error")
    return { text: `error ${previewOf(dig(answer, "error", "code") ?? "", 12)}`, tone: "danger" };
  const result = dig(answer, "result");
  if (isToolError(result)) return { text: "tool error", tone: "warn" };
  if (dig(result, "resultType") === "input_required") return { text: "needs input", tone: "violet" };
  const taskStatus = dig(result, "task", "status") ?? (dig(result, "taskId") && dig(result, "status"));
  if (typeof taskStatus === "string")
    return { text: clip(taskStatus, 20), tone: taskStatus === "failed" ? "danger" : "violet" };
  const list = Object.values(LISTS).find((kind) => kind.method === method);
  const items = list && dig(result, list.key);
  return { text: Array.isArray(items) ? formatCount(items.length, "item") : "ok", tone: "ok" };
}

function httpStatusOf(http: HttpExchange): RowStatus {
  const { response, end, request } = http;
  if (end?.outcome === "failed") return { text: "failed", tone: "danger" };
  if (!response) return end ? { text: "cancelled", tone: "neutral" } : PENDING;
  if (isStream(http)) return end ? { text: "closed", tone: "neutral" } : { ...PENDING, text: "streaming" };
  // A server need offer neither the GET stream nor DELETE.
  const isFailure = response.status >= 400 && !(response.status === 405 && request.method !== "POST");
  if (isFailure) return { text: "refused", tone: "danger" };
  const text = response.status === 405 ? "not offered" : response.status >= 300 ? "redirect" : "ok";
  return { text: response.status === 202 ? "accepted" : text, tone: "neutral" };
}

/** Stays open by design, so its length says nothing about speed. */
export function isLongLived({ call, http }: Row): boolean {
  return call ? call.method === "subscriptions/listen" : http !== undefined && isStream(http);
}

/** When its answer came, or its exchange ended. A row that is only a moment has neither. */
export function endOf({ call, http, app, last }: Row): number | undefined {
  if (app?.answer) return last.at;
  const isAnsweredElsewhere = call !== undefined && http?.response?.status === 202;
  return (call?.response ?? call?.cancellation)?.entry.at ?? (isAnsweredElsewhere ? undefined : http?.end?.at);
}

export function senderOf({ first, message }: Row): "client" | "server" | "view" | "host" | undefined {
  if (first.kind === "app-message") return first.from;
  if (first.kind === "http-request") return "client";
  return message?.from ?? (first.kind === "stdio" ? "server" : undefined);
}

export function isDivider({ first }: Row): boolean {
  return first.kind === "note" && (first.topic === "connect" || first.topic === "disconnect");
}

export function clockTime(at: number): string {
  const date = new Date(at);
  return `${date.toTimeString().slice(0, 8)}.${String(date.getMilliseconds()).padStart(3, "0")}`;
}
