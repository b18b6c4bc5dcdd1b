// The life of a task, as both the core feature of 2025-11-25 and the later extension have it.

import { remember } from "../../../protocol/collections/maps.ts";
import { dig, isObject, type JsonObject } from "../../../protocol/json/json.ts";
import { briefly } from "../../../protocol/json/problem.ts";
import { declares } from "../../../protocol/mcp/declares.ts";
import { ErrorCode } from "../../../protocol/mcp/jsonrpc.ts";
import { EXTENSION, isFinished, META, type TaskStatus } from "../../../protocol/mcp/messages.ts";
import { has, since } from "../../../protocol/mcp/revisions.ts";
import { optionName } from "../../../protocol/option-names.ts";
import { codeOf, isAnswered, resultOf, taskIn } from "../../../protocol/wire/answers.ts";
import type { WireCall, WireMessage } from "../../../protocol/wire/traffic.ts";
import { answerText, capitalized, nameOf, nameOfMessage } from "../../driver/describe.ts";
import {
  exposes,
  fail,
  gotInstead,
  lowered,
  notApplicable,
  notChecked,
  type Outcome,
  pass,
  worstOf,
} from "../outcome.ts";
import { MADE_UP, objectsIn, paramsOf } from "../reading.ts";
import { type Rule, rule } from "../rule.ts";
import { reportsProgress } from "../run/reruns.ts";
import type { Subject, ToolRun } from "../run/subject.ts";
import { callOnce, quickestRun, runTool, taskSupportOf } from "../run/tool-calls.ts";
import { isIsoTime } from "./content.ts";
import { breaksCall } from "./grounds.ts";
import {
  countsUp,
  expectCode,
  hasCredentials,
  STATELESS,
  TASKS_EXTENSION,
  unlessInternal,
  whyGuessable,
} from "./shared.ts";

const needsTask = (): string =>
  `No tool that was called ran as a task. Name one that does with ${optionName("calls")}.`;
const WITH_TASKS = since("2025-11-25");
const DECLARED = `extensions.${EXTENSION.tasks}`;

export function offersTasks(server: Subject): boolean {
  return server.declares(has(server.revision, "coreTasks") ? "tasks" : DECLARED);
}

/** A tool that will run as a task. */
function taskTool(server: Subject, fits: (run: ToolRun) => boolean = () => true): ToolRun | undefined {
  const canBeTask = ({ tool, calls }: ToolRun): unknown =>
    taskIn(calls.at(-1)?.response) || ["optional", "required"].includes(taskSupportOf(server, tool) as string);
  return quickestRun(server, (run) => canBeTask(run) && fits(run));
}

/** Starts a task and leaves it running. */
export async function startTask(server: Subject): Promise<{ call: WireCall; taskId: string } | undefined> {
  const run = taskTool(server);
  const call = run && (await callOnce(server, run, { params: has(server.revision, "coreTasks") ? { task: {} } : {} }));
  const task = taskIn(call?.response);
  return call && task && { call, taskId: task.taskId };
}

export async function dropTask(server: Subject, taskId: string): Promise<WireCall | undefined> {
  const canCancel = !has(server.revision, "coreTasks") || server.declares("tasks.cancel");
  return canCancel ? server.request("tasks/cancel", { taskId }) : undefined;
}

/** Every state of a task that a message reports. */
export function statesIn(message: WireMessage): JsonObject[] {
  const created = taskIn(message);
  if (created) return [created];
  if (message.method === "notifications/tasks/status" || message.method === "notifications/tasks")
    return [paramsOf(message)];
  const result = message.call?.response === message && resultOf(message.call);
  if (!result) return [];
  if (message.call?.method === "tasks/list") return objectsIn(result.tasks);
  return /^tasks\/(get|cancel)$/.test(message.call?.method ?? "") && result.status !== undefined ? [result] : [];
}

export function taskRule(
  anchor: string,
  about: Omit<Parameters<typeof rule>[0], "spec" | "revisions" | "level"> & Partial<Rule>,
): Rule {
  const { probe } = about;
  return rule({
    level: "must",
    revisions: WITH_TASKS,
    spec: { "2025-11-25": `basic/utilities/tasks#${anchor}`, "2026-07-28": TASKS_EXTENSION },
    unseen: needsTask,
    ...about,
    async probe(server): Promise<Outcome> {
      if (!offersTasks(server)) return notApplicable("The server doesn't declare tasks.");
      return (await probe?.(server)) ?? undefined;
    },
  });
}

const retrievable = taskRule("getting-tasks", {
  id: "tasks/retrievable",
  title: "A task that was just created can be asked about",
  fix: "Store the task before announcing it.",
  faults: ["forget-task"],
  async probe(server) {
    // Other rules judge how a task fails and reports progress, so a tool that does either runs as one too.
    const kinds = [undefined, reportsProgress, ({ outcome }: ToolRun) => outcome.outcome === "errored"];
    for (const run of new Set(kinds.map((fits) => taskTool(server, fits)))) {
      if (run && !taskIn(run.calls.at(-1)?.response))
        await runTool(server, run, { params: { task: {} }, meta: { progressToken: `task-${server.wire.nextId()}` } });
    }
  },
  onAnswer(call, { memory }) {
    const fresh = memory(() => new Map<unknown, WireCall>());
    const created = taskIn(call.response);
    if (created) remember(fresh, created.taskId, call, 256);
    const creation = call.method === "tasks/get" && isAnswered(call) && fresh.get(call.params?.taskId);
    // That is the answer to a request without the extension, whatever task it names.
    if (codeOf(call) === ErrorCode.missingClientCapability) return undefined;
    if (call.method.startsWith("tasks/")) fresh.delete(call.params?.taskId);
    // After its time to live, a task may be gone.
    if (!creation || call.request.entry.at - creation.request.entry.at > 1000) return undefined;
    return resultOf(call)
      ? pass
      : unlessInternal(
          call,
          gotInstead("tasks/get for a task that was just created", "the task", answerText(call), creation),
        );
  },
});

const finalStays = taskRule("task-status-lifecycle", {
  id: "tasks/final-status-stays",
  title: "A task that has ended stays as it ended",
  level: { "2025-11-25": "must", "2026-07-28": "advice" },
  fix: "Never change the status of a task that is completed, failed or cancelled.",
  faults: ["revive-task"],
  async probe(server) {
    const started = await startTask(server);
    if (!started) return;
    await dropTask(server, started.taskId);
    await server.wire.pause(Math.min(200, (taskTool(server)?.durationMs ?? 0) + server.wire.graceMs));
    for (let round = 0; round < 2; round++) await server.request("tasks/get", { taskId: started.taskId });
  },
  onMessage(message, { memory }) {
    const ended = memory(() => new Map<unknown, { status: unknown; message: WireMessage }>());
    let outcome: Outcome;
    for (const { taskId, status } of statesIn(message)) {
      const earlier = ended.get(taskId);
      // Only the answer to a request that was sent afterwards is sure to be newer.
      const isNewer =
        earlier && message.kind === "result" && (message.call?.request.entry.seq ?? 0) > earlier.message.entry.seq;
      if (isNewer && status !== earlier.status)
        return fail(
          `A task went from ${briefly(earlier.status)} to ${briefly(status)}.`,
          briefly(earlier.status),
          briefly(status),
          earlier.message,
        );
      if (isNewer) outcome = pass;
      if (!earlier && isFinished(status as TaskStatus)) remember(ended, taskId, { status, message }, 1000);
    }
    return outcome;
  },
});

const timestamps = taskRule("ttl-and-resource-management", {
  id: "tasks/timestamps",
  title: "A task's times are in ISO 8601",
  fix: "Write `createdAt` and `lastUpdatedAt` like `2025-11-25T10:30:00Z`.",
  faults: ["task-local-time"],
  onMessage(message) {
    const times = statesIn(message).flatMap(({ createdAt, lastUpdatedAt }) => [createdAt, lastUpdatedAt]);
    const bad = times.find((time) => typeof time === "string" && !isIsoTime(time));
    if (bad === undefined) return times.length > 0 ? pass : undefined;
    return fail(
      `${capitalized(nameOfMessage(message))} has the time ${briefly(bad)}.`,
      "an ISO 8601 time",
      briefly(bad),
    );
  },
});

const taskIds = taskRule("task-id-requirements", {
  id: "tasks/unguessable-ids",
  title: "Task ids are unique and can't be guessed",
  fix: "Make each id from a secure random source, such as a UUID.",
  faults: ["count-task-ids"],
  onAnswer(call, { memory, revision }) {
    const notes = memory((): { last?: string } => ({}));
    const { last } = notes;
    const id = taskIn(call.response)?.taskId;
    if (id === undefined) return undefined;
    notes.last = id;
    const why = id === last ? "was issued twice" : whyGuessable(last === undefined ? [id] : [id, last]);
    if (!why) return pass;
    const { http, conversation } = call.request;
    // In the core feature, ids need only differ where tasks are bound to a user, or to a process of one user.
    if (id !== last && has(revision, "coreTasks") && (!http || hasCredentials(http)))
      return http
        ? notChecked(`The task id ${briefly(id)} ${why}, which is legal if tasks are bound to their caller.`)
        : pass;
    const failure = fail(`The task id ${briefly(id)} ${why}.`, "a unique, random id", briefly(id));
    const isOpenToAll = http && !hasCredentials(http) && conversation.transport === "http" && !conversation.sessionId;
    if (last !== undefined && countsUp(last, id)) return isOpenToAll ? exposes(failure) : failure;
    // How much chance lies behind a longer id is a guess.
    return id === last || id.length < 8 ? failure : lowered(failure, "advice");
  },
});

const unknownTask = taskRule("protocol-errors", {
  id: "tasks/unknown-task",
  title: "An unknown task gets -32602",
  fix: "Answer an id or a cursor that the server doesn't know with the error -32602.",
  faults: ["wrong-unknown-task-code"],
  yieldsTo: ["jsonrpc/envelope"],
  async probe(server) {
    const isCore = has(server.revision, "coreTasks");
    const methods = [
      "tasks/get",
      ...(isCore ? ["tasks/result"] : []),
      ...["cancel", "list"].filter((name) => isCore && server.declares(`tasks.${name}`)).map((name) => `tasks/${name}`),
    ];
    const outcomes: Outcome[] = [];
    for (const method of methods) {
      const key = method === "tasks/list" ? "cursor" : "taskId";
      const call = await server.request(method, { [key]: `${MADE_UP}-task` });
      const isOffered = codeOf(call) !== ErrorCode.methodNotFound || method === "tasks/get";
      if (isAnswered(call) && isOffered)
        outcomes.push(expectCode(call, ErrorCode.invalidParams, `${method} with a made-up ${key}`));
    }
    return worstOf(outcomes);
  },
});

const onlyIfDeclared = taskRule("", {
  id: "tasks/only-for-declaring-clients",
  title: "Tasks are only for a request that declares the extension",
  revisions: STATELESS,

  fix: "Without the extension in the request's capabilities, run the call to its end or answer with -32021, and answer `tasks/*` with -32021.",
  faults: ["task-for-any-client"],
  async probe(server) {
    const options = { meta: { [META.clientCapabilities]: {} } };
    const run = taskTool(server);
    if (run) await callOnce(server, run, options);
    const started = await startTask(server);
    const call = await server.request("tasks/get", { taskId: started?.taskId ?? `${MADE_UP}-task` }, options);
    if (started) await dropTask(server, started.taskId);
    else if (codeOf(call) === ErrorCode.invalidParams)
      return notChecked(`A made-up task is wrong in two ways, and either may be reported. ${needsTask()}`);
    return isAnswered(call)
      ? expectCode(
          call,
          ErrorCode.missingClientCapability,
          "tasks/get from a client that doesn't declare the extension",
        )
      : undefined;
  },
  onAnswer(call) {
    if (!taskIn(call.response)) return undefined;
    const isWelcome =
      call.method === "tools/call" && declares(dig(call.params, "_meta", META.clientCapabilities), DECLARED);
    return isWelcome
      ? pass
      : breaksCall(
          fail(
            `${nameOf(call)} became a task, which that request didn't allow.`,
            "an ordinary result, or -32021",
            "a task",
          ),
          call,
        );
  },
});

const failedMeansError = taskRule("", {
  id: "tasks/failed-means-protocol-error",
  title: "A task whose tool reports an error is completed, not failed",
  revisions: STATELESS,

  fix: 'Use "failed" only for a JSON-RPC error. A result with `isError` is "completed".',
  faults: ["fail-task-with-result"],
  onMessage(message) {
    const [state] = statesIn(message).filter(({ status }) => status === "failed" || status === "completed");
    if (!state) return undefined;
    return state.status === "failed" && isObject(state.result)
      ? fail('A task has the status "failed" and a result.', '"completed"', '"failed"')
      : pass;
  },
});

export const TASK_RULES: Rule[] = [
  retrievable,
  finalStays,
  timestamps,
  taskIds,
  unknownTask,
  onlyIfDeclared,
  failedMeansError,
];
