// What only the tasks of 2025-11-25 have.
import { dig } from "../../../protocol/json/json.ts";
import { briefly } from "../../../protocol/json/problem.ts";
import { declares } from "../../../protocol/mcp/declares.ts";
import { ErrorCode } from "../../../protocol/mcp/jsonrpc.ts";
import { isFinished, META, type TaskStatus } from "../../../protocol/mcp/messages.ts";
import { revisionsWith } from "../../../protocol/mcp/revisions.ts";
import { codeOf, isAnswered, resultOf, taskIn } from "../../../protocol/wire/answers.ts";
import type { WireCall } from "../../../protocol/wire/traffic.ts";
import { answerText, nameOf } from "../../driver/describe.ts";
import { fail, gotInstead, notApplicable, pass } from "../outcome.ts";
import { answersTo, finalResultOf, objectsIn } from "../reading.ts";
import { type Context, type Rule, rule } from "../rule.ts";
import { callOnce, quickestRun, taskSupportOf } from "../run/tool-calls.ts";
import { resultProblems } from "./shapes.ts";
import { expectCode, expectNoProblems, needsCall, unlessInternal } from "./shared.ts";
import { dropTask, startTask, taskRule } from "./tasks.ts";

const revisions = revisionsWith("coreTasks");
const AS_TASK = { params: { task: {} } };
const MAX_TASK_PAGES = 20;

function supportOf({ params }: WireCall, { catalog, conversation }: Context): unknown {
  const tool =
    declares(conversation.serverCapabilities, "tasks.requests.tools.call") && catalog.find("tools", params?.name);
  return tool ? (dig(tool, "execution", "taskSupport") ?? "forbidden") : undefined;
}

const ignoredIfUndeclared = rule({
  id: "tasks/ignored-if-undeclared",
  title: "A server without tasks runs a call that asks for one in the ordinary way",
  // The text says MUST, but it also forbids clients to ask, so no conforming client can ever be let down.
  level: "advice",
  revisions,
  spec: "basic/utilities/tasks#task-support-and-handling",
  fix: "Pass over `task` in the params, or declare `tasks.requests.tools.call`.",
  faults: ["refuse-task-param"],
  needs: "tools",
  unseen: needsCall,
  async probe(server) {
    if (server.declares("tasks.requests.tools.call")) return notApplicable("The server declares tasks for tool calls.");
    const run = quickestRun(server, ({ calls: [call], isReadOnly }) => isReadOnly && call && finalResultOf(call));
    const call = run && (await callOnce(server, run, AS_TASK));
    if (!call || !isAnswered(call)) return undefined;
    const actual = taskIn(call.response) ? "a task" : answerText(call);
    return finalResultOf(call)
      ? pass
      : fail(
          `${nameOf(call)} with "task" got ${actual}, though the server declares no tasks.`,
          "the ordinary result",
          actual,
          call,
        );
  },
});

export const CORE_TASK_RULES: Rule[] = [
  ignoredIfUndeclared,
  taskRule("task-status-lifecycle", {
    id: "tasks/begins-working",
    title: 'A call that asks for a task gets one, which begins as "working"',
    revisions,
    fix: 'Answer with `task`, in the status "working", and leave the outcome to `tasks/result`.',
    faults: ["task-begins-waiting"],
    onAnswer: answersTo("tools/call", (call, context) => {
      const isAsked =
        call.params?.task !== undefined && ["optional", "required"].includes(supportOf(call, context) as string);
      if (!isAsked || !resultOf(call) || resultOf(call)?.isError) return undefined;
      const status = dig(resultOf(call), "task", "status");
      const actual = status === undefined ? "an ordinary result" : `a task that is ${briefly(status)}`;
      return status === "working" ? pass : gotInstead(`${nameOf(call)} as a task`, 'a task that is "working"', actual);
    }),
  }),
  taskRule("tool-level-negotiation", {
    id: "tasks/required-is-enforced",
    title: "A tool that requires a task refuses an ordinary call with -32601",
    revisions,
    fix: 'Answer a call without `task` with the error -32601 if the tool\'s `taskSupport` is "required".',
    faults: ["run-required-task-plainly"],
    async probe(server) {
      const run = quickestRun(server, ({ tool }) => taskSupportOf(server, tool) === "required");
      if (run) await callOnce(server, run);
      const isAny = (await server.list("tools")).some((tool) => taskSupportOf(server, tool) === "required");
      return isAny ? undefined : notApplicable("No tool requires a task.");
    },
    onAnswer: answersTo("tools/call", (call, context) => {
      if (call.params?.task !== undefined || supportOf(call, context) !== "required") return undefined;
      // The page's own example has -32600.
      return codeOf(call) === ErrorCode.invalidRequest
        ? pass
        : expectCode(call, ErrorCode.methodNotFound, `${nameOf(call)} without the task that it requires`);
    }),
  }),
  taskRule("tool-level-negotiation", {
    id: "tasks/forbidden-is-enforced",
    title: "A tool that can't run as a task refuses to with -32601",
    level: "should",
    revisions,
    fix: "Answer a call with `task` with the error -32601 unless the tool's `taskSupport` allows it.",
    faults: ["run-forbidden-task-plainly"],
    async probe(server) {
      const run = quickestRun(
        server,
        ({ tool, isReadOnly }) => isReadOnly && taskSupportOf(server, tool) === "forbidden",
      );
      if (run) await callOnce(server, run, AS_TASK);
    },
    onAnswer: answersTo("tools/call", (call, context) =>
      call.params?.task !== undefined && supportOf(call, context) === "forbidden"
        ? expectCode(call, ErrorCode.methodNotFound, `${nameOf(call)} as a task, which it doesn't allow,`)
        : undefined,
    ),
  }),
  taskRule("related-task-metadata", {
    id: "tasks/result-names-task",
    title: "`tasks/result` gives the call's own result, and names the task",
    revisions,
    fix: `Return what the call would have returned, with \`${META.relatedTask}\` in its \`_meta\`.`,
    faults: ["result-omits-task"],
    yieldsTo: ["tasks/unknown-task"],
    onAnswer: answersTo("tasks/result", (call, { revision }) => {
      if (!resultOf(call)) return undefined;
      const [asked, named] = [call.params?.taskId, dig(resultOf(call), "_meta", META.relatedTask, "taskId")];
      if (named === asked)
        return expectNoProblems(resultProblems(call, revision, "tools/call"), "the result of tasks/result");
      const actual = named === undefined ? "no task" : `the task ${briefly(named)}`;
      return fail(`The result of tasks/result names ${actual}.`, `the task ${briefly(asked)}`, actual);
    }),
  }),
  taskRule("related-task-metadata", {
    id: "tasks/no-needless-metadata",
    title: "A task's state comes without the related-task metadata",
    level: "should",
    revisions,
    fix: `Leave \`${META.relatedTask}\` out of the results of \`tasks/get\`, \`tasks/list\` and \`tasks/cancel\`.`,
    faults: ["task-state-with-metadata"],
    onAnswer: answersTo(["tasks/get", "tasks/list", "tasks/cancel"], (call) => {
      if (dig(resultOf(call), "_meta", META.relatedTask) === undefined) return resultOf(call) && pass;
      return fail(`The result of ${call.method} has related-task metadata.`, "none", META.relatedTask);
    }),
  }),
  taskRule("result-retrieval", {
    id: "tasks/result-waits",
    title: "`tasks/result` answers only once the task has ended",
    revisions,
    fix: "Hold the response back until the task is completed, failed or cancelled.",
    faults: ["result-before-end"],
    yieldsTo: ["tasks/result-names-task"],
    async probe(server) {
      const started = await startTask(server);
      if (!started) return undefined;
      const params = { taskId: started.taskId };
      const call = await server.request("tasks/result", params, { mayIgnore: true, waitMs: server.wire.graceMs * 5 });
      const state = await server.request("tasks/get", params);
      const status = resultOf(state)?.status as TaskStatus | undefined;
      if (status && !isFinished(status)) await dropTask(server, started.taskId);
      if (!status || isFinished(status) || !isAnswered(call) || call.cancellation) return status && pass;
      return unlessInternal(
        call,
        fail(
          `tasks/result got ${answerText(call)} while the task was ${briefly(status)}.`,
          "no answer yet",
          answerText(call),
          call,
          state,
        ),
      );
    },
  }),
  taskRule("task-listing", {
    id: "tasks/listed",
    title: "A task that can be asked about is in `tasks/list`",
    revisions,
    fix: "List every task of the caller's that `tasks/get` would find.",
    faults: ["empty-task-list"],
    needs: "tasks.list",
    async probe(server) {
      const started = await startTask(server);
      if (!started) return undefined;
      const { taskId } = started;
      let call = await server.request("tasks/list");
      const isListed = (): boolean => objectsIn(resultOf(call)?.tasks).some((task) => task.taskId === taskId);
      for (let page = 0; page < MAX_TASK_PAGES && !isListed() && resultOf(call)?.nextCursor; page++) {
        call = await server.request("tasks/list", { cursor: resultOf(call)?.nextCursor });
      }
      const isKnown = resultOf(await server.request("tasks/get", { taskId }));
      await dropTask(server, taskId);
      if (isListed() || !isKnown || !resultOf(call) || resultOf(call)?.nextCursor) return isListed() ? pass : undefined;
      return fail(
        "A task that tasks/get finds is not in tasks/list.",
        "the task",
        "a list without it",
        call,
        started.call,
      );
    },
  }),
  taskRule("task-cancellation", {
    id: "tasks/cancel",
    title: "Cancelling ends a running task, and is refused for one that has ended",
    revisions,
    fix: 'Set the status to "cancelled" before answering, and answer with the error -32602 if the task had ended already.',
    faults: ["cancel-ended-task"],
    needs: "tasks.cancel",
    async probe(server) {
      const started = await startTask(server);
      const first = started && (await dropTask(server, started.taskId));
      if (!started || !first || codeOf(first) === ErrorCode.methodNotFound) return undefined;
      const status = resultOf(first)?.status;
      if (resultOf(first) && status !== "cancelled")
        return fail(`tasks/cancel left the task ${briefly(status)}.`, '"cancelled"', briefly(status), first);
      const second = (await dropTask(server, started.taskId)) as WireCall;
      return isAnswered(second)
        ? expectCode(second, ErrorCode.invalidParams, "tasks/cancel for a task that has ended")
        : undefined;
    },
  }),
];
