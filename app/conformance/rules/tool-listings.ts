// Each tool as it is listed: its name and its schemas.

import { recall } from "../../../protocol/collections/maps.ts";
import type { JsonObject } from "../../../protocol/json/json.ts";
import { isObject, objectAt, stringifyJson } from "../../../protocol/json/json.ts";
import type { Problem } from "../../../protocol/json/problem.ts";
import { briefly, describeProblems, problemAt } from "../../../protocol/json/problem.ts";
import { checkSchema, type SchemaCheck } from "../../../protocol/json-schema/check.ts";
import { subschemasOf } from "../../../protocol/json-schema/walk.ts";
import type { Revision } from "../../../protocol/mcp/revisions.ts";
import { has, since } from "../../../protocol/mcp/revisions.ts";
import { headerParamsOf } from "../../../protocol/mcp/routing-headers.ts";
import type { WireCall } from "../../../protocol/wire/traffic.ts";
import { textOf } from "../../driver/describe.ts";
import { pageOf } from "../../driver/lists.ts";
import type { Failure, Outcome } from "../outcome.ts";
import { about, breaks, fail, pass, worstOf } from "../outcome.ts";
import type { Context, Rule } from "../rule.ts";
import { rule } from "../rule.ts";
import { breaksClients, reported, SDK_2 } from "./grounds.ts";
import { STATELESS } from "./shared.ts";

const SCHEMAS = ["inputSchema", "outputSchema"] as const;
const INVALID_INPUT = reported("Anthropic's API", "2026-02", "boshyxd/robloxstudio-mcp/issues/69");
/** Ajv, with which the official clients compile each `outputSchema`, lets these be of any type. */
const UNREAD = /\/(title|description|examples|readOnly|writeOnly|deprecated|\$comment|content\w+)$/;

const lists = new WeakMap<WireCall, string>();
const checks = new WeakMap<JsonObject, SchemaCheck>();

/** Judges each listed tool by itself, so that each failure names its tool. A check gets the same list many times. */
export function eachTool(judge: (tool: JsonObject, context: Context) => Outcome): Rule["onAnswer"] {
  return (call, context) => {
    const page = pageOf(call);
    if (page?.kind !== "tools") return undefined;
    const judgeAll = (): Outcome =>
      worstOf([pass, ...page.items.map((tool) => about(judge(tool, context), "tool", textOf(tool.name)))]);
    if (!context.isProbed) return judgeAll();
    const list = recall(lists, call, () => context.revision + stringifyJson(page.items));
    const last = context.sharedMemory((): { list?: string; outcome?: Outcome } => ({}));
    if (last.list !== list) Object.assign(last, { list, outcome: judgeAll() });
    return last.outcome;
  };
}

/** `complaint` completes "The tool … ". */
export function failTool({ name }: JsonObject, complaint: string, expected: string): Failure {
  return fail(`The tool ${briefly(name)} ${complaint}.`, expected, `${briefly(name)} ${complaint}`);
}

/** `weigh` is told which of the two schemas has the problems. */
function eachSchema(
  expected: string,
  find: (schema: JsonObject, revision: Revision) => Problem[],
  weigh: (failure: Failure, isOutput: boolean, problems: Problem[], revision: Revision) => Outcome,
): Rule["onAnswer"] {
  return eachTool((tool, { revision }) =>
    worstOf(
      SCHEMAS.map((key) => {
        const schema = tool[key];
        const problems = isObject(schema) ? find(schema, revision) : [];
        if (problems.length === 0) return undefined;
        const failure = failTool(tool, `has an ${key} in which ${describeProblems(problems)}`, expected);
        return weigh(failure, key === "outputSchema", problems, revision);
      }),
    ),
  );
}

export function checkOf(schema: JsonObject): SchemaCheck {
  return recall(checks, schema, () => checkSchema(schema));
}

function invalidParts(schema: JsonObject, revision: Revision): Problem[] {
  const { invalid } = checkOf(schema);
  if (invalid.length === 0 || has(revision, "defaultDialect")) return invalid;
  // Where no dialect is the default, an older one's spelling is as good.
  const isOlder = (["draft-07", "draft-04"] as const).some(
    (dialect) => checkSchema(schema, dialect).invalid.length === 0,
  );
  return isOlder ? [] : invalid;
}

function compiles(pattern: string, flags: string): boolean {
  try {
    return Boolean(new RegExp(pattern, flags));
  } catch {
    return false;
  }
}

function badPatterns(root: JsonObject, flags: string): Problem[] {
  return subschemasOf(root).flatMap(({ schema: { pattern, patternProperties }, path }) => {
    const keys = Object.keys(objectAt(patternProperties));
    const found = [["pattern", pattern], ...keys.map((key) => ["patternProperties", key])] as [string, unknown][];
    return found.flatMap(([keyword, text]) =>
      typeof text === "string" && !compiles(text, flags)
        ? problemAt(
            [...path, keyword],
            `has ${briefly(text)}, which is no regular expression${compiles(text, "") ? " in Unicode mode" : ""}`,
          )
        : [],
    );
  });
}

export const TOOL_LISTING_RULES: Rule[] = [
  rule({
    id: "tools/valid-schemas",
    title: "A tool's schemas are valid JSON Schema",
    level: { "2024-11-05": "advice", "2025-11-25": "must" },
    spec: { "2024-11-05": "server/tools#tool", "2025-11-25": "basic#schema-validation" },
    fix: "Correct the keyword, or name the dialect that the schema is written in with `$schema`.",
    faults: ["invalid-input-schema"],
    needs: "tools",
    yieldsTo: ["tools/list-result"],
    onAnswer: eachSchema("a valid JSON Schema", invalidParts, (failure, isOutput, problems, revision) => {
      if (!isOutput) return breaks(failure, INVALID_INPUT);
      const isRead = problems.some(
        ({ pointer, message }) =>
          !UNREAD.test(pointer) &&
          !/\/items$/.test(pointer) &&
          /\/type$|, expected/.test(message.includes(", expected") ? message : pointer),
      );
      return isRead ? breaksClients(failure, revision) : failure;
    }),
  }),
  rule({
    id: "tools/schema-references",
    title: "Each `$ref` in a tool's schemas leads to a part of that schema",
    level: "advice",
    spec: { "2024-11-05": "server/tools#tool", "2026-07-28": "basic#ref-resolution" },
    fix: "Put what is referred to under `$defs`. Clients don't fetch other documents.",
    faults: ["dangling-ref"],
    needs: "tools",
    onAnswer: eachSchema(
      "references within the schema",
      (schema) => [...checkOf(schema).danglingRefs, ...checkOf(schema).externalRefs],
      (failure, isOutput, _, revision) => (isOutput ? breaksClients(failure, revision) : failure),
    ),
  }),
  rule({
    id: "tools/schema-patterns",
    title: "Each `pattern` in a tool's schemas is a regular expression",
    level: "should",
    spec: "https://json-schema.org/draft/2020-12/json-schema-validation#name-pattern",
    fix: "Write the pattern as JavaScript reads it with the `u` flag: no `(?P<name>`, no `(?i)` and no needless `\\`.",
    faults: ["bad-pattern"],
    needs: "tools",
    onAnswer: eachTool((tool, { revision }) => {
      const [input, output] = SCHEMAS.map((key) => {
        const problems = isObject(tool[key]) ? badPatterns(tool[key], key === "outputSchema" ? "u" : "") : [];
        const complaint = `has an ${key} in which ${describeProblems(problems)}`;
        return problems.length > 0 ? failTool(tool, complaint, "a regular expression") : undefined;
      });
      return worstOf([breaksClients(output, revision), input]);
    }),
  }),
  rule({
    id: "tools/name-format",
    title: "A tool's name is 1 to 128 letters, digits, `_`, `-` and `.`",
    level: "should",
    revisions: since("2025-11-25"),
    spec: "server/tools#tool-names",
    fix: "Rename the tool, and put the readable name in `title`.",
    faults: ["space-in-tool-name"],
    needs: "tools",
    onAnswer: eachTool((tool) => {
      const { name } = tool;
      if (typeof name !== "string" || /^[\w.-]{1,128}$/.test(name)) return pass;
      const complaint = /^[\w.-]*$/.test(name)
        ? `has a name of ${name.length} characters`
        : "has other characters in its name";
      return failTool(tool, complaint, "1 to 128 letters, digits, _, - and .");
    }),
  }),
  rule({
    id: "tools/header-annotations",
    title: "`x-mcp-header` annotations are valid",
    level: "must",
    revisions: STATELESS,
    spec: "server/tools#x-mcp-header",
    fix: "Use each header name once, as an HTTP token, on a string, integer or boolean reached through `properties` alone. Clients drop the tool otherwise.",
    faults: ["header-annotation-on-number"],
    needs: "tools",
    onAnswer: eachTool((tool, { conversation }) => {
      const [problem] = headerParamsOf(tool.inputSchema).problems;
      if (!problem) return pass;
      const failure = failTool(tool, `has an inputSchema in which ${problem}`, "valid x-mcp-header annotations");
      return conversation.transport === "http" ? breaks(failure, SDK_2) : failure;
    }),
  }),
];
