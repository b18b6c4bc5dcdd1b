import { dig } from "../../../protocol/json/json.ts";
import { LimitError } from "../../../protocol/limits.ts";
import { isStatelessErrorCode, kindOf } from "../../../protocol/mcp/jsonrpc.ts";
import { has, namesRevision, type Revision } from "../../../protocol/mcp/revisions.ts";
import { errorText } from "../../../protocol/text/error-text.ts";
import { sleep } from "../../../protocol/time/timers.ts";
import { settlesWithin } from "../../../protocol/time/waiting.ts";
import {
  HEADER,
  isSuccess,
  JSON_TYPE,
  mediaTypeOf,
  POST_HEADERS,
  SSE_TYPE,
  sessionIdIn,
} from "../../../protocol/transport/http.ts";
import { carriesMessage } from "../../../protocol/transport/sse.ts";
import { discardBody, readFrames, readMessage, readText, withMessage } from "../body.ts";
import { ConnectionError } from "../errors.ts";
import { type HttpLink, type HttpReply, overlay } from "../http-link.ts";
import type { ClientOptions } from "../options.ts";
import { backoffMs } from "../waiting.ts";
import { bodyExcerpt, httpFailure, statusOf } from "./http-failure.ts";
import type { ClientTransport, ClientTransportEvents, Outgoing } from "./transport.ts";

/** How long a stream may stay open after its answer, and how long DELETE may take. */
const LINGER_MS = 1000;
const MAX_RESUME_FAILURES = 4;
const BARE_JSON = /^[{[]/m;
const SESSIONLESS = { [HEADER.sessionId]: undefined, [HEADER.protocolVersion]: undefined };

/** Where a stream has got to, across the connections that carry it. */
export interface StreamCursor {
  lastEventId?: string;
  retryMs?: number;
  /** The data of the last event that wasn't JSON. */
  unreadable?: string;
  /** JSON that stood in the stream outside any event. */
  unframed?: string;
}

export function isSessionExpiry(error: unknown): boolean {
  return error instanceof ConnectionError && error.details.code === "SESSION_EXPIRED";
}

export class StreamableHttpTransport implements ClientTransport {
  readonly kind = "http";
  sessionId: string | undefined;
  revision: Revision | undefined;
  /** Whether a GET stream is open, on which a careless server may answer a POST. */
  isListening = false;
  readonly #url: string;
  readonly #link: HttpLink;
  readonly #options: ClientOptions;
  readonly #events: ClientTransportEvents;

  constructor(url: string, link: HttpLink, options: ClientOptions, events: ClientTransportEvents) {
    this.#url = url;
    this.#link = link;
    this.#options = options;
    this.#events = events;
  }

  headers(): Record<string, string> {
    return { ...POST_HEADERS, ...this.#sessionHeaders() };
  }

  async send(outgoing: Outgoing): Promise<void> {
    const own = outgoing.opensSession ? overlay(this.headers(), SESSIONLESS) : this.headers();
    const headers = outgoing.headers ? overlay(own, outgoing.headers) : own;
    const { text: body, signal } = outgoing;
    const reply = await this.#link.send(this.#url, { method: "POST", headers, body, signal }, outgoing.signIn);
    const { response } = reply;
    outgoing.onStatus?.(response.status);
    if (!isSuccess(response.status)) return this.#readRefusal(reply, outgoing, HEADER.sessionId in headers);
    if (outgoing.opensSession) this.sessionId = sessionIdIn(response.headers);
    if (mediaTypeOf(response.headers) === SSE_TYPE) return this.#readAnswerStream(reply, outgoing);

    const text = await readText(response, this.#options.limits?.maxMessageBytes).catch((error: unknown) => {
      throw error instanceof LimitError ? error : cutShort(error);
    });
    await withMessage(
      text,
      this.#options.limits,
      (value) => value !== undefined && this.#events.message(value, outgoing),
    );
    if (outgoing.isWaiting() && !(response.status === 202 && this.isListening)) throw httpFailure(reply, text);
  }

  /** Opens a GET stream: a new one, or the rest of the one that the cursor is in. */
  async openStream({ lastEventId }: StreamCursor, signal: AbortSignal, signIn: boolean): Promise<HttpReply> {
    const headers: Record<string, string> = { Accept: SSE_TYPE, ...this.#sessionHeaders() };
    if (lastEventId) headers[HEADER.lastEventId] = lastEventId;
    const reply = await this.#link.send(this.#url, { method: "GET", headers, signal }, signIn);
    if (isSuccess(reply.response.status) && mediaTypeOf(reply.response.headers) === SSE_TYPE) return reply;
    throw httpFailure(reply, await discardBody(reply.response));
  }

  async readStream(
    { response }: HttpReply,
    cursor: StreamCursor,
    origin?: Outgoing,
    afterMessage?: () => void,
  ): Promise<void> {
    const { limits } = this.#options;
    const rest = await readFrames(
      response,
      (frame) => {
        cursor.lastEventId = frame.id ?? cursor.lastEventId;
        cursor.retryMs = frame.retry ?? cursor.retryMs;
        if (frame.data === undefined && BARE_JSON.test(frame.raw)) cursor.unframed = frame.raw;
        if (!carriesMessage(frame)) return;
        return withMessage(frame.data, limits, (value) => {
          if (value === undefined) cursor.unreadable = frame.data;
          else this.#events.message(value, origin);
          afterMessage?.();
        });
      },
      limits?.maxMessageBytes,
    );
    if (BARE_JSON.test(rest)) cursor.unframed = rest;
  }

  async close(): Promise<void> {
    if (this.sessionId === undefined) return;
    const giveUp = new AbortController();
    const init = { method: "DELETE", headers: this.#sessionHeaders(), signal: giveUp.signal };
    this.sessionId = undefined;
    const ended = this.#link.send(this.#url, init, false).then(({ response }) => discardBody(response));
    if (!(await settlesWithin(2 * LINGER_MS, ended))) giveUp.abort();
  }

  #sessionHeaders(): Record<string, string> {
    const headers: Record<string, string> = {};
    if (this.sessionId !== undefined) headers[HEADER.sessionId] = this.sessionId;
    if (this.revision && namesRevision(this.revision, this.sessionId !== undefined))
      headers[HEADER.protocolVersion] = this.revision;
    return headers;
  }

  async #readRefusal(reply: HttpReply, outgoing: Outgoing, inSession: boolean): Promise<void> {
    const { status, headers } = reply.response;
    if (mediaTypeOf(headers) === SSE_TYPE && outgoing.isWaiting()) return this.#readAnswerStream(reply, outgoing);
    const text = await discardBody(reply.response);
    if (inSession && status === 404) {
      const expiry = httpFailure(reply, text, "The session has ended.");
      expiry.details.code = "SESSION_EXPIRED";
      throw expiry;
    }
    if (inSession && status === 400 && /session|not initialized/i.test(text)) {
      throw httpFailure(reply, text, "It may have restarted and forgotten the session: reconnect.");
    }
    const value = readMessage(text, this.#options.limits);
    const isAddressed = (dig(value, "id") ?? null) !== null || isStatelessErrorCode(dig(value, "error", "code"));
    // These statuses are about the HTTP request, and their headers matter more than the body.
    const isAboutHttp = status === 401 || status === 403 || status === 429 || status === 503;
    if (kindOf(value) !== "error" || !isAddressed || isAboutHttp || !outgoing.isWaiting()) {
      throw httpFailure(reply, text);
    }
    this.#events.message(value, outgoing);
  }

  /** Reads the stream that answers a POST, picking it up again for as long as the server lets us. */
  async #readAnswerStream(first: HttpReply, outgoing: Outgoing): Promise<void> {
    const cursor: StreamCursor = {};
    let linger: ReturnType<typeof setTimeout> | undefined;
    function afterMessage(): void {
      if (!outgoing.isWaiting()) linger ??= setTimeout(outgoing.release, LINGER_MS);
    }
    afterMessage();
    try {
      for (let reply = first; ; reply = await this.#resume(cursor, outgoing.signal)) {
        const cut = await this.readStream(reply, cursor, outgoing, afterMessage).catch((error: unknown) => error);
        if (!outgoing.isWaiting()) return;
        if (cut instanceof LimitError || outgoing.signal.aborted) throw cut;
        if (cursor.unreadable !== undefined) {
          throw new ConnectionError(
            "protocol",
            `The server sent an event that isn't JSON: ${bodyExcerpt(cursor.unreadable)}`,
          );
        }
        if (cursor.unframed !== undefined) {
          throw new ConnectionError(
            "protocol",
            `The server sent bare JSON as ${SSE_TYPE}. It must either put "data: " before it and a blank line after it, or use the type ${JSON_TYPE}: ${bodyExcerpt(cursor.unframed)}`,
          );
        }
        const isResumable = cursor.lastEventId && (this.revision === undefined || has(this.revision, "handshake"));
        if (!isResumable) throw cutShort(cut);
      }
    } finally {
      clearTimeout(linger);
    }
  }

  async #resume(cursor: StreamCursor, signal: AbortSignal): Promise<HttpReply> {
    for (let failures = 0; ; failures++) {
      const waitMs = Math.max(cursor.retryMs ?? 0, failures === 0 && cursor.retryMs ? 0 : backoffMs(failures));
      const plan = `Resuming after event ${cursor.lastEventId} in ${waitMs} ms.`;
      this.#options.log?.note("session", `The stream ended before its answer. ${plan}`);
      await sleep(waitMs, signal);
      try {
        return await this.openStream(cursor, signal, true);
      } catch (error) {
        if (signal.aborted) throw error;
        if (failures < MAX_RESUME_FAILURES - 1 && isPassing(error)) continue;
        const message = `The stream ended before its answer, and can't be resumed. ${errorText(error)}`;
        throw new ConnectionError("closed", message, { cause: error });
      }
    }
  }
}

/** Whether the same GET may well succeed in a moment. 409: the server hasn't yet noticed the last one end. */
export function isPassing(error: unknown): boolean {
  const status = statusOf(error);
  return status === undefined || status === 409 || status === 429 || status >= 500;
}

function cutShort(cause: unknown): ConnectionError {
  if (dig(cause, "code") === "BAD_ENCODING") return new ConnectionError("protocol", errorText(cause));
  const how = cause === undefined ? "The server ended the stream" : "The connection was cut";
  return new ConnectionError("closed", `${how} before the answer came.`, { cause });
}
