import { isObject, type JsonObject } from "../json/json.ts";

export type RequestId = string | number | bigint;

export interface RpcRequest {
  jsonrpc: "2.0";
  id: RequestId;
  method: string;
  params?: JsonObject;
}

export interface RpcNotification {
  jsonrpc: "2.0";
  method: string;
  params?: JsonObject;
}

export interface RpcResultResponse {
  jsonrpc: "2.0";
  id: RequestId;
  result: JsonObject;
}

export interface RpcErrorObject {
  code: number;
  message: string;
  data?: unknown;
}

export interface RpcErrorResponse {
  jsonrpc: "2.0";
  id?: RequestId | null;
  error: RpcErrorObject;
}

export type RpcResponse = RpcResultResponse | RpcErrorResponse;
export type RpcMessage = RpcRequest | RpcNotification | RpcResponse;

export const ErrorCode = {
  parseError: -32700,
  invalidRequest: -32600,
  methodNotFound: -32601,
  invalidParams: -32602,
  internalError: -32603,
  resourceNotFound: -32002,
  headerMismatch: -32020,
  missingClientCapability: -32021,
  unsupportedVersion: -32022,
  urlElicitationRequired: -32042,
} as const;

/** Only a server of the stateless era sends these, which is how a client tells that it has met one. */
export function isStatelessErrorCode(code: unknown): boolean {
  const { headerMismatch, missingClientCapability, unsupportedVersion } = ErrorCode;
  return code === headerMismatch || code === missingClientCapability || code === unsupportedVersion;
}

/** A JSON-RPC error: thrown by a handler to send it, and by the client when one arrives. */
export class RpcError extends Error {
  override readonly name = "RpcError";
  readonly code: number;
  readonly data: unknown;
  #received: unknown;

  constructor(code: number, message: string, data?: unknown) {
    super(message);
    this.code = code;
    this.data = data;
  }

  /** Wraps whatever a peer put in `error`, which `toJSON` then gives back unchanged. */
  static received(error: unknown): RpcError {
    const { code, message, data } = isObject(error) ? error : { code: undefined, message: error, data: undefined };
    const wrapped = new RpcError(Number(code), typeof message === "string" ? message : "(no message)", data);
    wrapped.#received = error;
    return wrapped;
  }

  toJSON(): RpcErrorObject {
    if (this.#received !== undefined) return this.#received as RpcErrorObject;
    return { code: this.code, message: this.message, ...(this.data !== undefined && { data: this.data }) };
  }
}

export type MessageKind = "request" | "notification" | "result" | "error" | "invalid";

/** What a value is meant to be, read tolerantly. Whether it is well-formed is for the schemas to say. */
export function kindOf(value: unknown): MessageKind {
  if (!isObject(value)) return "invalid";
  if (typeof value.method === "string") return "id" in value ? "request" : "notification";
  // A body such as {"error": "Not found"} is some other API speaking.
  if (!("id" in value || "jsonrpc" in value)) return "invalid";
  if (value.error !== undefined && value.error !== null) return "error";
  return "result" in value ? "result" : "invalid";
}

export function isAnswer(kind: MessageKind | undefined): boolean {
  return kind === "result" || kind === "error";
}

export function isRequestId(value: unknown): value is RequestId {
  return typeof value === "string" || typeof value === "number" || typeof value === "bigint";
}

export function notification(method: string, params?: JsonObject): JsonObject {
  return { jsonrpc: "2.0", method, ...(params && { params }) };
}
