import { isObject, type JsonObject } from "../../protocol/json/json.ts";
import { ErrorCode, RpcError, type RpcRequest } from "../../protocol/mcp/jsonrpc.ts";
import {
  type ElicitationRequest,
  type ElicitationResult,
  type InputRequest,
  type LogLevel,
  META,
  type Root,
  type SamplingRequest,
  type SamplingResult,
} from "../../protocol/mcp/messages.ts";
import { has, type Revision } from "../../protocol/mcp/revisions.ts";
import { sleep, startTimer, type Timer } from "../../protocol/time/timers.ts";
import type { Awaitable, Call } from "../definitions.ts";
import { checkAnswer, elicitationQuestion, rootsQuestion, samplingQuestion } from "../features/input.ts";
import { logMessage } from "../features/logging.ts";
import { RoundTrip } from "../features/round-trips.ts";
import { isPromise, optional } from "./async.ts";
import type { Connection } from "./connection.ts";
import { Refusal, toRpcError } from "./errors.ts";
import type { Reply } from "./reply.ts";
import type { Runtime } from "./runtime.ts";

export interface Caller {
  revision: Revision;
  client: Call["client"];
  /** The level that a stateless request asked for. */
  logLevel?: LogLevel;
}

/** Takes what a handler says and asks, once its call has become a task. */
export interface CallTask {
  creationResult(): JsonObject;
  describe(message: string): void;
  notify(method: string, params?: JsonObject): void;
  ask(question: InputRequest, key: string): Promise<unknown>;
  complete(result: JsonObject): void;
  fail(error: RpcError): void;
}

/** A request from its arrival to its answer, or to the end of the task that it became. */
export class RunningCall implements Call {
  readonly connection: Connection;
  readonly request: RpcRequest;
  readonly revision: Revision;
  readonly client: Call["client"];
  readonly reply: Reply;
  roundTrip: RoundTrip | undefined;
  /** Set where the call may become a task. */
  makeTask: (() => CallTask) | undefined;
  readonly #caller: Caller;
  #task: CallTask | undefined;
  #controller: AbortController | undefined;
  #timer: Timer | undefined;
  #isTracked = false;
  #isOver = false;
  /** Reasons for the clock to stand still. */
  #pauses = 0;
  #questions = 0;
  #lastProgress = Number.NEGATIVE_INFINITY;

  constructor(connection: Connection, request: RpcRequest, caller: Caller, reply: Reply) {
    this.connection = connection;
    this.request = request;
    this.revision = caller.revision;
    this.client = caller.client;
    this.reply = reply;
    this.#caller = caller;
  }

  get runtime(): Runtime {
    return this.connection.runtime;
  }

  get sessionId(): string | undefined {
    return this.connection.sessionId;
  }

  get principal(): string | undefined {
    return this.connection.principal;
  }

  get meta(): JsonObject {
    return (this.request.params?._meta as JsonObject | undefined) ?? {};
  }

  get signal(): AbortSignal {
    return this.#aborter().signal;
  }

  progress(progress: number, total?: number, message?: string): void {
    this.#restartClock();
    if (message !== undefined) this.#task?.describe(message);
    const { progressToken } = this.meta;
    const isWanted = typeof progressToken === "string" || typeof progressToken === "bigint";
    // Progress must grow with each notification, so a repeated value only restarts the clock.
    if (!(isWanted || Number.isInteger(progressToken)) || !(progress > this.#lastProgress)) return;
    this.#lastProgress = progress;
    const params = { progressToken, progress, total };
    this.notify("notifications/progress", has(this.revision, "progressMessage") ? { ...params, message } : params);
  }

  log(level: LogLevel, data: unknown, logger?: string): void {
    const threshold = has(this.revision, "setLogLevel") ? this.connection.logLevel : this.#caller.logLevel;
    const params = logMessage(this.runtime, threshold, { level, data, logger });
    if (params) this.notify("notifications/message", params);
  }

  notify(method: string, params?: JsonObject): void {
    if (!this.#isOver) (this.#task ?? this.reply).notify(method, params);
  }

  sleep(ms: number): Promise<void> {
    return optional(sleep(ms, this.signal));
  }

  elicit(request: ElicitationRequest, key?: string): Promise<ElicitationResult> {
    const answer = this.#ask(() => elicitationQuestion(this.revision, this.client.capabilities, request), key);
    return optional(answer as Promise<ElicitationResult>);
  }

  sample(request: SamplingRequest, key?: string): Promise<SamplingResult> {
    const answer = this.#ask(() => samplingQuestion(this.revision, this.client.capabilities, request), key);
    return optional(answer as Promise<SamplingResult>);
  }

  listRoots(key?: string): Promise<Root[]> {
    const answer = this.#ask(() => rootsQuestion(this.revision, this.client.capabilities), key);
    return optional(answer.then(({ roots }) => roots as Root[]));
  }

  disconnect(retryMs = 500): void {
    if (!this.#isOver && !this.#task) this.reply.channel.disconnect?.(retryMs);
  }

  startTask(): void {
    if (this.#isOver || this.#task || !this.makeTask) return;
    this.#task = this.makeTask();
    this.#answer(this.#task.creationResult());
    this.#untrack();
  }

  run(work: () => Awaitable<JsonObject>): void {
    try {
      const result = work();
      if (!isPromise(result)) this.succeed(result);
      else {
        result.then((value) => this.succeed(value)).catch((thrown) => this.fail(thrown));
        this.#track();
      }
    } catch (thrown) {
      this.fail(thrown);
    }
  }

  /** Exempts a call whose job is to wait from the time-out. */
  stopClock(): void {
    this.#pauses++;
    this.#restartClock();
  }

  succeed(result: JsonObject): void {
    if (this.#isOver) return;
    if (!isObject(result)) throw new Error(`The handler of ${this.request.method} must return an object.`);
    this.#isOver = true;
    if (this.#task) this.#task.complete(result);
    else this.#answer(result);
    this.#untrack();
  }

  fail(thrown: unknown): void {
    if (this.#isOver) return;
    this.report(thrown);
    this.#isOver = true;
    const error = toRpcError(thrown, this.revision);
    if (this.#task) this.#task.fail(error);
    else this.reply.fail(this.request.id, error);
    this.#untrack();
  }

  /** Tells the server's owner of a failure. One that follows a cancellation is only the handler stopping. */
  report(thrown: unknown): void {
    if (!this.#isOver && !(thrown instanceof RpcError)) this.runtime.emit("error", thrown);
  }

  /** Stops the handler and sends no answer. */
  cancel(reason: Error): void {
    this.#interrupt(reason, () => {
      if (!this.#task) this.reply.close();
    });
  }

  /** Stops the handler and answers with `error`. */
  abort(error: RpcError): void {
    this.#interrupt(error, () => this.reply.fail(this.request.id, error));
  }

  /** Stops the handler and answers with `result`. */
  suspend(result: JsonObject, reason: Error): void {
    this.#interrupt(reason, () => this.#answer(result));
  }

  #interrupt(reason: Error, answer: () => void): void {
    if (this.#isOver) return;
    this.#isOver = true;
    // The signal goes first, so that open questions are withdrawn while the stream is still there.
    this.#aborter().abort(reason);
    answer();
    this.#untrack();
  }

  #answer(result: JsonObject): void {
    if (!has(this.revision, "resultType")) this.reply.succeed(this.request.id, result);
    else {
      const _meta = { [META.serverInfo]: this.runtime.info, ...(result._meta as JsonObject | undefined) };
      this.reply.succeed(this.request.id, { resultType: "complete", ...result, _meta });
    }
  }

  async #ask(build: () => InputRequest, key: string | undefined): Promise<JsonObject> {
    if (this.#isOver) throw this.signal.reason ?? new Error("The request has been answered; it is too late to ask.");
    const question = build();
    const name = key ?? `${question.method.split("/")[0]}-${++this.#questions}`;
    this.stopClock();
    try {
      return await checkAnswer(question, await this.#send(question, name));
    } finally {
      this.#pauses--;
      this.#restartClock();
    }
  }

  #send(question: InputRequest, key: string): Promise<unknown> {
    if (this.#task) return this.#task.ask(question, key);
    if (has(this.revision, "serverRequests")) {
      return this.connection.request(this.reply, question.method, question.params, this.signal);
    }
    this.roundTrip ??= new RoundTrip(this);
    return this.roundTrip.ask(question, key);
  }

  #aborter(): AbortController {
    this.#controller ??= new AbortController();
    return this.#controller;
  }

  #track(): void {
    if (this.#isOver || this.#task) return;
    this.#isTracked = true;
    this.connection.calls.set(this.request.id, this);
    this.runtime.track(this);
    this.#restartClock();
    if (this.connection.isClosed) this.cancel(new Error("The connection to the client has ended."));
  }

  #untrack(): void {
    if (!this.#isTracked) return;
    this.#isTracked = false;
    clearTimeout(this.#timer);
    this.connection.calls.delete(this.request.id);
    this.runtime.untrack(this);
  }

  #restartClock(): void {
    clearTimeout(this.#timer);
    if (!this.#isTracked || this.#pauses > 0) return;
    const ms = this.runtime.settings.requestTimeoutMs;
    this.#timer = startTimer(ms, () => {
      const message = `${this.request.method} gave no answer or progress for ${ms} ms (requestTimeoutMs), and was cancelled.`;
      this.abort(new Refusal("timeout", ErrorCode.internalError, message));
    });
  }
}
