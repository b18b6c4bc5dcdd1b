import { type IncomingMessage, type ServerResponse, STATUS_CODES } from "node:http";
import { pairsOf } from "../../../protocol/transport/http.ts";
import { ExchangeRecorder } from "../../../protocol/wire/recorder.ts";
import type { WireLog } from "../../../protocol/wire/wire-log.ts";
import type { ResponseHeaders } from "../../transports/http/exchange.ts";
import { NodeExchange } from "./exchange.ts";

export interface ExchangeRecording {
  log: WireLog;
  maxBodyBytes: number;
}

/** An exchange that also goes into a wire log, still without the cost of web streams. */
export class RecordedExchange extends NodeExchange {
  #recorder: ExchangeRecorder | undefined;
  #body: string | undefined;

  /** The log takes a request whole, so its body is read before the server sees any of it. */
  static begin(
    request: IncomingMessage,
    response: ServerResponse,
    { log, maxBodyBytes }: ExchangeRecording,
    serve: (exchange: RecordedExchange) => void,
  ): void {
    const exchange = new RecordedExchange(request, response);
    const take = (body: string | undefined): void => {
      const { method, target } = exchange;
      const url = urlOf(request.headers.host, target);
      const recorder = new ExchangeRecorder(log, {
        method,
        url,
        headers: pairsOf(request.rawHeaders),
        body: body || undefined,
      });
      exchange.#recorder = recorder;
      exchange.#body = body;
      response.on("close", () => recorder.end("aborted"));
      serve(exchange);
    };
    if (Number(request.headers["content-length"]) > maxBodyBytes) take(undefined);
    else NodeExchange.prototype.readBody.call(exchange, maxBodyBytes, take);
  }

  override readBody(_maxBytes: number, done: (text: string | undefined) => void): void {
    const body = this.#body;
    this.#body = undefined;
    done(body);
  }

  override respond(status: number, headers: ResponseHeaders, body = ""): void {
    super.respond(status, headers, body);
    this.#recorder?.response(status, STATUS_CODES[status] ?? "", Object.entries(headers));
    this.#recorder?.text(body);
    this.#recorder?.end("complete");
  }

  override open(headers: ResponseHeaders): void {
    super.open(headers);
    this.#recorder?.response(200, "OK", Object.entries(headers));
  }

  override write(text: string): void {
    super.write(text);
    this.#recorder?.text(text);
  }

  override end(): void {
    super.end();
    this.#recorder?.end("complete");
  }

  override cut(): void {
    this.#recorder?.end("failed", "The client fell too far behind (maxStreamBacklogBytes).");
    super.cut();
  }
}

let lastGoodHost: string | undefined;

/** Whatever a client sent, readers of the log get an address that parses. */
function urlOf(host: string | undefined, target: string): string {
  if (host && host !== lastGoodHost && /^[\w.:[\]-]+$/.test(host) && URL.canParse(`http://${host}`))
    lastGoodHost = host;
  const origin = host && host === lastGoodHost ? host : "invalid";
  return `http://${origin}${target.startsWith("/") ? "" : "/"}${target}`;
}
