// What the server asks of the client: as requests up to 2025-11-25, and inside results after that.

import { remember } from "../../../protocol/collections/maps.ts";
import { dig, isObject, type JsonObject, objectAt } from "../../../protocol/json/json.ts";
import { briefly } from "../../../protocol/json/problem.ts";
import { declares } from "../../../protocol/mcp/declares.ts";
import { ErrorCode } from "../../../protocol/mcp/jsonrpc.ts";
import { META } from "../../../protocol/mcp/messages.ts";
import { revisionsWith } from "../../../protocol/mcp/revisions.ts";
import type { WireMessage } from "../../../protocol/wire/traffic.ts";
import { textOf } from "../../driver/describe.ts";
import type { Failure } from "../outcome.ts";
import { fail, type Outcome, pass } from "../outcome.ts";
import { objectsIn, paramsOf } from "../reading.ts";
import { type Context, type Rule, rule } from "../rule.ts";
import type { Subject, ToolRun } from "../run/subject.ts";
import { runTool } from "../run/tool-calls.ts";
import { breaksClients } from "./grounds.ts";
import { NEGOTIATED, needsCall } from "./shared.ts";

interface Question {
  method: unknown;
  params: JsonObject;
}

const ELICIT = "elicitation/create";
const SAMPLE = "sampling/createMessage";
const CAPABILITY_OF = new Map<unknown, string>([
  [ELICIT, "elicitation"],
  [SAMPLE, "sampling"],
  ["roots/list", "roots"],
]);
const SENSITIVE =
  /^(?:(?:new|old|current|your|user|account|db)_?)?(?:password|passwd|passphrase|api_?key|secret_?key|client_?secret|access_?token|auth_?token|private_?key|card_?number|credit_?card(?:_?number)?|cvv|cvc)$/i;

function questionsIn(message: WireMessage): Question[] {
  if (message.kind === "request")
    return CAPABILITY_OF.has(message.method) ? [{ method: message.method, params: paramsOf(message) }] : [];
  if (dig(message.value, "error", "code") === ErrorCode.urlElicitationRequired) {
    return objectsIn(dig(message.value, "error", "data", "elicitations")).map((params) => ({ method: "", params }));
  }
  const requests = dig(message.value, "result", "inputRequests");
  return objectsIn(isObject(requests) ? Object.values(requests) : []).map(({ method, params }) => ({
    method,
    params: objectAt(params),
  }));
}

function questionsOf({ calls, heard }: ToolRun): Question[] {
  return [...heard, ...calls.flatMap(({ response }) => response ?? [])].flatMap(questionsIn);
}

/** `complain` completes "The server … " for a question that breaks the rule, or gives `true` for one that keeps it. */
function questionRule(
  expected: string,
  complain: (question: Question, capabilities: unknown, context: Context) => string | boolean | undefined,
  about: Parameters<typeof rule>[0],
  weigh = (failure: Failure, _context: Context): Failure => failure,
): Rule {
  return rule({
    unseen: needsCall,
    ...about,
    yieldsTo: ["stateless/no-server-requests", ...(about.yieldsTo ?? [])],
    onMessage(message, context): Outcome {
      const asked =
        message.kind === "request" ? undefined : dig(message.call?.params, "_meta", META.clientCapabilities);
      let outcome: Outcome;
      for (const question of questionsIn(message)) {
        const complaint = complain(question, asked ?? context.conversation.clientCapabilities, context);
        if (typeof complaint === "string")
          return weigh(fail(`The server ${complaint}.`, expected, `it ${complaint}`), context);
        if (complaint) outcome = pass;
      }
      return outcome;
    },
  });
}

/** Repeats the calls that led to such questions, as a client that offers less. */
function askAgain(offer: "none" | "basic", picks: (question: Question) => unknown): Rule["probe"] {
  return async (server: Subject): Promise<void> => {
    const runs = server.toolRuns.filter((run) => questionsOf(run).some(picks));
    const heard = [...server.heard, ...server.questioned.flatMap(({ response }) => response ?? [])];
    if (runs.length === 0 && !heard.flatMap(questionsIn).some(picks)) return;
    await server.asClient(offer, async () => {
      for (const run of runs.slice(0, 10)) await runTool(server, run, {});
      for (const { method, params } of server.questioned.slice(0, 10))
        await server.request(method, { ...params, _meta: undefined });
    });
  };
}

function isForm({ method, params }: Question): boolean {
  return method === ELICIT && params.mode !== "url";
}

function usesTools({ method, params }: Question): boolean {
  return method === SAMPLE && (params.tools !== undefined || params.toolChoice !== undefined);
}

function usesContext({ method, params }: Question): boolean {
  return method === SAMPLE && (params.includeContext ?? "none") !== "none";
}

function toolTurnProblem(messages: JsonObject[]): string | undefined {
  const blocksOf = (message: JsonObject | undefined): JsonObject[] => objectsIn([message?.content].flat());
  for (const [index, message] of messages.entries()) {
    const blocks = blocksOf(message);
    const isMixed =
      blocks.some(({ type }) => type === "tool_result") && blocks.some(({ type }) => type !== "tool_result");
    if (isMixed) return `mixes tool results with other content in message ${index}`;
    const answered = new Set(blocksOf(messages[index + 1]).map(({ toolUseId }) => toolUseId));
    const open = blocks.find(({ type, id }) => type === "tool_use" && !answered.has(id));
    if (open) return `leaves the tool use ${briefly(open.id)} without a result in the next message`;
  }
  return undefined;
}

const completesKnown = rule({
  id: "elicitation/completes-known",
  title: "Only an elicitation that was started is announced as complete",
  level: "must",
  revisions: revisionsWith("elicitationIds"),
  spec: "client/elicitation#completion-notifications-for-url-mode-elicitation",
  fix: "Send the notification only to the client that got the request, with that request's `elicitationId`.",
  faults: ["complete-unknown-elicitation"],
  yieldsTo: ["messages/notification-params"],
  onMessage(message, { sharedMemory, conversation }) {
    const started = sharedMemory(() => new Map<unknown, true>());
    for (const { params } of questionsIn(message)) remember(started, params.elicitationId, true);
    if (message.method !== "notifications/elicitation/complete" || !conversation.initialize) return undefined;
    const id = paramsOf(message).elicitationId;
    return started.has(id)
      ? pass
      : fail(
          `The server says that the elicitation ${briefly(id)} is complete, but never started it.`,
          "the id of an earlier request",
          briefly(id),
        );
  },
});

export const INPUT_RULES: Rule[] = [
  questionRule(
    "only what the client declares",
    ({ method }, capabilities) => {
      const needed = CAPABILITY_OF.get(method);
      return needed && isObject(capabilities)
        ? declares(capabilities, needed) || `asked for ${method}, though the client doesn't declare ${needed}`
        : undefined;
    },
    {
      id: "input/client-capability",
      title: "The server asks only for what the client declares",
      level: NEGOTIATED,
      spec: {
        "2024-11-05": "basic/lifecycle#operation",
        "2026-07-28": "basic/patterns/mrtr#server-requirements-basic-workflow",
      },
      fix: "Look at the client's capabilities before sampling, eliciting or listing roots. From 2026-07-28, answer with -32021 if one is missing.",
      faults: ["ask-undeclared"],
      stage: "disruptive",
      probe: askAgain("none", () => true),
    },
  ),
  questionRule(
    "only what the client declares",
    (question, capabilities) => {
      const { method, params } = question;
      if (!declares(capabilities, CAPABILITY_OF.get(method) ?? "")) return undefined;
      if (usesTools(question))
        return (
          declares(capabilities, "sampling.tools") ||
          "offered tools in sampling, though the client doesn't declare sampling.tools"
        );
      if (method !== ELICIT) return undefined;
      const mode = params.mode === "url" ? "url" : "form";
      const isImplied = mode === "form" && !declares(capabilities, "elicitation.url");
      return (
        isImplied ||
        declares(capabilities, `elicitation.${mode}`) ||
        `elicited in ${mode} mode, though the client doesn't declare it`
      );
    },
    {
      id: "input/client-modes",
      title: "URL elicitation and tools in sampling go only to a client that declares them",
      level: "must",
      revisions: revisionsWith("urlElicitation"),
      spec: "client/elicitation#capabilities",
      fix: "Look for `elicitation.url` or `sampling.tools` among the client's capabilities first.",
      faults: ["ask-undeclared-mode"],
      stage: "disruptive",
      probe: askAgain(
        "basic",
        (question) => usesTools(question) || usesContext(question) || question.params.mode === "url",
      ),
    },
  ),
  questionRule(
    '"none"',
    (question, capabilities) =>
      usesContext(question) &&
      declares(capabilities, "sampling") &&
      (declares(capabilities, "sampling.context") ||
        `set includeContext to ${briefly(question.params.includeContext)}, though the client doesn't declare sampling.context`),
    {
      id: "sampling/include-context",
      title: "`includeContext` goes only to a client that declares it",
      level: "should",
      revisions: revisionsWith("samplingTools"),
      spec: "client/sampling#capabilities",
      fix: "Leave `includeContext` out.",
      faults: ["include-context"],
    },
  ),
  questionRule(
    "a result for each tool use, in a message of results alone",
    ({ method, params }) => {
      const problem = method === SAMPLE && toolTurnProblem(objectsIn(params.messages));
      return problem ? `sent a sampling request that ${problem}` : method === SAMPLE;
    },
    {
      id: "sampling/tool-results-balanced",
      title: "In sampling, each tool use is followed by its result",
      level: "must",
      revisions: revisionsWith("samplingTools"),
      spec: "client/sampling#tool-use-and-result-balance",
      fix: "Follow a message with tool uses by a user message that holds a result for each of them, and nothing else.",
      faults: ["unanswered-tool-use"],
    },
  ),
  questionRule(
    "URL mode for secrets",
    (question) => {
      const properties = objectAt(question.params, "requestedSchema", "properties");
      const name = Object.keys(properties).find(
        (key) => SENSITIVE.test(key.replaceAll("-", "_")) && dig(properties, key, "type") === "string",
      );
      return isForm(question) && (name === undefined || `asked for ${briefly(name)} in a form`);
    },
    {
      id: "elicitation/no-secrets-in-forms",
      title: "A form asks for no password, key or card number",
      // The text says MUST NOT, but a field's name only hints at what it is for.
      level: "advice",
      revisions: revisionsWith("elicitation"),
      spec: "client/elicitation#security-considerations",
      fix: "Ask for secrets on a page of the server's own, through URL mode, so that they never pass through the client.",
      faults: ["elicit-password"],
    },
  ),
  questionRule(
    "a valid URL",
    ({ params: { mode, url } }) =>
      mode === "url" && typeof url === "string" && (URL.canParse(url) || `elicited with the address ${briefly(url)}`),
    {
      id: "elicitation/valid-url",
      title: "A URL elicitation has a valid URL",
      level: "must",
      revisions: revisionsWith("urlElicitation"),
      spec: "client/elicitation#url-mode-elicitation-requests",
      fix: "Send a whole address, with its scheme.",
      faults: ["elicit-relative-url"],
    },
    (failure, { revision }) => breaksClients(failure, revision),
  ),
  questionRule(
    "an https address, in URL mode only",
    (question) => {
      const { url, message } = question.params;
      if (isForm(question))
        return !/https?:\/\//.test(textOf(message)) || "put a web address into the message of a form";
      const isExposed = typeof url === "string" && /^http:\/\/(?!localhost|127\.|\[::1\])/i.test(url);
      return typeof url === "string" && (!isExposed || `elicited with ${briefly(url)}, which is not https`);
    },
    {
      id: "elicitation/safe-urls",
      title: "Addresses are https, and stay out of forms",
      level: "should",
      revisions: revisionsWith("urlElicitation"),
      spec: "client/elicitation#safe-url-handling",
      fix: "Send an address only as the `url` of a URL elicitation, and use https.",
      faults: ["elicit-http-url"],
    },
  ),
  completesKnown,
];
