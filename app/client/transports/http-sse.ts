import { LimitError } from "../../../protocol/limits.ts";
import { isAnswer, kindOf } from "../../../protocol/mcp/jsonrpc.ts";
import { has, type Revision } from "../../../protocol/mcp/revisions.ts";
import { HEADER, isSuccess, isWebUrl, JSON_TYPE, mediaTypeOf, SSE_TYPE } from "../../../protocol/transport/http.ts";
import { carriesMessage, type SseFrame } from "../../../protocol/transport/sse.ts";
import { discardBody, readFrames, readMessage } from "../body.ts";
import { type Clock, Deadline } from "../clock.ts";
import { ConnectionError } from "../errors.ts";
import { type HttpLink, overlay } from "../http-link.ts";
import type { ClientOptions } from "../options.ts";
import { readEventSource } from "./event-source.ts";
import { bodyExcerpt, httpFailure } from "./http-failure.ts";
import { type ClientTransport, type ClientTransportEvents, deliver, inTurns, type Outgoing } from "./transport.ts";

/** HTTP+SSE: one long GET carries all that the server says, and names the address for our POSTs. */
export class HttpSseTransport implements ClientTransport {
  readonly kind = "sse";
  revision: Revision | undefined;
  readonly #link: HttpLink;
  readonly #options: ClientOptions;
  readonly #events: ClientTransportEvents;
  readonly #stream = new AbortController();
  readonly #inTurn = inTurns();
  #streamUrl: string;
  #endpoint: string | undefined;
  #isStreaming = false;

  constructor(url: string, link: HttpLink, options: ClientOptions, events: ClientTransportEvents) {
    this.#streamUrl = url;
    this.#link = link;
    this.#options = options;
    this.#events = events;
  }

  /** Whether the GET was answered with an event stream, and so this is the server's transport. */
  get isStreaming(): boolean {
    return this.#isStreaming;
  }

  /** Resolves when the `endpoint` event has come. */
  open(clock: Clock, timeoutMs: number): Promise<void> {
    let deadline: Deadline;
    return new Promise<void>((resolve, reject) => {
      deadline = new Deadline(clock, { timeoutMs, maxTimeoutMs: timeoutMs }, () => {
        const advice = "A proxy may be holding the stream back.";
        reject(new ConnectionError("timeout", `No "endpoint" event came within ${timeoutMs} ms. ${advice}`));
      });
      const onEnd = (cause?: unknown): void => {
        const isExplained = cause instanceof LimitError || cause instanceof ConnectionError || !this.#isStreaming;
        const reason = isExplained ? (cause as Error) : this.#streamLost(cause);
        reject(reason);
        if (this.#endpoint !== undefined && !this.#stream.signal.aborted)
          this.#inTurn(() => this.#events.closed(reason));
      };
      this.#read((frame) => {
        this.#onFrame(frame);
        if (this.#endpoint !== undefined) resolve();
      }).then(onEnd, onEnd);
    }).finally(() => deadline.stop());
  }

  headers(): Record<string, string> {
    const versioned = this.revision && has(this.revision, "versionHeader");
    return { "Content-Type": JSON_TYPE, ...(versioned && { [HEADER.protocolVersion]: this.revision }) };
  }

  async send(outgoing: Outgoing): Promise<void> {
    const headers = overlay(this.headers(), outgoing.headers ?? {});
    const init = { method: "POST", headers, body: outgoing.text, signal: outgoing.signal };
    const reply = await this.#link.send(this.#endpoint ?? this.#streamUrl, init);
    outgoing.onStatus?.(reply.response.status);
    const text = await discardBody(reply.response);
    if (!isSuccess(reply.response.status)) throw httpFailure(reply, text);
    // Some servers answer here as well as, or instead of, on the stream.
    const value = outgoing.isWaiting() ? readMessage(text, this.#options.limits) : undefined;
    if (isAnswer(kindOf(value))) this.#events.message(value);
  }

  async close(): Promise<void> {
    this.#stream.abort(new ConnectionError("closed", "The connection was closed."));
  }

  async #read(onFrame: (frame: Omit<SseFrame, "raw">) => void): Promise<void> {
    const { eventSource, log, limits } = this.#options;
    const { signal } = this.#stream;
    if (eventSource) {
      const onOpen = (): void => {
        this.#isStreaming = true;
      };
      return readEventSource(new eventSource(this.#streamUrl), { onOpen, onFrame }, signal, log);
    }
    const reply = await this.#link.send(this.#streamUrl, { method: "GET", headers: { Accept: SSE_TYPE }, signal });
    const { response } = reply;
    if (!isSuccess(response.status) || mediaTypeOf(response.headers) !== SSE_TYPE) {
      throw httpFailure(reply, await discardBody(response));
    }
    this.#isStreaming = true;
    this.#streamUrl = reply.url;
    await readFrames(response, onFrame, limits?.maxMessageBytes);
  }

  #onFrame(frame: Omit<SseFrame, "raw">): void {
    if (frame.event === "endpoint" && frame.data !== undefined) {
      const endpoint = URL.canParse(frame.data, this.#streamUrl) ? new URL(frame.data, this.#streamUrl).href : "";
      if (!isWebUrl(endpoint)) {
        throw new ConnectionError(
          "protocol",
          `The "endpoint" event holds no http(s) address: ${bodyExcerpt(frame.data)}`,
        );
      }
      this.#endpoint = endpoint;
    } else if (carriesMessage(frame)) {
      this.#inTurn(() => deliver(frame.data, this.#options, this.#events));
    }
  }

  #streamLost(cause: unknown): ConnectionError {
    const how = cause === undefined ? "The server ended the event stream" : "The event stream was cut";
    const when = this.#endpoint === undefined ? ' before its "endpoint" event' : ", and with it the session";
    return new ConnectionError("closed", `${how}${when}.`, { cause });
  }
}
