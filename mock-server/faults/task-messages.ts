// Violations in what a task says while it runs.

import { dig, type JsonObject, objectAt } from "../../protocol/json/json.ts";
import { ErrorCode, notification } from "../../protocol/mcp/jsonrpc.ts";
import { META } from "../../protocol/mcp/messages.ts";
import { revisionsWith } from "../../protocol/mcp/revisions.ts";
import {
  editParams,
  editRequests,
  editResult,
  failure,
  paramsIn,
  replaceAnswer,
  type Start,
  sendBefore,
  together,
  violation,
  withTool,
} from "./edits.ts";
import type { Fault } from "./fault.ts";
import { editTasks, taskFault } from "./tasks.ts";

const PROGRESS = "notifications/progress";
const AS_TASK = { execution: { taskSupport: "optional" } } as const;

const reportsProgress = withTool(
  "busy_look",
  async (_, call) => {
    await call.sleep(100);
    call.progress(1);
    await call.sleep(50);
    return "Done.";
  },
  AS_TASK,
);

const reportsError = withTool(
  "failing_look",
  (_, call) => call.sleep(150).then(() => ({ content: [{ type: "text", text: "It went wrong." }], isError: true })),
  AS_TASK,
);

const asksTwice = withTool(
  "curious_look",
  async (_, call) => {
    await call.sleep(150);
    const requestedSchema = { type: "object", properties: { agreed: { type: "boolean" } } } as const;
    await call.elicit({ message: "Begin?", requestedSchema }, "first");
    await call.elicit({ message: "Go on?", requestedSchema }, "second");
    return "Done.";
  },
  AS_TASK,
);

/** The end and the progress go on one stream, where their order is beyond doubt. */
const progressAfterTask: Start = (context) => {
  let progressToken: unknown;
  let task: JsonObject | undefined;
  return together(
    editRequests("tools/call", (params) => {
      progressToken = params.task && dig(params, "_meta", "progressToken");
    }),
    editTasks((state) => {
      task = state;
    }),
    sendBefore("tasks/result", (request) => {
      const { taskId } = paramsIn(request);
      if (progressToken === undefined || !task || task.taskId !== taskId) return [];
      const progress = { progressToken, progress: Date.now(), _meta: { [META.relatedTask]: { taskId } } };
      return [
        notification("notifications/tasks/status", { ...task, status: "completed" }),
        notification(PROGRESS, progress),
      ];
    }),
  )(context);
};

const reuseInputKey: Start = (context) => {
  let realKey = "";
  return together(
    editTasks((task) => {
      const [first] = Object.entries(objectAt(task.inputRequests));
      if (!first) return;
      realKey = first[0];
      task.inputRequests = { question: first[1] };
    }),
    editRequests("tasks/update", (params) => {
      const answer = dig(params, "inputResponses", "question");
      if (answer) params.inputResponses = { [realKey]: answer };
    }),
  )(context);
};

function hideFailure(task: JsonObject): void {
  if (task.status === "failed") task.status = "completed";
}

export const TASK_MESSAGE_FAULTS: Fault[] = [
  violation(
    "task-progress-omits-task",
    "Doesn't name the task in its progress.",
    together(
      reportsProgress,
      editParams(PROGRESS, (params) => delete params._meta),
    ),
    { revisions: revisionsWith("coreTasks") },
  ),
  taskFault("progress-after-task", "Reports progress for a task that has ended.", progressAfterTask, {
    revisions: revisionsWith("coreTasks"),
  }),
  violation(
    "complete-task-with-error",
    "Calls a task completed though its tool reported an error.",
    together(
      reportsError,
      editTasks(hideFailure),
      editParams("notifications/tasks/status", hideFailure),
      editResult("tasks/list", ({ tasks }) => Array.isArray(tasks) && tasks.forEach(hideFailure)),
    ),
    { revisions: revisionsWith("coreTasks") },
  ),
  violation(
    "fail-task-silently",
    "Doesn't say why a task failed.",
    together(
      reportsError,
      editTasks((task) => delete task.statusMessage),
    ),
    { revisions: revisionsWith("coreTasks") },
  ),
  violation("reuse-task-input-key", "Gives each question of a task the same key.", together(asksTwice, reuseInputKey), {
    revisions: revisionsWith("extensions"),
  }),
  taskFault(
    "refuse-stray-task-answer",
    "Refuses an answer that a task is not waiting for.",
    replaceAnswer("tasks/update", () => failure(ErrorCode.invalidParams, "Nothing was asked.")),
    { revisions: revisionsWith("extensions") },
  ),
];
