import { remember } from "../../protocol/collections/maps.ts";
import type { RequestId } from "../../protocol/mcp/jsonrpc.ts";
import type { TrafficStep, WireCall, WireMessage } from "../../protocol/wire/traffic.ts";
import { isMalformed, isRoutine } from "../driver/routine.ts";

const REMEMBERED_CALLS = 256;
const MAX_PENDING_CALLS = 10_000;

/** What the client has done in one conversation, in a bounded space. */
export class History {
  isInputClosed = false;
  hasSentMalformed = false;
  hasSentBatch = false;
  /** The last notification, unless a request sent after it has been answered since. */
  notification: WireMessage | undefined;
  /** The client's requests that are still waiting. */
  readonly pending = new Set<WireCall>();
  readonly #closed = new Map<RequestId, WireCall>();
  #last: WireMessage | undefined;
  #lastUnusual: WireMessage | undefined;
  #lastAnswered = 0;

  /** A recent request of the client's that is no longer waiting. */
  closedCall(id: RequestId | undefined): WireCall | undefined {
    return id === undefined ? undefined : this.#closed.get(id);
  }

  /** Recent requests that the client cancelled. With no answer, nothing shows that the server has stopped. */
  get abandoned(): WireCall[] {
    return [...this.#closed.values()].filter(({ cancellation, response }) => cancellation && !response);
  }

  /** Whether the server has answered a request that was sent after this message, and so must have read it. */
  hasRead(message: WireMessage): boolean {
    return this.#lastAnswered > message.entry.seq;
  }

  get latest(): WireMessage | undefined {
    return this.#last;
  }

  /** The message most likely to have caused whatever the server does next. */
  get suspect(): WireMessage | undefined {
    return this.#lastUnusual && !this.hasRead(this.#lastUnusual) ? this.#lastUnusual : this.#last;
  }

  forgetClosedCalls(): void {
    this.#closed.clear();
  }

  readEntry({ entry, http }: TrafficStep): void {
    if (entry.kind === "stdin-close") this.isInputClosed = true;
    else if (entry.kind === "http-end" && http?.conversation.transport === "http") {
      for (const { kind, call } of http.sent) if (kind === "request" && call) this.#close(call);
    }
  }

  readMessage(message: WireMessage): void {
    const { from, kind, call } = message;
    if (from === "server") {
      if (call?.response !== message) return;
      this.#close(call);
      this.#lastAnswered = Math.max(this.#lastAnswered, call.request.entry.seq);
      if (this.notification && this.hasRead(this.notification)) this.notification = undefined;
      return;
    }
    this.#last = message;
    // A later message may only complete a malformed one that the server is still reading.
    const isStuck = this.#lastUnusual && isMalformed(this.#lastUnusual) && !this.hasRead(this.#lastUnusual);
    if (!isRoutine(message) && !isStuck) this.#lastUnusual = message;
    this.hasSentMalformed ||= isMalformed(message);
    this.hasSentBatch ||= message.inBatch;
    if (kind === "request" && call) this.pending.add(call);
    if (this.pending.size > MAX_PENDING_CALLS) this.#close(this.pending.values().next().value as WireCall);
    if (kind === "notification") this.notification = message;
    if (call?.cancellation === message) this.#close(call);
  }

  #close(call: WireCall): void {
    if (!this.pending.delete(call) || call.request.id === undefined) return;
    remember(this.#closed, call.request.id, call, REMEMBERED_CALLS);
  }
}
