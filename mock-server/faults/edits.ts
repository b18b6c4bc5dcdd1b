// The common ways in which a fault changes what the server says. Each gives a fault's `start`.
import { dig, isObject, type JsonObject } from "../../protocol/json.ts";
import { LISTS, type ListKind } from "../../protocol/messages.ts";
import type { MessageContext } from "../core/intercept.ts";
import type { Fault } from "./fault.ts";

export type Start = Fault["start"];
/** One method, several, or "*" for all. */
type Methods = string | string[];

export function methodOf(message: unknown): string {
  const method = dig(message, "method");
  return typeof method === "string" ? method : "";
}

export function paramsOf(message: unknown): JsonObject {
  const params = dig(message, "params");
  return isObject(params) ? params : {};
}

export function isOneOf(method: string, methods: Methods): boolean {
  return methods === "*" || [methods].flat().includes(method);
}

/** `edit` gets a copy of each outgoing message. It changes that, or gives the messages to send instead. */
export function editMessages(edit: (message: JsonObject, context: MessageContext) => unknown): Start {
  return () => ({
    outgoing(message, context) {
      const copy = structuredClone(message) as unknown as JsonObject;
      const replacement = edit(copy, context);
      return Array.isArray(replacement) ? replacement : [copy];
    },
  });
}

/** Changes the final results of these methods in place. */
export function editResult(
  methods: Methods,
  edit: (result: JsonObject, request: JsonObject, context: MessageContext) => void,
): Start {
  return editMessages(({ result }, context) => {
    const { request } = context;
    if (!isObject(result) || !isObject(request) || !isOneOf(methodOf(request), methods)) return;
    if ((result.resultType ?? "complete") === "complete" && !result.task) edit(result, request, context);
  });
}

/** Changes the errors that answer these methods in place. */
export function editError(methods: Methods, edit: (error: JsonObject, context: MessageContext) => void): Start {
  return editMessages(({ error }, context) => {
    if (isObject(error) && isOneOf(methodOf(context.request), methods)) edit(error, context);
  });
}

/** Changes the params of the server's own requests and notifications in place. */
export function editParams(methods: Methods, edit: (params: JsonObject, context: MessageContext) => void): Start {
  return editMessages((message, context) => {
    if (isObject(message.params) && isOneOf(methodOf(message), methods)) edit(message.params, context);
  });
}

/** Changes the items on the first page of a list. */
export function editItems(kind: ListKind, edit: (items: JsonObject[]) => void): Start {
  return editResult(LISTS[kind].method, (result, request) => {
    const items = result[LISTS[kind].key];
    if (Array.isArray(items) && paramsOf(request).cursor === undefined) edit(items);
  });
}

export function editFirst(kind: ListKind, edit: (item: JsonObject) => void): Start {
  return editItems(kind, ([first]) => first && edit(first));
}

/** Lists more tools, exactly as given. They can't be called, so leave out `readOnlyHint`. */
export function addTool(...tools: JsonObject[]): Start {
  return editItems("tools", (items) => items.push(...structuredClone(tools)));
}

/** Sends more messages ahead of the final result of these methods. */
export function sendBefore(
  methods: Methods,
  extra: (request: JsonObject, context: MessageContext) => unknown[],
): Start {
  return editResult(methods, (_, request, context) => {
    for (const message of extra(request, context)) context.send(message);
  });
}

export function notification(method: string, params?: JsonObject): JsonObject {
  return { jsonrpc: "2.0", method, ...(params && { params }) };
}
