// The processes behind a tap's port, and which of a host's HTTP responses each of their messages belongs on.

import type { ServerResponse } from "node:http";
import { drained } from "../../../mock-server/hosts/node/drained.ts";
import { dig, isObject, type JsonObject, stringifyJson, tryParseJson } from "../../../protocol/json/json.ts";
import { DEFAULT_LIMITS } from "../../../protocol/limits.ts";
import { ErrorCode, isAnswer, isStatelessErrorCode, kindOf } from "../../../protocol/mcp/jsonrpc.ts";
import { META } from "../../../protocol/mcp/messages.ts";
import { settlesWithin } from "../../../protocol/time/waiting.ts";
import { JSON_TYPE, SSE_TYPE } from "../../../protocol/transport/http.ts";
import { formatSseFrame } from "../../../protocol/transport/sse.ts";
import { LineReader } from "../../../protocol/transport/stdio.ts";
import { exitFailure } from "../../client/transports/stdio.ts";
import { errorAnswer, requestsIn } from "./messages.ts";
import type { TappedProcess } from "./tapped-process.ts";

/** How much waits for a host that has no stream open. */
const MAX_UNSENT = { messages: 100, bytes: 1024 * 1024 };
/** How long a process whose session is over gets before each signal. */
const PATIENCE_MS = { SIGTERM: 5000, SIGKILL: 60_000 };
const STDERR_TAIL_LENGTH = 4000;

/** Only what routing needs of a request, which may be large and may never be answered. */
interface Call {
  id: unknown;
  method: unknown;
  progressToken: unknown;
  response: ServerResponse;
}

function callOf(request: unknown, response: ServerResponse): Call {
  const progressToken = dig(request, "params", "_meta", "progressToken");
  return { id: dig(request, "id"), method: dig(request, "method"), progressToken, response };
}

export function openStream(response: ServerResponse): void {
  if (!response.headersSent) response.writeHead(200, { "Content-Type": SSE_TYPE, "Cache-Control": "no-cache" });
}

function frameOf(message: unknown): string {
  return formatSseFrame({ event: "message", data: stringifyJson(message) });
}

abstract class Process {
  /** By the id that the process knows. */
  protected readonly calls = new Map<unknown, Call>();
  protected readonly server: TappedProcess;

  constructor(server: TappedProcess, onEnd: (reason: Error) => void) {
    this.server = server;
    const closed = (reason: Error): void => {
      onEnd(reason);
      for (const id of [...this.calls.keys()]) this.route(errorAnswer({ id }, ErrorCode.internalError, reason.message));
      void this.close();
    };
    const take = (line: string): void => {
      for (const each of [tryParseJson(line.replace(/^\uFEFF/, "")) ?? []].flat()) this.route(each);
    };
    const lines = new LineReader(server.maxMessageBytes);
    let stderr = "";
    server.child.stderr.on("data", (chunk: Buffer) => {
      stderr = (stderr + chunk).slice(-STDERR_TAIL_LENGTH);
    });
    server.child.stdout.on("data", (chunk: Buffer) => {
      try {
        for (const line of lines.push(chunk)) take(line);
      } catch (error) {
        server.child.stdout.destroy();
        closed(error as Error);
      }
    });
    void server.exited.then((exit) => {
      take(lines.unfinished);
      closed(exitFailure(server.command, exit, stderr));
    });
  }

  abstract post(text: string, message: unknown, response: ServerResponse): void;
  protected abstract route(message: unknown): void;

  /** Settles when the process has read most of what it was sent. */
  async ready(): Promise<void> {
    await drained(this.server.child.stdin);
  }

  async close(): Promise<void> {
    const { server } = this;
    server.recorder.closeInput();
    server.child.stdin.end();
    for (const signal of ["SIGTERM", "SIGKILL"] as const) {
      if (await settlesWithin(PATIENCE_MS[signal], server.exited)) return;
      server.signal(signal);
    }
  }

  protected write(text: string): void {
    // In JSON that parses, a line break is only ever white space.
    const line = Buffer.from(`${text.replace(/[\r\n]/g, " ")}\n`);
    this.server.recorder.chunk("stdin", line);
    this.server.child.stdin.write(line);
  }
}

/** A process for one host of the handshake era. Its messages pass as they are. */
export class SessionProcess extends Process {
  #listener: ServerResponse | undefined;
  readonly #unsent: string[] = [];
  readonly #stalled = new Set<ServerResponse>();

  get isIdle(): boolean {
    return this.#openCalls().length === 0 && !this.#listener;
  }

  post(text: string, message: unknown, response: ServerResponse): void {
    const requests = requestsIn(message);
    const calls = requests.map((request) => callOf(request, response));
    for (const call of calls) this.calls.set(call.id, call);
    response.on("close", () => {
      for (const call of calls) if (this.calls.get(call.id) === call) this.calls.delete(call.id);
    });
    this.write(text);
    if (dig(message, "method") === "notifications/cancelled") this.#finish(dig(message, "params", "requestId"));
    if (requests.length === 0) response.writeHead(202).end();
  }

  listen(response: ServerResponse): void {
    this.#listener?.end();
    this.#listener = response;
    response.on("close", () => {
      if (this.#listener === response) this.#listener = undefined;
    });
    openStream(response);
    response.flushHeaders();
    for (const frame of this.#unsent.splice(0)) this.#stream(response, frame);
  }

  override close(): Promise<void> {
    this.#listener?.end();
    this.#listener = undefined;
    return super.close();
  }

  protected route(message: unknown): void {
    if (isAnswer(kindOf(message))) {
      const call = this.calls.get(dig(message, "id"));
      if (call) this.#stream(call.response, frameOf(message));
      this.#finish(dig(message, "id"));
      return;
    }
    // Only progress says which request it is about. For the rest, the newest is the best guess.
    const token = dig(message, "params", "progressToken");
    const open = this.#openCalls();
    const about = open.find(({ progressToken }) => token !== undefined && progressToken === token);
    const response = (about ?? open.at(-1))?.response ?? this.#listener;
    if (response) this.#stream(response, frameOf(message));
    else this.#keep(frameOf(message));
  }

  /** The process is read no further until its host has caught up. */
  #stream(response: ServerResponse, frame: string): void {
    openStream(response);
    response.write(frame);
    const wait = drained(response);
    if (!wait || this.#stalled.has(response)) return;
    const { stdout } = this.server.child;
    this.#stalled.add(response);
    stdout.pause();
    void wait.then(() => this.#stalled.delete(response) && this.#stalled.size === 0 && stdout.resume());
  }

  #keep(frame: string): void {
    const unsent = this.#unsent;
    unsent.push(frame);
    let bytes = unsent.reduce((sum, { length }) => sum + length, 0);
    while (unsent.length > MAX_UNSENT.messages || (unsent.length > 1 && bytes > MAX_UNSENT.bytes)) {
      bytes -= unsent.shift()?.length ?? 0;
    }
  }

  #openCalls(): Call[] {
    return [...this.calls.values()].filter(({ response }) => !response.destroyed);
  }

  #finish(id: unknown): void {
    const response = this.calls.get(id)?.response;
    this.calls.delete(id);
    if (!response || [...this.calls.values()].some((call) => call.response === response)) return;
    openStream(response);
    response.end();
  }
}

/** The one process for every request without a session. Hosts use the same ids, so each request gets a new one. */
export class SharedProcess extends Process {
  #lastId = 0;

  post(text: string, request: unknown, response: ServerResponse): void {
    if (!isObject(request) || requestsIn(request).length === 0) {
      this.write(text);
      response.writeHead(202).end();
      return;
    }
    const id = ++this.#lastId;
    const call = callOf(request, response);
    this.calls.set(id, call);
    const meta = dig(request, "params", "_meta");
    const renamed = { ...request, id };
    this.write(
      stringifyJson(
        call.progressToken === undefined
          ? renamed
          : {
              ...renamed,
              params: { ...(request.params as object), _meta: { ...(meta as object), progressToken: id } },
            },
      ),
    );
    response.on("close", () => {
      const cancellation = { jsonrpc: "2.0", method: "notifications/cancelled", params: { requestId: id } };
      if (this.calls.delete(id)) this.write(stringifyJson(cancellation));
    });
  }

  protected route(message: unknown): void {
    if (!isObject(message)) return;
    const body = message.params ?? message.result;
    const [token, subscription] = [dig(body, "progressToken"), dig(body, "_meta", META.subscriptionId)];
    const id = isAnswer(kindOf(message)) ? message.id : (subscription ?? token ?? this.#onlyCall());
    const call = this.calls.get(id);
    if (!call) return;
    const { response } = call;
    if (subscription !== undefined) (dig(body, "_meta") as JsonObject)[META.subscriptionId] = call.id;
    if (!isAnswer(kindOf(message))) {
      if (token !== undefined) (body as JsonObject).progressToken = call.progressToken;
      this.#stream(response, message);
      return;
    }
    this.calls.delete(id);
    const answer = { ...message, id: call.id };
    if (response.headersSent) this.#stream(response, answer);
    else response.writeHead(statusOf(call, answer), { "Content-Type": JSON_TYPE }).write(stringifyJson(answer));
    response.end();
  }

  /** A host that falls too far behind is cut off, since waiting for it would hold up the others. */
  #stream(response: ServerResponse, message: unknown): void {
    openStream(response);
    if (response.writableLength > DEFAULT_LIMITS.maxStreamBacklogBytes) response.destroy();
    else response.write(frameOf(message));
  }

  /** A log message doesn't name its request, and must not reach another host. */
  #onlyCall(): unknown {
    const ids = [...this.calls].filter(([, { method }]) => method !== "subscriptions/listen");
    return ids.length === 1 ? ids[0]?.[0] : undefined;
  }
}

function statusOf({ method }: Call, answer: unknown): number {
  const code = dig(answer, "error", "code");
  if (code === undefined) return 200;
  // An older server's refusal of the probe must not look like the stateless era's 404.
  if (isStatelessErrorCode(code) || method === "server/discover") return 400;
  return code === ErrorCode.methodNotFound ? 404 : 200;
}
