// That a tool comes to an answer, for clients of either era.

import { validate } from "../../../../protocol/json-schema/validate.ts";
import { has, LATEST_HANDSHAKE_REVISION } from "../../../../protocol/mcp/revisions.ts";
import { isAnswered, resultOf } from "../../../../protocol/wire/answers.ts";
import { wasAccepted } from "../../../driver/connector.ts";
import { about, breaks, fail, type Outcome, pass, worstOf } from "../../outcome.ts";
import { type Rule, rule } from "../../rule.ts";
import type { Subject, ToolRun } from "../../run/subject.ts";
import { outcomeOfCall } from "../../run/tool-outcomes.ts";
import { reported, SDK_1 } from "../grounds.ts";
import { STATELESS } from "../shared.ts";
import { aside } from "./shared.ts";

export const toolAnswers = rule({
  id: "interop/tool-answers",
  title: "A tool comes to an answer",
  level: "advice",
  spec: "server/tools#calling-tools",
  fix: "End every path through the tool in a result or an error, also when a backend hangs or the user says no. Report progress on long work.",
  faults: ["silent-tool"],
  needs: "tools",
  unseen: () => "No tool was called.",
  yieldsTo: ["jsonrpc/envelope", "jsonrpc/same-id", "http/no-response-on-get", "sse/framing"],
  probe: async (server) => worstOf(server.toolRuns.map(judgeSilence)),
});

function judgeSilence({ name, calls, outcome: { outcome, message } }: ToolRun): Outcome {
  const call = calls.at(-1);
  if (!call || isAnswered(call)) return pass;
  if (outcome !== "silent" || call.progress.length > 0) return undefined;
  return about(fail(`The tool "${name}" was silent. ${message}`, "a result or an error", "none", call), "tool", name);
}

const declaresArguments = rule({
  id: "interop/declares-arguments",
  title: "A tool whose schema needs no argument works without one",
  level: "advice",
  spec: "server/tools#tool",
  fix: "List each argument in `inputSchema`, and the needed ones in `required`. The TypeScript SDK 1.x lists none for a Zod schema with `.refine()`.",
  faults: ["hidden-argument"],
  needs: "tools",
  unseen: () => "No tool was called.",
  probe: async (server) => worstOf(server.toolRuns.map(judgeRefusal)),
});

/** How validators and handlers say that an argument is missing, and the words of a setting that is. */
const ABOUT_ARGUMENTS = /\b(arguments?|parameters?|params?|validation error)\b/i;
const LACKING = /\b(required|missing|received undefined)\b/i;
const ABOUT_SETTINGS = /output validation|environment|config|credential|token|api.?key|header/i;

function judgeRefusal({ name, tool, args, calls, outcome: { message = "" } }: ToolRun): Outcome {
  if (Object.keys(args).length > 0 || validate(tool.inputSchema, args).problems.length > 0) return undefined;
  if (!ABOUT_ARGUMENTS.test(message) || !LACKING.test(message) || ABOUT_SETTINGS.test(message)) return pass;
  const said = `The tool "${name}" needs an argument that its schema doesn't ask for: ${message}`;
  return breaks(
    about(fail(said, "a result", "a refusal of its arguments", calls.at(-1)), "tool", name),
    reported("Cursor", "2026-05", "modelcontextprotocol/typescript-sdk/issues/2145"),
  );
}

const asksInBothEras = rule({
  id: "interop/asks-in-both-eras",
  title: "A tool that asks for input also works for clients that shake hands",
  level: "advice",
  revisions: STATELESS,
  transports: ["http"],
  spec: "basic/patterns/mrtr",
  fix: `A server that keeps no session can't put a question to a client of ${LATEST_HANDSHAKE_REVISION}. Give those clients a session, or let the tool do without the answer.`,
  faults: ["ask-only-when-stateless"],
  needs: "tools",
  unseen: () => "No tool that was called asked for input.",
  stage: "disruptive",
  probe: aside(async (server) => {
    const asking = server.toolRuns.filter(({ calls }) => resultOf(calls[0])?.resultType === "input_required");
    const outcomes: Outcome[] = [];
    for (const run of asking) outcomes.push(await callWithHandshake(server, run));
    return worstOf(outcomes);
  }),
});

async function callWithHandshake({ run, revision }: Subject, { name, args }: ToolRun): Promise<Outcome> {
  const { session } = await run.connector.open(LATEST_HANDSHAKE_REVISION);
  if (!session || !wasAccepted(session.opening)) return undefined;
  const older = session.opening.request.conversation.revision;
  const call = older && has(older, "elicitation") && (await session.request("tools/call", { name, arguments: args }));
  await run.connector.close(session);
  if (!call || !isAnswered(call)) return undefined;
  const { outcome, message = "" } = outcomeOfCall(call, 0);
  if (outcome === "succeeded" || session.heard.some(({ kind }) => kind === "request")) return pass;
  const text = `The tool "${name}" asks for input in ${revision}, but in ${older} it fails without asking: ${message}`;
  return about(breaks(fail(text, "a question, or a result", message, call), SDK_1), "tool", name);
}

export const TOOL_ANSWER_RULES: Rule[] = [toolAnswers, declaresArguments, asksInBothEras];
