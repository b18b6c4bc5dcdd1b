// The server asks back: by a request of its own in the handshake era, and inside a result in the stateless one.

import { dig, isObject, type JsonObject, objectAt } from "../../protocol/json/json.ts";
import { ErrorCode, RpcError } from "../../protocol/mcp/jsonrpc.ts";
import type { ElicitationRequest, ElicitationResult, Root, SamplingRequest } from "../../protocol/mcp/messages.ts";
import { errorText } from "../../protocol/text/error-text.ts";
import { untilAborted } from "../../protocol/time/waiting.ts";
import type { ClientContext } from "./context.ts";
import { ConnectionError } from "./errors.ts";
import type { CallOptions, Question } from "./options.ts";

/**
 * Gives `undefined` if the client has no handler for this method. In the handshake era nothing says which `call` a
 * question belongs to, so it goes to the latest one under way.
 */
export function askUser(
  context: ClientContext,
  method: unknown,
  params: unknown,
  signal: AbortSignal,
  call?: CallOptions,
): Promise<JsonObject> | undefined {
  const { onSampling, onElicitation, onRoots } = context.options;
  const given = objectAt(params);
  const { onQuestion = (_, ask) => ask() }: CallOptions = call ?? [...context.attentive].at(-1) ?? {};
  const put = async (kind: Question["kind"], ask: () => JsonObject | Promise<JsonObject>): Promise<JsonObject> =>
    onQuestion({ kind, params: given }, async () => ask());
  let answer: Promise<JsonObject>;
  if (method === "sampling/createMessage" && onSampling) {
    answer = put("sample", () => onSampling(given as SamplingRequest, { signal }));
  } else if (method === "elicitation/create" && onElicitation) {
    answer = put("elicit", () => onElicitation(given as ElicitationRequest, { signal })).then((reply) =>
      withDefaults(reply as ElicitationResult, given),
    );
  } else if (method === "roots/list" && onRoots) {
    answer = put("roots", async () => ({ roots: await onRoots({ signal }) })).then((reply) => {
      if (!call) context.rootsGiven = reply.roots as Root[];
      return reply;
    });
  } else return undefined;
  return context.clock.pauseDuring(untilAborted(answer, signal));
}

/** A field of an accepted form that was left alone has its default. */
function withDefaults(result: ElicitationResult, request: JsonObject): ElicitationResult {
  const properties = dig(request, "requestedSchema", "properties");
  if (result.action !== "accept" || !isObject(properties)) return result;
  const defaults = Object.entries(properties).flatMap(([name, schema]) =>
    dig(schema, "default") === undefined ? [] : [[name, dig(schema, "default")]],
  );
  return { ...result, content: { ...Object.fromEntries(defaults), ...result.content } };
}

/** Answers the `inputRequests` of a result or a task, under the same keys. */
export async function answerInputRequests(
  context: ClientContext,
  requests: [key: string, request: unknown][],
  signal: AbortSignal,
  call: CallOptions,
): Promise<JsonObject> {
  const responses: [string, JsonObject][] = [];
  for (const [key, request] of requests) {
    const method = dig(request, "method");
    const answer = askUser(context, method, dig(request, "params"), signal, call);
    if (!answer) {
      throw new ConnectionError("protocol", `The server asked for ${method}, which this client didn't declare.`);
    }
    responses.push([key, await answer]);
  }
  return Object.fromEntries(responses);
}

export function asRpcError(error: unknown): RpcError {
  if (error instanceof RpcError) return error;
  return new RpcError(ErrorCode.internalError, errorText(error));
}
