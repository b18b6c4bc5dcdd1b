// The pieces of a row that the detail shows.
import { headText } from "../../../../../protocol/transport/http.ts";
import type { WireMessage } from "../../../../../protocol/wire/traffic.ts";
import { type EntryOf, payloadOf } from "../../../../../protocol/wire/wire-log.ts";
import type { Row } from "../rows.ts";

export function comparablePartsOf({ first, message, call, http, app }: Row): Record<string, unknown> {
  const body = http?.received[0]?.value ?? http?.body?.text;
  return {
    Message: message?.value ?? app?.message ?? (payloadOf(first) || undefined),
    Answer: call?.response?.value ?? app?.answer ?? body,
    "Request headers": http && requestHead(http.request),
    "Response headers": http?.response && responseHead(http.response),
  };
}

export function requestHead({ method, url, headers }: EntryOf<"http-request">): string {
  return headText(`${method} ${url}`, headers);
}

export function responseHead({ status, statusText, headers }: EntryOf<"http-response">): string {
  return headText(`${status} ${statusText}`, headers);
}

/** The SSE frames of its exchange, and those on another stream that belong to its call. */
export function framesOf({ entries }: Row): EntryOf<"sse-frame">[] {
  return entries.filter((entry) => entry.kind === "sse-frame");
}

/** The message that opened it, or all of its batch. */
export function openingMessagesOf({ message, batch }: Row): WireMessage[] {
  return batch ?? (message ? [message] : []);
}
