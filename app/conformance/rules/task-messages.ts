// What a server says in the course of a task: its progress, its questions and its failure.

import { remember } from "../../../protocol/collections/maps.ts";
import { canonicalJson, dig, objectAt, stringifyJson } from "../../../protocol/json/json.ts";
import { briefly } from "../../../protocol/json/problem.ts";
import { isFinished, META, type TaskStatus } from "../../../protocol/mcp/messages.ts";
import { revisionsWith } from "../../../protocol/mcp/revisions.ts";
import { optionName } from "../../../protocol/option-names.ts";
import { isAnswered, resultOf, taskIn } from "../../../protocol/wire/answers.ts";
import type { WireMessage } from "../../../protocol/wire/traffic.ts";
import { answerText, capitalized, nameOfMessage } from "../../driver/describe.ts";
import { fail, gotInstead, type Outcome, pass } from "../outcome.ts";
import { MADE_UP, paramsOf } from "../reading.ts";
import type { Rule } from "../rule.ts";
import { STATELESS } from "./shared.ts";
import { isResumed } from "./streams.ts";
import { dropTask, startTask, statesIn, taskRule } from "./tasks.ts";

const revisions = revisionsWith("coreTasks");
const QUESTIONS = ["elicitation/create", "sampling/createMessage"];
/** Two HTTP streams keep no order between them, so one may lag behind the other by this much. */
const STREAM_LAG_MS = 1000;

function needsTaskThat(does: string): string {
  return `It needs a task that ${does}. Name such a tool with ${optionName("calls")}.`;
}

/** The task whose progress a message reports. */
function taskInProgress(message: WireMessage): string | undefined {
  return message.method === "notifications/progress" ? taskIn(message.call?.response)?.taskId : undefined;
}

const messagesNameTask = taskRule("associating-task-related-messages", {
  id: "tasks/messages-name-task",
  title: "A task's progress and questions name the task",
  revisions,
  fix: `Put \`${META.relatedTask}\` in the \`_meta\` of each request and notification that a task sends.`,
  faults: ["task-progress-omits-task"],
  unseen: () => needsTaskThat("reports progress or asks a question"),
  onMessage(message) {
    const taskId = taskInProgress(message);
    const isQuestion = QUESTIONS.includes(message.method ?? "") && message.http?.sent[0]?.method === "tasks/result";
    if (taskId === undefined && !isQuestion) return undefined;
    const named = dig(paramsOf(message), "_meta", META.relatedTask, "taskId");
    // A question that names another task may just have taken this stream.
    if (isQuestion ? typeof named === "string" : named === taskId) return pass;
    const actual = named === undefined ? "no task" : `the task ${briefly(named)}`;
    return fail(`${capitalized(nameOfMessage(message))} names ${actual}.`, "the id of its task", actual);
  },
});

const progressStops = taskRule("task-progress-notifications", {
  id: "tasks/progress-stops",
  title: "A task that has ended reports no more progress",
  revisions,
  fix: "Send a task's last progress before it becomes completed, failed or cancelled.",
  faults: ["progress-after-task"],
  unseen: () => needsTaskThat("reports progress"),
  onMessage(message, { memory }) {
    const endings = memory(() => new Map<unknown, WireMessage[]>());
    for (const { taskId, status } of statesIn(message)) {
      if (isFinished(status as TaskStatus))
        remember(endings, taskId, [...(endings.get(taskId) ?? []).slice(0, 3), message], 1000);
    }
    const taskId = taskInProgress(message);
    if (taskId === undefined || (message.http && isResumed(message.http))) return undefined;
    const ending = endings
      .get(taskId)
      ?.find(({ http, entry }) => http === message.http || message.entry.at - entry.at > STREAM_LAG_MS);
    return ending ? fail("A task reported progress after it had ended.", "no more", "progress", ending) : pass;
  },
});

const errorMeansFailed = taskRule("task-execution-errors", {
  id: "tasks/error-means-failed",
  title: "A task whose tool reports an error has failed",
  level: "should",
  revisions,
  fix: 'Set the status to "failed" if the result has `isError`.',
  faults: ["complete-task-with-error"],
  unseen: () => needsTaskThat("ends in a tool error"),
  onMessage(message, { memory }) {
    const completed = memory(() => new Map<unknown, WireMessage>());
    for (const { taskId, status } of statesIn(message)) {
      if (status === "completed") remember(completed, taskId, message, 1000);
    }
    const { call } = message;
    if (call?.response !== message || call.method !== "tasks/result" || resultOf(call)?.isError !== true)
      return undefined;
    const state = completed.get(call.params?.taskId);
    return state ? fail("A completed task has a result with isError.", '"failed"', '"completed"', state) : pass;
  },
});

const failureSaysWhy = taskRule("task-execution-errors", {
  id: "tasks/failure-says-why",
  title: "A task that has failed says why",
  level: "should",
  revisions,
  fix: "Give a failed task a `statusMessage`.",
  faults: ["fail-task-silently"],
  unseen: () => needsTaskThat("fails"),
  onAnswer(call) {
    const state = call.method === "tasks/get" ? resultOf(call) : undefined;
    if (state?.status !== "failed") return undefined;
    return state.statusMessage ? pass : fail("A failed task has no statusMessage.", "the cause", "none");
  },
});

const inputKeys = taskRule("", {
  id: "tasks/input-keys-unique",
  title: "A key of `inputRequests` means one request for the whole of a task",
  revisions: STATELESS,
  fix: "Give each new request of a task a key that the task has not used.",
  faults: ["reuse-task-input-key"],
  unseen: () => needsTaskThat("asks for input"),
  onMessage(message, { memory }) {
    const asked = memory(() => new Map<string, { request: unknown; message: WireMessage }>());
    let outcome: Outcome;
    for (const { taskId, inputRequests } of statesIn(message)) {
      for (const [key, request] of Object.entries(objectAt(inputRequests))) {
        const name = stringifyJson([taskId, key]);
        const earlier = asked.get(name);
        // The same request again is no proof: a poll may not show an answer at once.
        if (earlier && canonicalJson(earlier.request) !== canonicalJson(request))
          return fail(
            `A task used the key ${briefly(key)} for two requests.`,
            "a new key",
            briefly(key),
            earlier.message,
          );
        remember(asked, name, { request, message }, 1000);
        outcome = pass;
      }
    }
    return outcome;
  },
});

const ignoresStrayAnswers = taskRule("", {
  id: "tasks/ignores-stray-answers",
  title: "An answer that a task is not waiting for is ignored",
  level: "should",
  revisions: STATELESS,
  fix: "In `tasks/update`, pass over each key of `inputResponses` that is not outstanding.",
  faults: ["refuse-stray-task-answer"],
  async probe(server) {
    const started = await startTask(server);
    if (!started) return undefined;
    const { taskId } = started;
    const inputResponses = { [`${MADE_UP}-key`]: { action: "decline" } };
    const update = await server.request("tasks/update", { taskId, inputResponses });
    const status = resultOf(await server.request("tasks/get", { taskId }))?.status as TaskStatus | undefined;
    await dropTask(server, taskId);
    if (resultOf(update)) return pass;
    // A task that had ended may have refused for that reason.
    if (!isAnswered(update) || !status || isFinished(status)) return undefined;
    return gotInstead("tasks/update with a made-up key", "a result", answerText(update), update);
  },
});

export const TASK_MESSAGE_RULES: Rule[] = [
  messagesNameTask,
  progressStops,
  errorMeansFailed,
  failureSaysWhy,
  inputKeys,
  ignoresStrayAnswers,
];
