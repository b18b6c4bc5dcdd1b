// The stateless revision mirrors parts of a request's body into headers, so that gateways can route without parsing.

import { dig, isObject, type JsonObject } from "../json/json.ts";
import { fromBase64, toBase64 } from "../text/base64.ts";
import { HEADER, isHeaderName } from "../transport/http.ts";

const NAME_SOURCES = new Map([
  ["tools/call", "name"],
  ["prompts/get", "name"],
  ["resources/read", "uri"],
  ["tasks/get", "taskId"],
  ["tasks/update", "taskId"],
  ["tasks/cancel", "taskId"],
]);

const ANNOTATION = "x-mcp-header";
const ENCODED = /^=\?base64\?(.*)\?=$/s;
const BASE64 = /^[A-Za-z0-9+/]*={0,2}$/;
const MIRRORABLE_TYPES: unknown[] = ["string", "integer", "boolean"];
/** Keywords whose values are data, where a key named like the annotation means nothing. */
const DATA_KEYWORDS = new Set(["default", "const", "enum", "examples"]);

/** A tool argument that `x-mcp-header` asks to have mirrored. */
export interface HeaderParam {
  header: string;
  path: string[];
}

/** The value that `Mcp-Name` must carry for this request, if the method has one. */
export function routingName(method: string, params: unknown): string | undefined {
  const source = NAME_SOURCES.get(method);
  const name = source && dig(params, source);
  return typeof name === "string" ? name : undefined;
}

export function routingHeaders(
  method: string,
  params: unknown,
  headerParams: readonly HeaderParam[] = [],
): Record<string, string> {
  const headers: Record<string, string> = { [HEADER.method]: method };
  const name = routingName(method, params);
  if (name !== undefined) headers[HEADER.name] = encodeHeaderValue(name);
  for (const { header, path } of headerParams) {
    const value = dig(params, "arguments", ...path);
    if (value !== undefined && typeof value !== "object") headers[header] = encodeHeaderValue(String(value));
  }
  return headers;
}

export function encodeHeaderValue(value: string): string {
  if (/^[\x20-\x7e]*$/.test(value) && value === value.trim() && !ENCODED.test(value)) return value;
  return `=?base64?${toBase64(new TextEncoder().encode(value))}?=`;
}

/** Gives `undefined` for a value that no conforming client could have sent. */
export function decodeHeaderValue(value: string): string | undefined {
  const encoded = ENCODED.exec(value)?.[1];
  if (encoded === undefined) return /^[\t\x20-\x7e]*$/.test(value) ? value : undefined;
  if (encoded.length % 4 !== 0 || !BASE64.test(encoded)) return undefined;
  return new TextDecoder("utf-8", { ignoreBOM: true }).decode(fromBase64(encoded));
}

/** Finds a tool's `x-mcp-header` annotations. Any problem makes the whole tool invalid over HTTP. */
export function headerParamsOf(inputSchema: unknown): { params: HeaderParam[]; problems: string[] } {
  const params: HeaderParam[] = [];
  const problems: string[] = [];
  const taken = new Set<string>();

  function annotate(schema: JsonObject, path: string[] | undefined): void {
    const name = schema[ANNOTATION];
    const types = [schema.type].flat().filter((type) => type !== "null");
    const label = `${ANNOTATION} ${typeof name === "string" ? JSON.stringify(name) : `of type ${typeof name}`}`;
    if (!path?.length) problems.push(`${label} is not on a property reached through "properties" alone`);
    else if (typeof name !== "string" || !isHeaderName(name)) problems.push(`${label} is not a valid header name`);
    else if (taken.has(name.toLowerCase())) problems.push(`${label} is used twice`);
    else if (types.length === 0 || !types.every((type) => MIRRORABLE_TYPES.includes(type))) {
      problems.push(`${label} is on a property that is not a string, an integer or a boolean`);
    } else {
      taken.add(name.toLowerCase());
      params.push({ header: HEADER.paramPrefix + name, path });
    }
  }

  // `path` is undefined once the walk has left the chain of `properties`.
  function visit(schema: unknown, path: string[] | undefined): void {
    if (Array.isArray(schema)) for (const item of schema) visit(item, undefined);
    if (!isObject(schema)) return;
    if (ANNOTATION in schema) annotate(schema, path);
    for (const [keyword, value] of Object.entries(schema)) {
      if (keyword === "properties" && isObject(value)) {
        for (const [name, property] of Object.entries(value)) visit(property, path && [...path, name]);
      } else if (!DATA_KEYWORDS.has(keyword)) visit(value, undefined);
    }
  }

  visit(inputSchema, []);
  return { params, problems };
}
