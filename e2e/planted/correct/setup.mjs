export let revision;
export let modern;

/**
 * Where a violation takes hold. `call` is `{ request, params, peer, send, notify }`.
 * - `skip`: the name of one duty to leave out
 * - `codes`, `statuses`: another error code or HTTP status, by the name of the refusal
 * - `instead`: a result in place of a refusal, by its name
 * - `before[method](call)`: runs first; a value that it returns is the result
 * - `after[method](result, call)`: edits the result
 * - `tools(byName)`: edits the tools' definitions
 * - `send(message, call)`: edits an outgoing message, or returns a list to send in its place
 * - `head(head, request)`: edits `{ status, headers, body }` of an HTTP response
 * - `frame(text, message)`: returns what goes on the wire
 * - `start()`, `sessionId()`, `eventId(stream, count)`, `getStream(write)`, `endpoint(path)`: see the transports
 */
export let hooks;

export function configure(chosenRevision, chosenHooks) {
  revision = chosenRevision;
  modern = revision >= "2026-07-28";
  hooks = chosenHooks;
}

export const since = (first) => revision >= first;
export const does = (duty) => hooks.skip !== duty;
export const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value);
export const text = (words) => ({ type: "text", text: words });
export const meta = (name) => `io.modelcontextprotocol/${name}`;

export class Refusal extends Error {
  constructor(reason, code, message, { data, status } = {}) {
    super(message);
    this.reason = reason;
    this.code = hooks.codes?.[reason] ?? code;
    this.data = data;
    this.status = hooks.statuses?.[reason] ?? status ?? 200;
  }

  /** JSON-RPC writes an unknown id as null; the schemas since 2025-11-25 leave it out. */
  toResponse(id = since("2025-11-25") ? undefined : null) {
    return { jsonrpc: "2.0", id, error: { code: this.code, message: this.message, data: this.data } };
  }
}

export function refuse(reason, message, options) {
  throw new Refusal(reason, -32602, message, options);
}
