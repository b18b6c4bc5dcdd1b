// Writes down a request that was made, so that it passes while the server answers the same, and no longer.

import { RE2JS } from "re2js";
import { pickBy } from "../../protocol/collections/records.ts";
import { dig, isObject, type JsonObject, stringifyJson } from "../../protocol/json/json.ts";
import { typeOf } from "../../protocol/json/problem.ts";
import { RpcError } from "../../protocol/mcp/jsonrpc.ts";
import { META, type Root } from "../../protocol/mcp/messages.ts";
import { digestOf, matches } from "../../protocol/patterns/match.ts";
import { escapeTexts } from "../../protocol/patterns/template.ts";
import { splitAtMasks } from "../../protocol/secrets/masks.ts";
import type { Redactor } from "../../protocol/secrets/redact.ts";
import type { Asked } from "../client/perform.ts";
import { inputOf } from "./input.ts";
import type { Expectation, SavedRequest } from "./saved-types.ts";

export interface MadeRequest {
  method: string;
  params?: JsonObject;
  /** It asked for a task that the tool doesn't require. */
  task?: boolean;
  /** Without a final result or an `RpcError`, nothing is expected. */
  outcome?: { result: JsonObject } | { error: unknown };
  asked?: Asked[];
  /** Roots that the server had from before the request. */
  roots?: Root[];
}

/** A longer value would bury the file, so its digest stands for it. */
const MAX_QUOTED_LENGTH = 2000;
/** A longer list of content blocks is one digest too. */
const MAX_QUOTED_PARTS = 20;

/** The client that runs the request writes its own. */
const CONNECTION_META = [META.protocolVersion, META.clientInfo, META.clientCapabilities, "progressToken"];
/** These differ between revisions, or from call to call. */
const ENVELOPE = ["_meta", "resultType", "ttlMs", "cacheScope"];
const PART_LISTS = ["content", "contents", "messages"];

/** With a `redactor`, a secret that was sent is masked, and one that came back may be any text. */
export function toSavedRequest(made: MadeRequest, redactor?: Redactor): SavedRequest {
  const { method, params = {}, task, outcome, asked = [], roots } = made;
  const mask = <Value>(value: Value): Value => (redactor ? redactor.value(value) : value);
  const input = inputOf(asked, roots);
  redactor?.addValue([params, input]);
  const answer = answerOf(outcome);
  const expect = answer && escapeTexts(expectationOf(answer, mask(answer)));
  return {
    ...shortestForm(method, escapeTexts(mask(withoutConnectionMeta(params)))),
    ...(task && { task }),
    ...(hasKeys(input) && { input: mask(input) }),
    ...(expect && hasKeys(expect) && { expect }),
  };
}

function shortestForm(method: string, params: JsonObject): SavedRequest {
  const { name, arguments: args, uri } = params;
  const count = Object.keys(params).length;
  if (count === 2 && typeof name === "string" && !name.includes("{{") && isObject(args)) {
    const given = hasKeys(args) && { arguments: args };
    if (method === "tools/call") return { tool: name, ...given };
    if (method === "prompts/get") return { prompt: name, ...given };
  }
  if (count === 1 && method === "resources/read" && typeof uri === "string") return { resource: uri };
  return { method, ...(count > 0 && { params }) };
}

function withoutConnectionMeta(params: JsonObject): JsonObject {
  if (!isObject(params._meta)) return params;
  const _meta = without(params._meta, CONNECTION_META);
  return { ...without(params, ["_meta"]), ...(hasKeys(_meta) && { _meta }) };
}

type Answer = { result?: JsonObject; error?: unknown };

function answerOf(outcome: MadeRequest["outcome"]): Answer | undefined {
  if (!outcome) return undefined;
  if ("error" in outcome) return outcome.error instanceof RpcError ? { error: outcome.error.toJSON() } : undefined;
  const { resultType = "complete", task } = outcome.result;
  return resultType === "complete" && dig(task, "taskId") === undefined ? outcome : undefined;
}

/** `masked` is `answer` as it may be written down, and has the same shape. */
function expectationOf(answer: Answer, masked: Answer): Expectation {
  if (!answer.result)
    return { error: isObject(answer.error) ? byKey(answer.error, masked.error) : { $equals: masked.error } };
  const { structuredContent, isError } = answer.result;
  const rest = without(answer.result, [...ENVELOPE, "structuredContent", "isError"]);
  const others = Object.keys(rest).filter((key) => PART_LISTS.includes(key) || key.startsWith("$"));
  const result = byKey(without(rest, others), masked.result);
  let text: unknown;
  for (const key of PART_LISTS.filter((one) => one in rest)) {
    const [parts, maskedParts] = [rest[key], dig(masked.result, key)];
    if (!Array.isArray(parts) || !Array.isArray(maskedParts) || parts.length > MAX_QUOTED_PARTS) {
      result[key] = exactly(parts, maskedParts);
      continue;
    }
    const patterns = parts.map((part, index) =>
      isObject(part) ? byKey(part, maskedParts[index]) : exactly(part, maskedParts[index]),
    );
    // The usual result, of one text, is easier to read and to loosen under `text`.
    const [only] = patterns;
    const isOneText = parts.length === 1 && key !== "messages" && typeof dig(parts[0], "text") === "string";
    const isAlone = PART_LISTS.every((other) => other === key || !(other in rest));
    if (isOneText && isAlone && isObject(only) && "text" in only) {
      text = only.text;
      result[key] = [without(only, ["text"])];
    } else result[key] = patterns;
  }
  return {
    ...(isError === true && { isError }),
    ...(structuredContent !== undefined && {
      structuredContent: exactly(structuredContent, masked.result?.structuredContent),
    }),
    ...(text !== undefined && { text }),
    ...(hasKeys(result) && { result }),
  } as Expectation;
}

/** A pattern that `value` matches, and no other value does unless it differs only in its secrets. */
function exactly(value: unknown, masked: unknown): unknown {
  const isPlain = typeof value !== "object" && typeof value !== "bigint";
  if (stringifyJson(value).length > MAX_QUOTED_LENGTH) return { $sha256: digestOf(value) };
  if (stringifyJson(value) === stringifyJson(masked)) return isPlain ? value : { $equals: value };
  if (Array.isArray(value)) return value.map((item, index) => exactly(item, (masked as unknown[])[index]));
  if (isObject(value)) return byKey(value, masked);
  const source = splitAtMasks(String(masked)).map((part, index) => (index % 2 === 0 ? RE2JS.quote(part) : ".+"));
  const pattern = { $matches: `(?s)^${source.join("")}$` };
  return matches(pattern, value) ? pattern : { $type: typeOf(value) };
}

function byKey(value: JsonObject, masked: unknown): JsonObject {
  const entries = Object.entries(value).filter(([, item]) => item !== undefined);
  // Such a key would be read as an operator.
  if (entries.some(([key]) => key.startsWith("$"))) return { $sha256: digestOf(value) };
  return Object.fromEntries(entries.map(([key, item]) => [key, exactly(item, dig(masked, key))]));
}

function without(value: JsonObject, keys: string[]): JsonObject {
  return pickBy(value, (_, key) => !keys.includes(key));
}

function hasKeys(value: object): boolean {
  return Object.keys(value).length > 0;
}
