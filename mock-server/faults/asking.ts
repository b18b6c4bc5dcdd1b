// Violations in what the server asks of the client, and in tasks.
import { dig, isObject, type JsonObject } from "../../protocol/json.ts";
import { ErrorCode } from "../../protocol/jsonrpc.ts";
import { EXTENSION, META } from "../../protocol/messages.ts";
import { has, revisionsWith } from "../../protocol/revisions.ts";
import {
  editCapabilities,
  editMessages,
  editRequests,
  editResult,
  errorCodeOf,
  failure,
  methodOf,
  notification,
  paramsOf,
  replaceAnswer,
  type Start,
  sendBefore,
  success,
  together,
  violation,
  withTool,
} from "./edits.ts";
import type { Fault } from "./fault.ts";
import { editResponse } from "./http-edits.ts";

const STATELESS = { revisions: revisionsWith("inputRequired") };
const WITH_URLS = { revisions: revisionsWith("urlElicitation") };
const QUESTION = {
  messages: [{ role: "user" as const, content: { type: "text" as const, text: "Hello?" } }],
  maxTokens: 10,
};
const TOOL_USE = { role: "assistant", content: { type: "tool_use", id: "use-1", name: "search", input: {} } };

const asksModel = withTool("consult_model", async (_, call) => (await call.sample(QUESTION)).model);
const asksTwice = withTool(
  "consult_twice",
  async (_, call) => `${(await call.sample(QUESTION, "first")).model}, ${(await call.listRoots("second")).length}`,
);
const runsAsTask = withTool("slow_look", (_, call) => call.sleep(150).then(() => "Done."), {
  execution: { taskSupport: "optional" },
});

function opensPage(url: string): Start {
  return together(
    withTool(
      "show_page",
      async (_, call) =>
        (await call.elicit({ mode: "url", message: "Open this?", url: "https://example.com/" })).action,
    ),
    editQuestions((params) => params.url && Object.assign(params, { url })),
  );
}

/** Changes the params of a question, whether it goes as a request or inside a result. */
function editQuestions(edit: (params: JsonObject) => unknown): Start {
  return editMessages((message) => {
    const inResult = dig(message, "result", "inputRequests");
    const questions = isObject(inResult)
      ? Object.values(inResult)
      : "id" in message && "method" in message
        ? [message]
        : [];
    for (const question of questions) edit(paramsOf(question));
  });
}

/** Has the server believe in capabilities that the client didn't declare. */
function assume(extra: (declared: JsonObject) => JsonObject | false): Start {
  return editRequests("*", (params) => {
    const declared = params.capabilities ?? dig(params, "_meta", META.clientCapabilities);
    if (isObject(declared)) Object.assign(declared, extra(declared));
  });
}

/** Changes each state of a task that the server reports, in either revision's form. */
function editTasks(edit: (task: JsonObject, method: string) => unknown): Start {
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

function taskFault(id: string, summary: string, start: Start, where?: Pick<Fault, "revisions" | "transports">): Fault {
  return violation(id, summary, together(runsAsTask, start), where);
}

function onRetry(answer: (params: JsonObject, response: JsonObject) => boolean, outcome: JsonObject): Start {
  return together(
    asksModel,
    replaceAnswer(
      "tools/call",
      (response, params) => isObject(params.inputResponses) && answer(params, response) && outcome,
    ),
  );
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
      ...(Array.isArray(listed) ? listed : []),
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

export const ASKING_FAULTS: Fault[] = [
  violation(
    "ask-undeclared",
    "Samples whether or not the client declares it.",
    together(
      asksModel,
      assume(() => ({ sampling: {} })),
    ),
  ),
  violation(
    "ask-undeclared-mode",
    "Sends a URL elicitation to a client that only has forms.",
    together(
      opensPage("https://example.com/"),
      assume(({ elicitation }) => isObject(elicitation) && { elicitation: { form: {}, url: {} } }),
    ),
  ),
  violation(
    "include-context",
    "Asks for other servers' context from a client that doesn't offer it.",
    together(
      asksModel,
      editQuestions((params) => params.messages && Object.assign(params, { includeContext: "allServers" })),
    ),
  ),
  violation(
    "unanswered-tool-use",
    "Samples with a tool use that has no result.",
    together(
      asksModel,
      editQuestions(({ messages }) => Array.isArray(messages) && messages.unshift(TOOL_USE)),
    ),
    WITH_URLS,
  ),
  violation(
    "sampling-without-max-tokens",
    "Samples without maxTokens.",
    together(
      asksModel,
      editQuestions((params) => delete params.maxTokens),
    ),
  ),
  violation(
    "elicit-password",
    "Asks for a password in a form.",
    withTool(
      "sign_in",
      async (_, call) =>
        (
          await call.elicit({
            message: "Sign in",
            requestedSchema: { type: "object", properties: { password: { type: "string" } } },
          })
        ).action,
    ),
  ),
  violation("elicit-relative-url", "Elicits with a bare path as the address.", opensPage("/connect")),
  violation("elicit-http-url", "Elicits with an http address.", opensPage("http://example.com/connect")),
  violation(
    "complete-unknown-elicitation",
    "Announces the end of an elicitation that it never started.",
    sendBefore("prompts/get", (_, { revision }) =>
      revision && has(revision, "elicitationIds")
        ? [notification("notifications/elicitation/complete", { elicitationId: "never-started" })]
        : [],
    ),
  ),

  violation(
    "missing-capability-with-200",
    "Sends -32021 with HTTP 200.",
    together(
      asksModel,
      editResponse(
        async (response) =>
          response.status === 400 && (await response.clone().text()).includes("-32021") && { status: 200 },
      ),
    ),
    { transports: ["http"] },
  ),
  violation(
    "input-required-for-list",
    "Asks for input before listing its templates.",
    replaceAnswer(
      "resources/templates/list",
      ({ result }, _, context) =>
        dig(result, "resultType") !== undefined &&
        success({ resultType: "input_required", requestState: "1" }, context),
    ),
  ),
  violation(
    "empty-input-required",
    "Asks for input without saying what.",
    replaceAnswer(
      "prompts/get",
      ({ result }, _, context) =>
        dig(result, "resultType") !== undefined && success({ resultType: "input_required" }, context),
    ),
  ),
  violation(
    "fail-on-missing-input",
    "Fails a retry that lacks an answer.",
    onRetry(
      ({ inputResponses }) => Object.keys(inputResponses as JsonObject).length === 0,
      failure(ErrorCode.invalidParams, "An answer is missing."),
    ),
  ),
  violation(
    "fail-on-extra-input",
    "Fails a retry that has an answer too many.",
    onRetry(
      ({ inputResponses }) => Object.keys(inputResponses as JsonObject).length > 1,
      failure(ErrorCode.invalidParams, "Unknown answer."),
    ),
  ),
  violation(
    "trust-request-state",
    "Carries on with a requestState that was altered.",
    together(
      asksTwice,
      replaceAnswer(
        "tools/call",
        (response, { requestState }, context) =>
          requestState !== undefined &&
          errorCodeOf(response) === ErrorCode.invalidParams &&
          success({ content: [] }, context),
      ),
    ),
    STATELESS,
  ),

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
  ),
  taskFault(
    "task-for-any-client",
    "Makes tasks for clients that don't know them.",
    assume(() => ({ extensions: { [EXTENSION.tasks]: {} } })),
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
  ),
  taskFault(
    "task-begins-waiting",
    "Announces a new task as waiting for input.",
    editTasks(
      (task, method) => method === "tools/call" && "ttl" in task && Object.assign(task, { status: "input_required" }),
    ),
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
  ),
  violation(
    "run-forbidden-task-plainly",
    "Ignores a request for a task where the tool has none.",
    editRequests("tools/call", (params) => params.name !== "brew" && delete params.task),
  ),
  violation(
    "refuse-task-param",
    "Declares no tasks, and refuses a call that asks for one.",
    editCapabilities((capabilities) => delete capabilities.tasks),
  ),
  taskFault(
    "result-omits-task",
    "Doesn't name the task in its result.",
    editResult("tasks/result", (result) => delete result._meta),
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
  ),
  taskFault(
    "result-before-end",
    "Answers tasks/result at once, while the task is running.",
    knowingTasks((known) => () => ({
      incoming(message, context) {
        const { taskId } = paramsOf(message);
        if (methodOf(message) !== "tasks/result" || !known.has(taskId)) return undefined;
        context.send({
          jsonrpc: "2.0",
          id: dig(message, "id"),
          result: { content: [], _meta: { [META.relatedTask]: { taskId } } },
        });
        return null;
      },
    })),
  ),
  taskFault(
    "empty-task-list",
    "Lists no tasks.",
    editResult("tasks/list", (result) => Object.assign(result, { tasks: [] })),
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
  ),
];
