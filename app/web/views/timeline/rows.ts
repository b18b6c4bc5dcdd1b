// Turns a wire log into the timeline's rows: one for each request with all that came of it, and one for anything else.

import { dig, tryParseJson } from "../../../../protocol/json/json.ts";
import { isAnswer, kindOf } from "../../../../protocol/mcp/jsonrpc.ts";
import { byteLength } from "../../../../protocol/text/format.ts";
import {
  type HttpExchange,
  Traffic,
  type TrafficStep,
  type WireCall,
  type WireMessage,
} from "../../../../protocol/wire/traffic.ts";
import { type EntryOf, payloadOf, type WireEntry } from "../../../../protocol/wire/wire-log.ts";
import type { Breach } from "../../../conformance/report.ts";
import { repeatKeyOf } from "./repeats.ts";

export interface Row {
  first: WireEntry;
  last: WireEntry;
  entries: WireEntry[];
  /** The message that opened it. */
  message?: WireMessage;
  batch?: WireMessage[];
  /** The request that it opened; the first, for a batch. */
  call?: WireCall;
  /** The exchange that it opened, or for a request from the server, the one that carried our answer. */
  http?: HttpExchange;
  /** An MCP Apps message, and the answer to it. */
  app?: { message: unknown; answer?: unknown };
  process?: EntryOf<"process-start">;
  /** Counts from 1 along a chain of `input_required` round trips. */
  round: number;
  /** The size of what came in answer, or of the message itself where none is due. */
  bytes: number;
  /** The connection ended while it was waiting. */
  isAbandoned?: true;
  /** The client gave up waiting. */
  isTimedOut?: true;
  /** The rules that it breaks, worst first, without those that are muted. */
  flags?: Breach[];
  allFlags?: Breach[];
  /** Neighbours with the same key are folded. */
  repeatKey?: string;
  isListed: boolean;
}

/** How a client says, in a note or as its reason for cancelling, that it gave up. */
const TIME_OUT = /\b(within|after) \d+ ms\b|timed? ?out/i;

export class Rows {
  /** Oldest first. */
  list: Row[] = [];
  readonly #traffic = new Traffic();
  readonly #bySeq = new Map<number, Row>();
  readonly #owners = new WeakMap<WireCall | HttpExchange, Row>();
  readonly #processes = new Map<number, EntryOf<"process-start">>();
  readonly #appRequests = new Map<string, Row>();
  readonly #waiting = new Set<Row>();

  /** The row that tells most about this entry. */
  at(seq: number): Row | undefined {
    return this.#bySeq.get(seq);
  }

  read(entry: WireEntry, parsed?: unknown): void {
    const step = this.#traffic.read(entry, parsed);
    const bytes = byteLength(payloadOf(entry));
    const carrier = step.http && this.#owners.get(step.http);
    if (carrier) this.#attach(carrier, entry, bytes);
    if (entry.kind === "process-start") this.#processes.set(entry.process, entry);
    if (entry.kind === "app-message") this.#readAppMessage(entry, bytes);
    else if (step.messages.length > 0 || !carrier) this.#readMessages(step, bytes, carrier);
    if (entry.kind === "note" && entry.topic !== "info" && TIME_OUT.test(entry.text)) this.#noteTimeOut(entry);
    if (entry.kind === "note" && entry.topic === "disconnect") {
      for (const row of this.#waiting) row.isAbandoned = true;
      this.#waiting.clear();
    }
  }

  /** Lets go of everything before `firstSeq`, as the log has. */
  dropBefore(firstSeq: number): void {
    for (const seq of this.#bySeq.keys()) {
      if (seq >= firstSeq) break;
      this.#bySeq.delete(seq);
    }
    const isKept = ({ seq }: WireEntry): boolean => seq >= firstSeq;
    for (const row of this.list) {
      if (isKept(row.first)) continue;
      row.isListed = isKept(row.last);
      if (!row.isListed) this.#waiting.delete(row);
      row.entries = row.entries.filter(isKept);
      // A stream may stay open all day, and would otherwise hold on to every frame.
      if (row.http) row.http.frames = row.http.frames.filter((frame) => isKept(frame) || frame.event === "endpoint");
      if (row.http) row.http.received = row.http.received.filter(({ entry }) => isKept(entry));
    }
    this.list = this.list.filter((row) => row.isListed);
  }

  /** It is about the oldest call of that method that was still waiting a moment ago. */
  #noteTimeOut({ text, at }: EntryOf<"note">): void {
    for (const row of this.#waiting) {
      const { call, http } = row;
      const givenUpAt = call?.cancellation?.entry.at ?? (http?.end?.outcome === "aborted" ? http.end.at : at);
      if (!call || !text.includes(` ${call.method} `) || at - givenUpAt > 100) continue;
      row.isTimedOut = true;
      return;
    }
  }

  #readMessages({ entry, http, messages }: TrafficStep, bytes: number, carrier: Row | undefined): void {
    let own: Row | undefined;
    let isPlaced = false;
    for (const message of messages) {
      const { call, kind, method } = message;
      const caller = call && this.#owners.get(call);
      const isReply = isAnswer(kind);
      if (caller && (isReply || method === "notifications/progress" || method === "notifications/cancelled")) {
        this.#attach(caller, entry, bytes);
        if (isReply) this.#waiting.delete(caller);
        else if (TIME_OUT.test(String(dig(message.value, "params", "reason")))) caller.isTimedOut = true;
        if (method !== "notifications/cancelled" && (entry.kind !== "http-request" || !caller.http)) {
          if (entry.kind === "http-request") this.#adopt(caller, http);
          isPlaced = true;
          continue;
        }
      }
      // A body that answers nothing, such as an HTML page, is just part of its exchange.
      if (carrier && entry.kind === "http-body" && method === undefined) isPlaced = true;
      else own ??= this.#open(entry, bytes, message);
      if (own && call && kind === "request") this.#openCall(own, call);
    }
    if (!own && !isPlaced) own = this.#open(entry, bytes);
    if (own && messages.length > 1) own.batch = messages;
    if (own && entry.kind === "http-request") this.#adopt(own, http);
  }

  #openCall(row: Row, call: WireCall): void {
    this.#owners.set(call, row);
    this.#waiting.add(row);
    row.call ??= call;
    row.bytes = 0;
    row.round = call.previous ? (this.#owners.get(call.previous)?.round ?? 1) + 1 : 1;
  }

  #adopt(row: Row, http: HttpExchange | undefined): void {
    row.http = http;
    if (http) this.#owners.set(http, row);
  }

  #readAppMessage(entry: EntryOf<"app-message">, bytes: number): void {
    const message = tryParseJson(entry.text);
    const kind = kindOf(message);
    const isFromAsker = kind === "request";
    const key = `${(entry.from === "view") === isFromAsker} ${String(dig(message, "id"))}`;
    const asker = isAnswer(kind) ? this.#appRequests.get(key) : undefined;
    if (asker?.app) {
      asker.app.answer = message;
      this.#appRequests.delete(key);
      this.#attach(asker, entry, bytes);
      return;
    }
    const row = this.#open(entry, isFromAsker ? 0 : bytes);
    row.app = { message };
    if (isFromAsker) this.#appRequests.set(key, row);
    else row.repeatKey = `app ${String(dig(message, "method"))}`;
  }

  #open(entry: WireEntry, bytes: number, message?: WireMessage): Row {
    const row: Row = { first: entry, last: entry, entries: [entry], message, round: 1, bytes, isListed: true };
    row.repeatKey = repeatKeyOf(entry, message);
    if (entry.kind === "stdio") row.process = this.#processes.get(entry.process);
    this.list.push(row);
    this.#bySeq.set(entry.seq, row);
    return row;
  }

  #attach(row: Row, entry: WireEntry, bytes: number): void {
    this.#bySeq.set(entry.seq, row);
    if (row.last === entry) return;
    row.last = entry;
    row.entries.push(entry);
    row.bytes += bytes;
    if (row.isListed) return;
    // It was cleared away, and is still alive.
    row.isListed = true;
    this.list.push(row);
  }
}
