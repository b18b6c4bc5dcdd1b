// Explains an arrow's bytes part by part.

import { isObject, objectAt, tryParseJson } from "../../../../protocol/json/json.ts";
import { eraOf } from "../../../../protocol/mcp/revisions.ts";
import { clip } from "../../../../protocol/text/format.ts";
import { type HeaderList, mediaTypeOf } from "../../../../protocol/transport/http.ts";
import type { WireMessage } from "../../../../protocol/wire/traffic.ts";
import type { EntryOf } from "../../../../protocol/wire/wire-log.ts";
import type { Arrow } from "./arrows.ts";
import { ENDPOINT_EVENT, HEADERS, HTTP_METHODS, OAUTH_FIELDS, SSE_FIELDS, STATUSES } from "./http-terms.ts";
import { ERROR_CODES, FIELDS, METHODS, OPAQUE_FIELDS } from "./message-terms.ts";
import { type GlossaryTerm, MESSAGES, STDIO } from "./spec-links.ts";

export interface Explanation {
  name: string;
  meaning: string;
  link?: string;
}

type Part = [name: string, term: GlossaryTerm | undefined];

const STREAMS = {
  stdin: "The server's input: one message from the client on each line.",
  stdout: "The server's output: one message on each line, and nothing else.",
  stderr: "The server's own log. It is free text, and need not mean an error.",
};
const UNKNOWN: GlossaryTerm = ["Not one that this glossary knows."];
const MAX_DEPTH = 5;
const MAX_PARTS = 80;
/** The items of a list are much alike. */
const ITEMS_READ = 5;

export function explain(arrow: Arrow): Explanation[] {
  const revision = (arrow.messages[0] ?? arrow.http?.sent[0])?.revision;
  const era = revision ? eraOf(revision) : "handshake";
  const messages = arrow.messages.filter(({ kind }) => kind !== "invalid").slice(0, ITEMS_READ);
  const parts = new Map([...carrierParts(arrow, messages.length > 0), ...messages.flatMap(messageParts)]);
  return [...parts].slice(0, MAX_PARTS).map(([name, [meaning, link] = UNKNOWN]) => ({
    name: clip(name, 80),
    meaning,
    link: typeof link === "object" ? link[era] : link,
  }));
}

function carrierParts({ entry, http }: Arrow, hasMessage: boolean): Part[] {
  switch (entry.kind) {
    case "http-request": {
      const isForm = mediaTypeOf(entry.headers) === "application/x-www-form-urlencoded";
      const query = new URLSearchParams(isForm ? entry.body : entry.url.split("?")[1]);
      const fields = hasMessage ? [] : [...query.keys(), ...keysOf(entry.body)];
      return [[entry.method, HTTP_METHODS.get(entry.method)], ...headerParts(entry.headers), ...oauthParts(fields)];
    }
    case "http-response": {
      const fields = hasMessage ? [] : keysOf(http?.body?.text);
      return [
        [`${entry.status}`, STATUSES.get(entry.status)?.term],
        ...headerParts(entry.headers),
        ...oauthParts(fields),
      ];
    }
    case "sse-frame":
      return frameParts(entry);
    case "stdio":
      return [[entry.stream, [STREAMS[entry.stream], STDIO]]];
    case "stdin-close":
      return [["stdin", ["Closing it asks the server to exit.", STDIO]]];
    default:
      return [];
  }
}

function headerParts(headers: HeaderList): Part[] {
  return headers.map(([name]) => [name, HEADERS.get(name.toLowerCase().replace(/^(mcp-param-).+/, "$1*"))]);
}

function keysOf(json = ""): string[] {
  return Object.keys(objectAt(tryParseJson(json)));
}

function oauthParts(names: string[]): Part[] {
  return names.filter((name) => OAUTH_FIELDS.has(name)).map((name) => [name, OAUTH_FIELDS.get(name)]);
}

function frameParts(frame: EntryOf<"sse-frame">): Part[] {
  const fields = Object.keys(SSE_FIELDS) as (keyof typeof SSE_FIELDS)[];
  return fields
    .filter((field) => frame[field] !== undefined)
    .map((field) => [
      field === "comments" ? ":" : `${field}:`,
      field === "event" && frame.event === "endpoint" ? ENDPOINT_EVENT : SSE_FIELDS[field],
    ]);
}

function messageParts({ value, method, call }: WireMessage): Part[] {
  const page = METHODS.get(method ?? call?.method ?? "")?.[1] ?? MESSAGES;
  const parts: Part[] = [];
  function visit(inside: unknown, path: string[]): void {
    if (Array.isArray(inside)) for (const item of inside.slice(0, ITEMS_READ)) visit(item, path);
    if (!isObject(inside)) return;
    for (const [key, field] of Object.entries(inside).slice(0, MAX_PARTS)) {
      const known = FIELDS.get(`${path.at(-1)}.${key}`) ?? FIELDS.get(key);
      const particular = key === "method" ? METHODS.get(field as string) : undefined;
      const code = path.at(-1) === "error" && key === "code" ? ERROR_CODES.get(field as number) : undefined;
      const [meaning, link = page] = particular ?? known ?? [];
      // The keys of questions, answers and forms are made up by the server.
      if (meaning || path.length < 2)
        parts.push([[...path, key].join("."), meaning ? [code ?? meaning, link] : undefined]);
      if (!OPAQUE_FIELDS.has(key) && path.length < MAX_DEPTH) visit(field, [...path, key]);
    }
  }
  visit(value, []);
  return parts;
}
