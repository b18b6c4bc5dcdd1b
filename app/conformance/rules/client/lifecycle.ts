import { dig } from "../../../../protocol/json/json.ts";
import { briefly } from "../../../../protocol/json/problem.ts";
import { declares } from "../../../../protocol/mcp/declares.ts";
import { has, type Revision, revisionsWith } from "../../../../protocol/mcp/revisions.ts";
import type { WireMessage } from "../../../../protocol/wire/traffic.ts";
import { fail, type Outcome, pass, worstOf } from "../../outcome.ts";
import { paramsOf } from "../../reading.ts";
import type { Context, Rule } from "../../rule.ts";
import { HANDSHAKE, NEGOTIATED } from "../shared.ts";
import { clientRule, hasHandshake, isWholeAndPrivate } from "./shared.ts";

const CLIENT_CAPABILITIES = new Map([
  ["sampling/createMessage", "sampling"],
  ["roots/list", "roots"],
  ["elicitation/create", "elicitation"],
  ["notifications/roots/list_changed", "roots.listChanged"],
]);

/** The server capability that a request relies on, as a dotted path. */
function capabilityFor(method: string, revision: Revision): string | undefined {
  if (method === "resources/subscribe" || method === "resources/unsubscribe") return "resources.subscribe";
  if (method === "logging/setLevel") return "logging";
  if (method === "completion/complete") return has(revision, "completionsCapability") ? "completions" : undefined;
  if (method === "tasks/list" || method === "tasks/cancel") {
    return has(revision, "coreTasks") ? method.replace("/", ".") : undefined;
  }
  return /^(tools|resources|prompts)\/(list|call|read|get|templates\/list)$/.exec(method)?.[1];
}

/** A request that belongs after the handshake. `server/discover` is how a client finds out whether there is one. */
function isOrdinary({ from, kind, method }: WireMessage): boolean {
  return from === "client" && kind === "request" && !["initialize", "ping", "server/discover"].includes(method ?? "");
}

function judgeInitialized(message: WireMessage, { conversation }: Context): Outcome {
  const { initialize, initialized } = conversation;
  const request = message.call?.response === message ? message.call.request : undefined;
  if (!request || !isOrdinary(request) || request.entry.seq < (initialize?.response?.entry.seq ?? 0)) return undefined;
  if (initialized) return pass;
  const said = `The client sent ${request.method}, and has not sent notifications/initialized.`;
  return fail(said, "notifications/initialized", `${request.method}`, initialize);
}

export const CLIENT_LIFECYCLE_RULES: Rule[] = [
  clientRule({
    id: "client/initialize-first",
    title: "The client begins with initialize",
    level: "must",
    revisions: HANDSHAKE,
    spec: "basic/lifecycle#initialization",
    fix: "Send initialize, wait for its result, then send notifications/initialized.",
    yieldsTo: ["client/session-header"],
    onMessage: (message, context) =>
      message.method === "initialize" ? pass : isWholeAndPrivate(context) ? tooEarly(message) : undefined,
    // Over HTTP the handshake may be older than the log, unless the server also finds it missing.
    onResponse({ response, request, sent: [first], conversation }) {
      const hasSession = request.headers.some(([name]) => /^mcp-session-id$/i.test(name));
      return first && conversation.transport === "http" && response.status === 400 && !hasSession
        ? tooEarly(first)
        : undefined;
    },
  }),

  clientRule({
    id: "client/waits-for-initialize",
    title: "The client sends nothing but ping until initialize is answered",
    level: "should",
    revisions: HANDSHAKE,
    transports: ["sse", "stdio"],
    spec: "basic/lifecycle#initialization",
    fix: "Wait for the result of initialize before the next request.",
    onMessage(message, { conversation: { initialize, hasGaps } }) {
      if (!initialize || hasGaps || !isOrdinary(message)) return undefined;
      if (initialize.response) return pass;
      return fail(
        `The client sent ${message.method} before initialize was answered.`,
        "only ping",
        `${message.method}`,
        initialize,
      );
    },
  }),

  clientRule({
    id: "client/sends-initialized",
    title: "The client sends notifications/initialized",
    level: "must",
    revisions: HANDSHAKE,
    spec: "basic/lifecycle#initialization",
    fix: "Send notifications/initialized as soon as initialize has its result.",
    // It is judged when the answer comes, since two POSTs may overtake each other.
    onEntry: ({ messages }, context) =>
      hasHandshake(context.conversation) && isWholeAndPrivate(context)
        ? worstOf(messages.map((message) => judgeInitialized(message, context)))
        : undefined,
  }),

  clientRule({
    id: "client/uses-declared-capabilities",
    title: "The client asks only for what the server declared",
    level: NEGOTIATED,
    revisions: HANDSHAKE,
    spec: "basic/lifecycle#operation",
    fix: "Look at the capabilities in the result of initialize before using a feature.",
    onMessage({ kind, method = "" }, { conversation, revision }) {
      const needed = kind === "request" && hasHandshake(conversation) ? capabilityFor(method, revision) : undefined;
      if (!needed || !conversation.serverCapabilities) return undefined;
      if (declares(conversation.serverCapabilities, needed)) return pass;
      const said = `The client sent ${method}, but the server didn't declare "${needed}".`;
      return fail(said, `no ${method}`, method, conversation.initialize);
    },
  }),

  clientRule({
    id: "client/declares-capabilities",
    title: "The client declares the features that it serves",
    level: "must",
    revisions: HANDSHAKE,
    spec: "basic/lifecycle#capability-negotiation",
    fix: "Add the capability to initialize, or answer the request with an error.",
    onMessage({ kind, method, call }, context) {
      const used = kind === "result" ? call?.method : method;
      const needed = CLIENT_CAPABILITIES.get(used ?? "");
      const { clientCapabilities, initialize } = context.conversation;
      if (!needed || !clientCapabilities || !isWholeAndPrivate(context)) return undefined;
      if (declares(clientCapabilities, needed)) return pass;
      const said = `The client ${kind === "result" ? "served" : "sent"} ${used}, but didn't declare "${needed}".`;
      return fail(said, `"${needed}" in its capabilities`, "no such capability", initialize);
    },
  }),

  clientRule({
    id: "client/task-support",
    title: "The client calls a tool as a task where it must, and only where it may",
    level: "must",
    revisions: revisionsWith("coreTasks"),
    spec: "basic/utilities/tasks#tool-level-negotiation",
    fix: "Follow the server's tasks capability and the tool's execution.taskSupport.",
    onMessage(message, { catalog, conversation }) {
      const tool = message.method === "tools/call" && catalog.find("tools", dig(paramsOf(message), "name"));
      if (!tool || !conversation.serverCapabilities) return undefined;
      const runsTasks = declares(conversation.serverCapabilities, "tasks.requests.tools.call");
      const support = (runsTasks && dig(tool, "execution", "taskSupport")) || "forbidden";
      const asTask = dig(paramsOf(message), "task") !== undefined;
      if (support !== (asTask ? "forbidden" : "required")) return pass;
      const [expected, actual] = asTask ? ["a plain call", "a task"] : ["a task", "a plain call"];
      return fail(
        `The client asked for ${actual} of ${briefly(tool.name)}, for which tasks are ${support}.`,
        expected,
        actual,
      );
    },
  }),
];

function tooEarly(message: WireMessage): Outcome {
  if (message.conversation.initialize || !isOrdinary(message)) return undefined;
  return fail(`The client sent ${message.method} with no initialize before it.`, "initialize", `${message.method}`);
}
