// Follows a request to its final result, through `input_required` round trips and tasks.

import { dig, isObject, type JsonObject, objectAt, stringifyJson } from "../../protocol/json/json.ts";
import { RpcError } from "../../protocol/mcp/jsonrpc.ts";
import { isFinished, type Task } from "../../protocol/mcp/messages.ts";
import { has } from "../../protocol/mcp/revisions.ts";
import { sleep } from "../../protocol/time/timers.ts";
import { cancelled } from "./channel.ts";
import type { ClientContext } from "./context.ts";
import type { ClientEra, EraRequestOptions } from "./eras/era.ts";
import { ConnectionError } from "./errors.ts";
import { answerInputRequests } from "./input.ts";
import type { CallOptions } from "./options.ts";
import { backoffMs } from "./waiting.ts";

const MAX_ROUND_TRIPS = 100;
const DEFAULT_POLL_MS = 1000;
const SHORTEST_POLL_MS = 20;

type Options = CallOptions & EraRequestOptions;

export async function follow(
  context: ClientContext,
  era: ClientEra,
  method: string,
  params: JsonObject,
  options: Options,
): Promise<JsonObject> {
  const { revision } = era.server;
  let result = await era.request(method, params, options);
  if (has(revision, "coreTasks") && params.task !== undefined && isTask(result.task)) {
    return followTask(context, era, result.task, options);
  }
  if (!has(revision, "resultType")) return result;

  for (let round = 0; result.resultType === "input_required"; round++) {
    if (round >= MAX_ROUND_TRIPS) {
      throw new ConnectionError("protocol", `The server still wants input after ${MAX_ROUND_TRIPS} round trips.`);
    }
    const { inputRequests, requestState } = result;
    const requests = isObject(inputRequests) ? Object.entries(inputRequests) : [];
    const answers = await interruptibly(era, options, async (signal) => {
      if (requests.length > 0) return { inputResponses: await answerInputRequests(context, requests, signal, options) };
      // State alone means "ask again later".
      await sleep(backoffMs(round), signal);
      return {};
    });
    result = await era.request(method, { ...params, ...answers, requestState }, options);
  }

  if (result.resultType === "task" && isTask(result)) return followTask(context, era, result, options);
  if (result.resultType === undefined || result.resultType === "complete") return result;
  const type = stringifyJson(result.resultType);
  throw new ConnectionError("protocol", `The result of ${method} has a resultType that can't be followed: ${type}.`);
}

function isTask(value: unknown): value is Task & JsonObject {
  return typeof dig(value, "taskId") === "string";
}

/** Work between requests also ends when the caller cancels or the connection closes. */
function interruptibly<T>(era: ClientEra, options: Options, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  return era.channel.jobs.run(options.signal, (signal, stop) =>
    work(signal)
      .catch((error: unknown) => {
        throw signal.aborted ? (era.channel.closedBy ?? cancelled(signal)) : error;
      })
      .finally(stop),
  );
}

async function watchingTask(
  era: ClientEra,
  task: Task,
  options: Options,
  work: (signal: AbortSignal) => Promise<JsonObject>,
): Promise<JsonObject> {
  options.onTask?.(task);
  try {
    return await interruptibly(era, options, work);
  } catch (error) {
    if (options.signal?.aborted) {
      // The task may have ended meanwhile, and either way the caller has stopped waiting.
      era.channel.finishBeforeClosing(era.request("tasks/cancel", { taskId: task.taskId }, {}).catch(() => {}));
    }
    throw error;
  }
}

/** Waits for a task to end, and gives the result of the request that made it. */
export function followTask(context: ClientContext, era: ClientEra, task: Task, options: Options): Promise<JsonObject> {
  return watchingTask(era, task, options, (signal) =>
    has(era.server.revision, "coreTasks")
      ? awaitCoreTask(era, task, { ...options, signal })
      : awaitExtensionTask(context, era, task, { ...options, signal }),
  );
}

async function poll(era: ClientEra, last: Task, options: Options & { signal: AbortSignal }): Promise<Task> {
  const asked = last.pollIntervalMs ?? last.pollInterval;
  await sleep(typeof asked === "number" ? Math.max(asked, SHORTEST_POLL_MS) : DEFAULT_POLL_MS, options.signal);
  const { signal, timeoutMs } = options;
  const task = await era.request("tasks/get", { taskId: last.taskId }, { signal, timeoutMs });
  if (!isTask(task)) throw new ConnectionError("protocol", "The result of tasks/get is not a task.");
  options.onTask?.(task);
  return task;
}

/** 2025-11-25: `tasks/result` waits for the end, and its stream carries whatever the server needs to ask. */
async function awaitCoreTask(
  era: ClientEra,
  first: Task,
  options: Options & { signal: AbortSignal },
): Promise<JsonObject> {
  const { signal } = options;
  const params = { taskId: first.taskId };
  let early: Promise<JsonObject> | undefined;
  let task = first;
  while (!isFinished(task.status)) {
    if (task.status === "input_required" && !early) {
      early = era.request("tasks/result", params, { signal, timeoutMs: Infinity, maxTimeoutMs: Infinity });
      early.catch(() => {});
    }
    task = await poll(era, task, options);
  }
  if (task.status === "cancelled") throw taskCancelled(task);
  return early ?? era.request("tasks/result", params, { signal, timeoutMs: options.timeoutMs });
}

/** The extension: `tasks/get` holds the questions and the outcome, and `tasks/update` takes the answers. */
async function awaitExtensionTask(
  context: ClientContext,
  era: ClientEra,
  first: Task,
  options: Options & { signal: AbortSignal },
): Promise<JsonObject> {
  const { signal, timeoutMs } = options;
  const answered = new Set<string>();
  // The result that announces a task has no outcome, even if it has ended.
  let task = isFinished(first.status) ? { ...first, pollIntervalMs: 0 } : first;
  do {
    task = await poll(era, task, options);
    const asked = task.status === "input_required" ? objectAt(task.inputRequests) : {};
    const requests = Object.entries(asked).filter(([key]) => !answered.has(key));
    if (requests.length === 0) continue;
    const inputResponses = await answerInputRequests(context, requests, signal, options);
    for (const [key] of requests) answered.add(key);
    await era.request("tasks/update", { taskId: task.taskId, inputResponses }, { signal, timeoutMs });
  } while (!isFinished(task.status));

  if (task.status === "cancelled") throw taskCancelled(task);
  if (task.status === "failed") throw RpcError.received(task.error ?? task.statusMessage);
  if (isObject(task.result)) return task.result;
  throw new ConnectionError("protocol", "The task is completed, but has no result.");
}

function taskCancelled({ statusMessage }: Task): ConnectionError {
  return new ConnectionError("cancelled", `The task was cancelled${statusMessage ? `: ${statusMessage}` : "."}`);
}
