// What one entry of a HAR file holds. Browsers leave bodies out and cut them short, and say so only in passing.

import { dig, listOf, stringAt, tryParseJson } from "../json/json.ts";
import { fromBase64 } from "../text/base64.ts";
import { byteLength } from "../text/format.ts";
import { type HeaderList, headerValue, mediaTypeOf, SSE_TYPE } from "../transport/http.ts";
import { formatSseFrame } from "../transport/sse.ts";

export interface SavedBody {
  text: string;
  /** "events": Chrome's list of a stream's events, which lacks its comments, its `retry` and how it ended. */
  saved: "whole" | "events" | "cut" | "nothing";
}

const NOTHING: SavedBody = { text: "", saved: "nothing" };
/** Where Firefox stops saving a body, by default. */
const FIREFOX_LIMIT = 1024 * 1024;
/** What Windows-1252 has for the bytes from 0x80 to 0x9F. */
const HIGH_1252 = "€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8dŽ\x8f\x90‘’“”•–—˜™š›œ\x9džŸ";

export function isOurs(item: unknown): boolean {
  return dig(item, "_mcpscope") !== undefined;
}

/** False if the file lacks the body that was sent, or a part of it. */
export function hasRequestBody(item: unknown): boolean {
  const request = dig(item, "request");
  const size = Math.max(numberAt(request, "bodySize"), lengthOf(request));
  return isOurs(item) || !isCut(stringAt(request, "postData", "text") ?? "", size);
}

export function responseBodyOf(item: unknown): SavedBody {
  const response = dig(item, "response");
  const content = dig(response, "content");
  const text = textOf(content);
  if (isOurs(item)) return text === undefined ? NOTHING : { text, saved: "whole" };
  const hasNoBody =
    [202, 204, 304].includes(numberAt(response, "status")) || stringAt(item, "request", "method") === "HEAD";
  const size = Math.max(numberAt(content, "size"), lengthOf(response));
  const headers = headersOf(response);
  const type = mediaTypeOf(headers);
  const body = text && type === SSE_TYPE && byteLength(text) !== size ? ungarbled(text) : text;
  if (body) return { text: body, saved: isCut(body, size) ? "cut" : "whole" };

  const events = listAt(item, "_eventSourceMessages");
  // Chrome's default, sanitized export keeps the events and takes their data out.
  if (events.length > 0 && events.every((event) => stringAt(event, "data") !== undefined)) {
    return { text: events.map((event, index) => frameOf(event, events[index - 1])).join(""), saved: "events" };
  }
  const isEmpty = headerValue(headers, "content-length") === "0" || (size === 0 && !type);
  return hasNoBody || (isEmpty && type !== SSE_TYPE) ? { text: "", saved: "whole" } : NOTHING;
}

/** When each event with data arrived, in milliseconds. Only Chrome saves that. */
export function eventTimesOf(item: unknown): number[] {
  return listAt(item, "_eventSourceMessages").map((event) => numberAt(event, "time") * 1000);
}

/** An event has the last id of its stream, whether or not it came with one. */
function frameOf(event: unknown, previous: unknown): string {
  const id = stringAt(event, "eventId");
  return formatSseFrame({
    event: stringAt(event, "eventName"),
    id: id && id !== stringAt(previous, "eventId") ? id : undefined,
    data: stringAt(event, "data"),
  });
}

/** `size` counts bytes that decoding drops, such as a byte order mark, so JSON that parses is whole. */
function isCut(text: string, size: number): boolean {
  const isShort = text.length === FIREFOX_LIMIT || (text.length < size && byteLength(text) < size);
  return isShort && tryParseJson(text) === undefined;
}

/** Chrome saves the text of a stream that names no charset as if it were Windows-1252, though streams are UTF-8. */
function ungarbled(text: string): string {
  const codes = Uint16Array.from(text, (char) =>
    HIGH_1252.includes(char) ? 0x80 + HIGH_1252.indexOf(char) : char.charCodeAt(0),
  );
  if (codes.some((code) => code > 0xff)) return text;
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(Uint8Array.from(codes), { stream: true });
  } catch {
    return text;
  }
}

function lengthOf(message: unknown): number {
  const headers = headersOf(message);
  return headerValue(headers, "content-encoding") ? 0 : Number(headerValue(headers, "content-length")) || 0;
}

function textOf(content: unknown): string | undefined {
  const text = stringAt(content, "text");
  if (!text || stringAt(content, "encoding") !== "base64") return text;
  try {
    return new TextDecoder().decode(fromBase64(text));
  } catch {
    return undefined;
  }
}

/** Without HTTP/2's pseudo-headers, such as `:path`. */
export function headersOf(message: unknown): HeaderList {
  return listAt(message, "headers")
    .map((header): [string, string] => [stringAt(header, "name") ?? "", stringAt(header, "value") ?? ""])
    .filter(([name]) => name !== "" && !name.startsWith(":"));
}

export function listAt(value: unknown, ...path: string[]): unknown[] {
  return listOf(dig(value, ...path));
}

export function numberAt(value: unknown, ...path: string[]): number {
  const found = dig(value, ...path);
  return typeof found === "number" && Number.isFinite(found) ? found : 0;
}
