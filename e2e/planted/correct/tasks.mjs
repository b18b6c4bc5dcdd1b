import { randomUUID } from "node:crypto";
import { page } from "./features.mjs";
import { does, meta, refuse, revision } from "./setup.mjs";

export const HAS_TASKS = revision === "2025-11-25";

const now = () => new Date().toISOString();
const moveTo = (task, status) => Object.assign(task, { status, lastUpdatedAt: now() });

export function startTask({ peer }, run) {
  const task = { taskId: randomUUID(), createdAt: now(), ttl: null, pollInterval: 100 };
  const entry = { task: moveTo(task, "working") };
  entry.outcome = new Promise((resolve) => {
    entry.settle = resolve;
    void run().then((result) => {
      if (task.status === "working") moveTo(task, "completed");
      resolve(result);
    });
  });
  peer.tasks.set(task.taskId, entry);
  return { task };
}

const find = ({ peer, params }) => peer.tasks.get(params.taskId) ?? refuse("task", "No such task");

async function result(call) {
  const { task, outcome } = find(call);
  const value = (await outcome) ?? refuse("task cancelled", "The task was cancelled");
  return { ...value, _meta: { [meta("related-task")]: { taskId: task.taskId } } };
}

function cancel(call) {
  const { task, settle } = find(call);
  if (task.status !== "working" && does("task ended")) refuse("task ended", `The task is already ${task.status}`);
  settle();
  return moveTo(task, "cancelled");
}

function list({ peer, params }) {
  const tasks = [...peer.tasks.values()].map(({ task }) => task);
  return page("tasks", tasks, params.cursor, 20);
}

export const taskMethods = HAS_TASKS
  ? { "tasks/get": (call) => find(call).task, "tasks/result": result, "tasks/cancel": cancel, "tasks/list": list }
  : {};
