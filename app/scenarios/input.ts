// A saved request's `input`: replying from it, and writing it down from replies that were given.

import { canonicalJson, type JsonObject, listOf, pick } from "../../protocol/json/json.ts";
import { RpcError } from "../../protocol/mcp/jsonrpc.ts";
import type { Root } from "../../protocol/mcp/messages.ts";
import { asRpcError } from "../client/input.ts";
import type { CallOptions, ClientOptions } from "../client/options.ts";
import type { Asked } from "../client/perform.ts";
import type { Expectation, SavedInput, SavedRequest } from "./saved-types.ts";

const SAMPLED_BY = { role: "assistant", model: "mcpscope-test" };

/** Options for a client that has no user to ask. It declares only the kinds of input that some request has. */
export function optionsForInput(requests: SavedRequest[]): ClientOptions {
  const first = <Kind extends keyof SavedInput>(kind: Kind): SavedInput[Kind] =>
    requests.find(({ input }) => input?.[kind] !== undefined)?.input?.[kind];
  const isExpected = (kind: keyof SavedInput): boolean => requests.some(({ expect }) => expect?.asked?.includes(kind));
  const roots = first("roots") ?? (isExpected("roots") ? [] : undefined);
  const handlers: ClientOptions = {
    ...((first("elicit") || isExpected("elicit")) && { onElicitation: () => ({ action: "decline" }) }),
    ...((first("sample") !== undefined || isExpected("sample")) && {
      onSampling: () => Promise.reject(new Error('This saved request has no "input.sample".')),
    }),
    // Many servers ask once, as soon as they are connected.
    ...(roots && { onRoots: () => roots }),
  };
  // A server may send its request for input on the stream that answers no request.
  const listen = Object.keys(handlers).length > 0 || requests.some(({ expect }) => expectsNotifications(expect));
  return { ...handlers, listen };
}

/** Replies for one request. A list is used in order, and its last reply repeats. */
export function replyingFrom(input: SavedInput): NonNullable<CallOptions["onQuestion"]> {
  const turns = { elicit: 0, sample: 0 };
  return async ({ kind }, ask) => {
    if (input[kind] === undefined) return ask();
    if (kind === "roots") return { roots: input.roots };
    const replies = [input[kind]].flat();
    const reply = replies[Math.min(turns[kind]++, replies.length - 1)] ?? "";
    if (typeof reply === "string") return { ...SAMPLED_BY, content: { type: "text", text: reply } };
    if (reply.error) throw new RpcError(reply.error.code, reply.error.message);
    return kind === "sample" ? { ...SAMPLED_BY, ...reply } : reply;
  };
}

/** The `input` that gives these replies again. `knownRoots` are those that the server had from before the request. */
export function inputOf(asked: Asked[], knownRoots?: Root[]): JsonObject {
  const repliesTo = (kind: Asked["kind"], keys: string[]): JsonObject[] =>
    asked
      .filter((one) => one.kind === kind)
      .map((one) =>
        "reply" in one ? pick(one.reply, keys) : { error: pick(asRpcError(one.refusal).toJSON(), ["code", "message"]) },
      );
  const roots = repliesTo("roots", ["roots"]).at(-1)?.roots ?? knownRoots;
  const elicit = repliesTo("elicit", ["action", "content"]);
  const sample = repliesTo("sample", ["role", "model", "content", "stopReason", "_meta"]);
  return {
    ...(elicit.length > 0 && { elicit: oneOrAll(elicit) }),
    ...(sample.length > 0 && { sample: oneOrAll(sample) }),
    ...(roots && { roots: listOf(roots).map((root) => pick(root, ["uri", "name"])) }),
  };
}

function oneOrAll(replies: JsonObject[]): unknown {
  return new Set(replies.map(canonicalJson)).size === 1 ? replies[0] : replies;
}

export function expectsNotifications({ logged, progress, notified }: Expectation = {}): boolean {
  return logged !== undefined || progress !== undefined || notified !== undefined;
}
