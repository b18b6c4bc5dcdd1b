// Wire entries as text. HTTP is written as HTTP/1.1 sends it, whichever version carried it.

import { stringifyJson, tryParseJson } from "../../../../protocol/json/json.ts";
import { headText } from "../../../../protocol/transport/http.ts";
import { type EntryOf, payloadOf, type WireEntry } from "../../../../protocol/wire/wire-log.ts";
import { STATUSES } from "./http-terms.ts";

/** A `Response` made in code, like one from HTTP/2, has no reason phrase. */
export function reasonOf({ status, statusText }: EntryOf<"http-response">): string {
  return statusText || (STATUSES.get(status)?.reason ?? "");
}

/** With `indent`, JSON is spread over lines, as it was not on the wire. */
export function bytesOf(entry: WireEntry, indent = false): string {
  const body = (text: string): string => (indent ? indented(text) : text);
  switch (entry.kind) {
    case "http-request": {
      const target = entry.url.replace(/^https?:\/\/[^/]+/, "") || "/";
      return `${headText(`${entry.method} ${target} HTTP/1.1`, entry.headers)}\n\n${body(entry.body ?? "")}`;
    }
    case "http-response":
      return `${headText(`HTTP/1.1 ${entry.status} ${reasonOf(entry)}`, entry.headers)}\n\n`;
    case "sse-frame":
      return indent ? entry.raw.replace(/^(data: ?)(.+)$/m, (_, field, data) => field + indented(data)) : entry.raw;
    case "http-end":
      return entry.unfinished ?? "";
    case "stdio":
      return body(entry.text) + (entry.unterminated ? "" : "\n");
    default:
      return body(payloadOf(entry));
  }
}

const MAX_INDENTED_LENGTH = 1_000_000;

function indented(text: string): string {
  const value = text.length > MAX_INDENTED_LENGTH ? undefined : tryParseJson(text);
  return typeof value === "object" && value !== null ? stringifyJson(value, 2) : text;
}
