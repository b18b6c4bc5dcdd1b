import { stringifyJson } from "../../../protocol/json/json.ts";
import { LimitError } from "../../../protocol/limits.ts";
import { ErrorCode, type RequestId, type RpcError } from "../../../protocol/mcp/jsonrpc.ts";
import type { Timer } from "../../../protocol/time/timers.ts";
import { JSON_TYPE, SSE_TYPE } from "../../../protocol/transport/http.ts";
import { formatSseFrame } from "../../../protocol/transport/sse.ts";
import { startInterval } from "../../core/async.ts";
import type { Core } from "../../core/core.ts";
import { parseMessage } from "../../core/dispatch.ts";
import { Refusal, type RefusalReason } from "../../core/errors.ts";
import type { ResponseHeaders, ServedExchange } from "./exchange.ts";

const HEARTBEAT = formatSseFrame({ comments: ["heartbeat"] });
const STREAM_HEADERS = {
  "Content-Type": SSE_TYPE,
  "Cache-Control": "no-cache, no-transform",
  "X-Accel-Buffering": "no",
};

export const STATUS_OF_REFUSAL: Record<RefusalReason, number> = { malformed: 400, unavailable: 503, timeout: 504 };

/** The open event streams of one handler, with one timer for all their heartbeats. */
export class OpenStreams {
  readonly core: Core;
  readonly #heartbeatMs: number;
  readonly #open = new Set<Responder>();
  #timer: Timer | undefined;

  constructor(core: Core, heartbeatMs: number) {
    this.core = core;
    this.#heartbeatMs = heartbeatMs;
  }

  add(stream: Responder): void {
    this.#open.add(stream);
    this.#timer ??= startInterval(this.#heartbeatMs, () => {
      for (const each of this.#open) each.write(HEARTBEAT);
    });
  }

  delete(stream: Responder): void {
    if (!this.#open.delete(stream) || this.#open.size > 0) return;
    clearInterval(this.#timer);
    this.#timer = undefined;
  }
}

/** Answers one exchange, once: with a status, with JSON, or with an event stream. */
export class Responder {
  readonly exchange: ServedExchange;
  /** Sent with whatever the response turns out to be. */
  readonly headers: ResponseHeaders;
  state: "waiting" | "streaming" | "over" = "waiting";
  /** Called if the client goes, or stalls, before the response is over. */
  onGone: (() => void) | undefined;
  readonly #streams: OpenStreams;

  constructor(exchange: ServedExchange, headers: ResponseHeaders, streams: OpenStreams) {
    this.exchange = exchange;
    this.headers = headers;
    this.#streams = streams;
    exchange.onGone = () => this.#lose();
  }

  /** Reads a POST's body, and passes on its value or the `Refusal` for text that is not JSON. */
  readJson(done: (value: unknown) => void): void {
    const { core } = this.#streams;
    const { maxBodyBytes } = core.settings.limits;
    const type = this.exchange.header("content-type");
    if (type !== JSON_TYPE && type?.split(";", 1)[0]?.trim().toLowerCase() !== JSON_TYPE) {
      this.refuse(415, `Content-Type must be ${JSON_TYPE}.`);
      return;
    }
    const take = (text: string | undefined): void => {
      if (text !== undefined) done(parseMessage(core, text));
      else this.refuse(413, new LimitError("The request body", "maxBodyBytes", maxBodyBytes).message);
    };
    if (Number(this.exchange.header("content-length")) > maxBodyBytes) take(undefined);
    else this.exchange.readBody(maxBodyBytes, take);
  }

  /** Whether `Accept` admits a media type. With no such header, a client takes anything. */
  accepts(type: string): boolean {
    const accept = this.exchange.header("accept");
    if (accept === undefined || (accept.includes(type) && !accept.includes(";"))) return true;
    const admitting = [type, `${type.split("/")[0]}/*`, "*/*"];
    const ranges = accept.toLowerCase().split(",");
    return ranges.some(
      (range) => admitting.includes(range.split(";")[0]?.trim() ?? "") && !/q=0(\.0*)?\s*$/.test(range),
    );
  }

  respond(status: number, json?: string): void {
    if (this.state !== "waiting") return;
    this.state = "over";
    if (json !== undefined) this.headers["Content-Type"] = JSON_TYPE;
    if (status === 503) this.headers["Retry-After"] = "1";
    this.exchange.respond(status, this.headers, json);
  }

  refuse(status: number, message: string, id?: RequestId, code: number = ErrorCode.invalidRequest): void {
    this.respond(status, stringifyJson({ jsonrpc: "2.0", id, error: { code, message } }));
  }

  refuseWith(error: RpcError, id?: RequestId): void {
    this.refuse(error instanceof Refusal ? STATUS_OF_REFUSAL[error.reason] : 400, error.message, id, error.code);
  }

  refuseMethod(allowed: string, advice = ""): void {
    this.headers.Allow = `${allowed}, OPTIONS`;
    this.refuse(405, `This address takes ${allowed}, not ${this.exchange.method}.${advice}`);
  }

  openStream(): void {
    if (this.state !== "waiting") return;
    this.state = "streaming";
    this.#streams.add(this);
    this.exchange.open({ ...this.headers, ...STREAM_HEADERS });
  }

  write(frames: string): void {
    if (this.state !== "streaming") return;
    // Measured before the write, so that one message may be larger than the limit.
    if (this.exchange.backlog <= this.#streams.core.settings.limits.maxStreamBacklogBytes) this.exchange.write(frames);
    else {
      this.exchange.cut();
      this.#lose();
    }
  }

  endStream(): void {
    if (this.state !== "streaming") return;
    this.state = "over";
    this.#streams.delete(this);
    this.exchange.end();
  }

  #lose(): void {
    if (this.state === "over") return;
    this.state = "over";
    this.#streams.delete(this);
    this.onGone?.();
  }
}

export function messageFrame(data: string, id?: string): string {
  return formatSseFrame({ event: "message", id, data });
}
