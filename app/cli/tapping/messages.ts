import { dig, type JsonObject } from "../../../protocol/json/json.ts";
import { kindOf } from "../../../protocol/mcp/jsonrpc.ts";

/** The requests of one message or a batch. */
export function requestsIn(value: unknown): unknown[] {
  return [value].flat().filter((message) => kindOf(message) === "request");
}

export function errorAnswer(request: unknown, code: number, message: string): JsonObject {
  return { jsonrpc: "2.0", id: dig(request, "id"), error: { code, message } };
}
