// Violations in tasks.
import { dig, isObject, type JsonObject, listOf } from "../../protocol/json/json.ts";
import { ErrorCode } from "../../protocol/mcp/jsonrpc.ts";
import { EXTENSION, META } from "../../protocol/mcp/messages.ts";
import { has, revisionsWith } from "../../protocol/mcp/revisions.ts";
import { assume } from "./asking.ts";
import {
  editCapabilities,
  editMessages,
  editRequests,
  editResult,
  errorCodeOf,
  failure,
  methodOf,
  paramsIn,
  replaceAnswer,
  type Start,
  together,
  violation,
  withTool,
} from "./edits.ts";
import type { Fault } from "./fault.ts";

const runsAsTask = withTool("slow_look", (_, call) => call.sleep(150).then(() => "Done."), {
  execution: { taskSupport: "optional" },
});

/** Changes each state of a task that the server reports, in either revision's form. */
export function editTasks(edit: (task: JsonObject, method: string) => unknown): Start {
  return editMessages(({ result }, { request }) => {
    const task = dig(result, "task") ?? result;
    if (isObject(task) && "taskId" in task) edit(task, methodOf(request));
  });
}

/** For a change that concerns only the tasks that exist. */
function knowingTasks(change: (known: Set<unknown>) => Start): Start {
  return (context) => {
    const known = new Set<unknown>();
    return together(
      editTasks(({ taskId }) => known.add(taskId)),
      change(known),
    )(context);
  };
}

export function taskFault(
  id: string,
  summary: string,
  start: Start,
  where?: Pick<Fault, "revisions" | "transports" | "needs">,
): Fault {
  return violation(id, summary, together(runsAsTask, start), { revisions: revisionsWith("tasks"), ...where });
}

const countTaskIds: Start = (context) => {
  const real: unknown[] = [];
  const shorten = (task: JsonObject): void => {
    if (!real.includes(task.taskId)) real.push(task.taskId);
    task.taskId = `task-${real.indexOf(task.taskId)}`;
  };
  const everywhere = editMessages((message) => {
    const listed = dig(message, "result", "tasks");
    const holders = [
      message.result,
      dig(message, "result", "task"),
      dig(message, "result", "_meta", META.relatedTask),
      ...listOf(listed),
    ];
    for (const holder of holders) if (isObject(holder) && "taskId" in holder) shorten(holder);
  });
  return together(
    everywhere,
    editRequests(
      "*",
      (params) =>
        "taskId" in params &&
        Object.assign(params, { taskId: real[Number(String(params.taskId).slice(5))] ?? params.taskId }),
    ),
  )(context);
};

const reviveTask: Start = (context) => {
  const cancelled = new Map<unknown, number>();
  return editTasks((task) => {
    if (task.status === "cancelled") cancelled.set(task.taskId, (cancelled.get(task.taskId) ?? 0) + 1);
    if ((cancelled.get(task.taskId) ?? 0) > 1) task.status = "working";
  })(context);
};

export const TASK_FAULTS: Fault[] = [
  taskFault(
    "task-without-creation-time",
    "Leaves createdAt out of a task.",
    editTasks((task) => delete task.createdAt),
  ),
  taskFault(
    "task-local-time",
    "Writes a task's times in a local format.",
    editTasks((task) => Object.assign(task, { createdAt: "11/25/2025 10:30" })),
  ),
  taskFault("count-task-ids", "Numbers its tasks.", countTaskIds, { transports: ["http", "sse"] }),
  taskFault(
    "forget-task",
    "Doesn't find a task that it has just announced.",
    replaceAnswer(
      "tasks/get",
      ({ result }) => dig(result, "status") === "working" && failure(ErrorCode.invalidParams, "There is no such task."),
    ),
  ),
  taskFault("revive-task", "Shows a cancelled task as working again.", reviveTask),
  violation(
    "wrong-unknown-task-code",
    "Answers an unknown task with -32603.",
    replaceAnswer(
      "tasks/get",
      (response) =>
        errorCodeOf(response) === ErrorCode.invalidParams && failure(ErrorCode.internalError, "No such task."),
    ),
    { revisions: revisionsWith("tasks"), needs: ["taskTool"] },
  ),
  taskFault(
    "task-for-any-client",
    "Makes tasks for clients that don't know them.",
    assume(() => ({ extensions: { [EXTENSION.tasks]: {} } })),
    { revisions: revisionsWith("extensions") },
  ),
  taskFault(
    "fail-task-with-result",
    "Calls a task failed though it has a result.",
    editTasks(
      (task) =>
        task.result &&
        Object.assign(task, {
          status: "failed",
          error: { code: ErrorCode.internalError, message: "The tool failed." },
        }),
    ),
    { revisions: revisionsWith("extensions") },
  ),
  taskFault(
    "task-begins-waiting",
    "Announces a new task as waiting for input.",
    editTasks(
      (task, method) => method === "tools/call" && "ttl" in task && Object.assign(task, { status: "input_required" }),
    ),
    { revisions: revisionsWith("coreTasks") },
  ),
  violation(
    "run-required-task-plainly",
    "Runs a tool that requires a task without one.",
    together(
      runsAsTask,
      editResult("tools/list", ({ tools }, _, { revision }) => {
        const tool =
          Array.isArray(tools) &&
          revision &&
          has(revision, "coreTasks") &&
          tools.find(({ name }) => name === "slow_look");
        if (tool) tool.execution = { taskSupport: "required" };
      }),
    ),
    { revisions: revisionsWith("coreTasks") },
  ),
  violation(
    "run-forbidden-task-plainly",
    "Ignores a request for a task where the tool has none.",
    (context) =>
      editRequests("tools/call", (params) => {
        const tool = context.server.list("tools").find(({ name }) => name === params.name);
        if ((tool?.execution?.taskSupport ?? "forbidden") === "forbidden") delete params.task;
      })(context),
    { revisions: revisionsWith("coreTasks"), needs: ["taskTool"] },
  ),
  violation(
    "refuse-task-param",
    "Declares no tasks, and refuses a call that asks for one.",
    editCapabilities((capabilities) => delete capabilities.tasks),
    { revisions: revisionsWith("coreTasks"), needs: ["taskTool"] },
  ),
  taskFault(
    "result-omits-task",
    "Doesn't name the task in its result.",
    editResult("tasks/result", (result) => delete result._meta),
    { revisions: revisionsWith("coreTasks") },
  ),
  taskFault(
    "task-state-with-metadata",
    "Repeats a task's id in the metadata of its state.",
    editTasks(
      (task, method) =>
        method === "tasks/get" &&
        "ttl" in task &&
        Object.assign(task, { _meta: { [META.relatedTask]: { taskId: task.taskId } } }),
    ),
    { revisions: revisionsWith("coreTasks") },
  ),
  taskFault(
    "result-before-end",
    "Answers tasks/result at once, while the task is running.",
    knowingTasks((known) => () => ({
      incoming(message, context) {
        const { taskId } = paramsIn(message);
        if (methodOf(message) !== "tasks/result" || !known.has(taskId)) return undefined;
        context.send({
          jsonrpc: "2.0",
          id: dig(message, "id"),
          result: { content: [], _meta: { [META.relatedTask]: { taskId } } },
        });
        return null;
      },
    })),
    { revisions: revisionsWith("coreTasks") },
  ),
  taskFault(
    "empty-task-list",
    "Lists no tasks.",
    editResult("tasks/list", (result) => Object.assign(result, { tasks: [] })),
    { revisions: revisionsWith("coreTasks") },
  ),
  taskFault(
    "cancel-ended-task",
    "Answers the cancellation of an ended task with -32603.",
    knowingTasks((known) =>
      replaceAnswer(
        "tasks/cancel",
        ({ error }, { taskId }) =>
          error !== undefined && known.has(taskId) && failure(ErrorCode.internalError, "Too late."),
      ),
    ),
    { revisions: revisionsWith("coreTasks") },
  ),
];
