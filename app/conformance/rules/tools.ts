import { canonicalJson, dig, isObject, type JsonObject, tryParseJson } from "../../../protocol/json/json.ts";
import { briefly } from "../../../protocol/json/problem.ts";
import { normalize } from "../../../protocol/json-schema/normal-form.ts";
import { ErrorCode } from "../../../protocol/mcp/jsonrpc.ts";
import { revisionsWith } from "../../../protocol/mcp/revisions.ts";
import { optionName } from "../../../protocol/option-names.ts";
import { codeOf, isAnswered, resultOf } from "../../../protocol/wire/answers.ts";
import { answerText, nameOf, textOf } from "../../driver/describe.ts";
import { about, breaks, fail, gotInstead, notChecked, pass, worstOf } from "../outcome.ts";
import { answersTo, finalResultOf, isMadeUp, MADE_UP, objectsIn } from "../reading.ts";
import { type Rule, rule } from "../rule.ts";
import type { ToolRun } from "../run/subject.ts";
import { callOnce } from "../run/tool-calls.ts";
import { looksFailed } from "../run/tool-outcomes.ts";
import { reported } from "./grounds.ts";
import { expectCode, needsCall } from "./shared.ts";

const MAX_MISUSED_TOOLS = 10;
/** How arguments break a schema beyond what any coercion or default could mend. */
function plainMisuse(schema: unknown, args: unknown): string | undefined {
  const required = dig(schema, "required");
  for (const name of Array.isArray(required) ? required.map(textOf) : []) {
    const whole = normalize(schema).document.allOf([dig(schema, "properties", name)]);
    const [property, other] = whole.alternatives;
    if (!property || other || property.type === "null" || "default" in whole.annotations) continue;
    const value = dig(args, name);
    if (value === undefined) return `without the required ${briefly(name)}`;
    if (isObject(value) && property.type !== "object")
      return `with an object for the ${property.type} ${briefly(name)}`;
  }
  return undefined;
}

function misusesOf({ tool, args }: ToolRun): JsonObject[] {
  const [name] = Object.keys(args).filter((key) => plainMisuse(tool.inputSchema, { ...args, [key]: undefined }));
  const misuses =
    name === undefined ? [] : [undefined, { wrong: ["type"] }].map((value) => ({ ...args, [name]: value }));
  return misuses.filter((misuse) => plainMisuse(tool.inputSchema, misuse));
}

const structuredAsText = rule({
  id: "tools/structured-as-text",
  title: "Structured content also comes as JSON in a text block",
  level: "should",
  revisions: revisionsWith("structuredOutput"),
  spec: "server/tools#structured-content",
  fix: "Add a text block with the same value as JSON, for clients that read only `content`.",
  faults: ["structured-without-text", "notes-as-structured"],
  needs: "tools",
  yieldsTo: ["tools/call-result", "tools/output-schema"],
  onAnswer: answersTo("tools/call", (call) => {
    const { structuredContent, content, isError } = finalResultOf(call) ?? {};
    if (structuredContent === undefined || structuredContent === null || isError === true) return undefined;
    const wanted = canonicalJson(structuredContent);
    const isRepeated = objectsIn(content).some(
      ({ text }) =>
        typeof text === "string" && (text === structuredContent || canonicalJson(tryParseJson(text)) === wanted),
    );
    if (isRepeated) return pass;
    const expected = "a text block with the same JSON";
    if (objectsIn(content).length > 0)
      return fail(
        `No text block in the result of ${nameOf(call)} holds its structuredContent as JSON.`,
        expected,
        "none",
      );
    return breaks(
      fail(`The result of ${nameOf(call)} has only structuredContent, so some hosts show nothing.`, expected, "none"),
      reported("Claude Desktop", "2026-01", "seuros/action_mcp/issues/181"),
    );
  }),
});

const unknownTool = rule({
  id: "tools/unknown-tool",
  title: "An unknown tool gets a JSON-RPC error",
  level: "advice",
  spec: "server/tools#error-handling",
  fix: "Answer a call of a tool that doesn't exist with the error -32602. `isError` is for a tool that ran and failed.",
  faults: ["accept-unknown-tool"],
  needs: "tools",
  yieldsTo: ["tools/call-result", "jsonrpc/envelope"],
  async probe(server) {
    if (server.options.noCalls) return notChecked(`Calls are turned off by ${optionName("noCalls")}.`);
    await server.request("tools/call", { name: `${MADE_UP}-tool`, arguments: {} });
    return undefined;
  },
  onAnswer: answersTo("tools/call", (call) => {
    if (!isMadeUp(call.params?.name)) return undefined;
    return call.response.kind === "error"
      ? pass
      : gotInstead("A call of a tool that doesn't exist", "an error", answerText(call));
  }),
});

const unknownToolCode = rule({
  id: "tools/unknown-tool-code",
  title: "The error for an unknown tool is -32602",
  level: "advice",
  spec: "server/tools#error-handling",
  fix: "Use -32602, as the specification's example does. -32601 says that the server has no tools at all.",
  faults: ["wrong-unknown-tool-code"],
  needs: "tools",
  yieldsTo: ["jsonrpc/envelope", "errors/reserved-codes", "errors/own-codes-outside-range"],
  onAnswer: answersTo("tools/call", (call) =>
    isMadeUp(call.params?.name) && call.response.kind === "error"
      ? expectCode(call, ErrorCode.invalidParams, "a call of a tool that doesn't exist")
      : undefined,
  ),
});

const validatesInput = rule({
  id: "tools/validates-input",
  title: "Arguments that break `inputSchema` are refused",
  level: "must",
  spec: "server/tools#security-considerations",
  fix: "Validate the arguments before running the tool, and answer bad ones with `isError` or the error -32602.",
  faults: ["skip-input-validation"],
  needs: "tools",
  unseen: () => "It needs a tool that has `readOnlyHint` and a required argument.",
  yieldsTo: ["tools/call-result"],
  stage: "hazardous",
  async probe(server) {
    const fit = server.toolRuns.filter((run) => run.isReadOnly && misusesOf(run).length > 0 && resultOf(run.calls[0]));
    for (const run of fit.slice(0, MAX_MISUSED_TOOLS)) {
      for (const args of misusesOf(run)) await callOnce(server, { ...run, args });
    }
  },
  onAnswer: answersTo("tools/call", (call, { catalog }) => {
    const misuse = plainMisuse(catalog.find("tools", call.params?.name)?.inputSchema, call.params?.arguments);
    const result = finalResultOf(call);
    if (!misuse || (resultOf(call) && !result)) return undefined;
    return !result || result.isError === true
      ? pass
      : fail(`${nameOf(call)} ${misuse} succeeded.`, "an error, or a result with isError", "a successful result");
  }),
});

const failureInResult = rule({
  id: "tools/failure-in-result",
  title: "A tool's own failure is a result with `isError`",
  level: "advice",
  spec: "server/tools#error-handling",
  fix: "If the tool itself failed, say so in a result with `isError`, which the model gets to read. A JSON-RPC error is for faults of the server.",
  faults: ["tool-failure-as-error", "tool-failure-as-success"],
  needs: "tools",
  unseen: needsCall,
  yieldsTo: ["errors/reserved-codes", "errors/own-codes-outside-range", "jsonrpc/envelope"],
  async probe(server) {
    const codes: unknown[] = Object.values(ErrorCode).filter((code) => code !== ErrorCode.internalError);
    const calls = server.toolRuns.flatMap(({ calls: [call] }) => (call && isAnswered(call) ? [call] : []));
    const failed = calls.find(
      (call) => codeOf(call) !== undefined && !codes.includes(codeOf(call)) && !call.cancellation,
    );
    const expected = "a result with isError";
    const unmarked = server.toolRuns.flatMap(({ name, args, calls: [call], outcome }) => {
      const result = call && finalResultOf(call);
      if (!result || result.isError === true || !looksFailed(result)) return [];
      // It may only be showing what it was asked for.
      if (/error|fail/i.test(canonicalJson(Object.values(args)))) return [];
      const said = `The tool "${name}" seems to have failed, but without isError, so hosts show a success: ${outcome.message}`;
      return [about(fail(said, expected, "a successful result", call), "tool", name)];
    });
    return worstOf([
      calls.length > 0 ? pass : undefined,
      failed && gotInstead(nameOf(failed), expected, answerText(failed), failed),
      ...unmarked,
    ]);
  },
});

export const TOOL_RULES: Rule[] = [structuredAsText, unknownTool, unknownToolCode, validatesInput, failureInResult];
