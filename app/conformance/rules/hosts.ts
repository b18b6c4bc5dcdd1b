// What the specification allows, but a named host has been reported to reject. Hosts change, so each has a date.
import { recall } from "../../../protocol/collections/maps.ts";
import { dig, isObject, type JsonObject, objectAt } from "../../../protocol/json/json.ts";
import { briefly, describeProblems } from "../../../protocol/json/problem.ts";
import { checkSchema } from "../../../protocol/json-schema/check.ts";
import { type Subschema, subschemasOf } from "../../../protocol/json-schema/walk.ts";
import { resultOf } from "../../../protocol/wire/answers.ts";
import { pageOf } from "../../driver/lists.ts";
import type { Outcome } from "../outcome.ts";
import { breaks, fail, pass } from "../outcome.ts";
import { answersTo } from "../reading.ts";
import { type Rule, rule } from "../rule.ts";
import { checkOf, eachTool } from "./tool-listings.ts";

export interface HostReport extends Pick<Rule, "id" | "title" | "spec" | "fix" | "faults" | "yieldsTo"> {
  /** Who rejects it, and the month of the report at `spec`. Unset where the host only warns, or has been mended. */
  by?: [host: string, date: string];
  /** The same as a sentence, with how it rejects it. */
  reported: string;
  expected: string;
}

/** The start of a sentence on what is wrong. Where another report shows it than the rule's own, it comes with that. */
export type Offence = string | ({ what: string } & Pick<HostReport, "spec" | "by" | "reported">) | false | undefined;

/** 64 characters, less `mcp__`, `__` and a server name of eight. */
const LONGEST_NAME = 49;
const LONGEST_DESCRIPTION = 1024;
const LONGEST_IN_CLAUDE_CODE = 2048;
export const COMPOSITIONS = ["oneOf", "anyOf", "allOf"];

/** `judge` gets a function that makes an outcome from the subject of a sentence, and from what is wrong with it. */
export function hostRule(
  report: HostReport,
  judge: (reject: (subject: string, offence: Offence, name?: string) => Outcome) => Rule["onAnswer"],
): Rule {
  function reject(subject: string, offence: Offence, name = "it"): Outcome {
    if (!offence) return pass;
    const { what, spec, by, reported } = typeof offence === "string" ? { ...report, what: offence } : offence;
    const failure = fail(`${subject} ${what}. ${reported}`, expected, `${name} ${what}`);
    return by ? breaks(failure, { host: by[0], date: by[1], report: spec as string }) : failure;
  }
  const { by: _, reported: __, expected, ...definition } = report;
  return rule({ ...definition, verdict: "hosts", level: "advice", onAnswer: judge(reject) });
}

/** `offence` completes "The tool … " for a tool that the host rejects. */
export function toolRule(report: HostReport, offence: (tool: JsonObject) => Offence): Rule {
  return hostRule(report, (reject) =>
    eachTool((tool) => reject(`The tool ${briefly(tool.name)}`, offence(tool), briefly(tool.name))),
  );
}

function countRule(report: HostReport, most: number): Rule {
  return hostRule(report, (reject) => (call, { catalog }) => {
    const page = pageOf(call);
    if (page?.kind !== "tools" || page.nextCursor !== undefined) return undefined;
    // A server may answer a cursor that it doesn't know with the whole list again.
    if (page.cursor !== undefined && !catalog.isNextCursor("tools", page.cursor)) return undefined;
    const count = page.items.length + (page.cursor === undefined ? 0 : catalog.count("tools"));
    return reject("The server", count > most && `lists ${count} tools`);
  });
}

const walked = new WeakMap<JsonObject, Subschema[]>();

/** The parts of a tool's input schema. Conditions describe no argument, so they don't count. */
export function argumentSchemasOf(tool: JsonObject): Subschema[] {
  const isCondition = (each?: Subschema): boolean =>
    each !== undefined && (["if", "then", "else", "not"].includes(each.keyword ?? "") || isCondition(each.parent));
  return recall(walked, tool, () => subschemasOf(tool.inputSchema).filter((part) => !isCondition(part)));
}

function findInInput(tool: JsonObject, test: (subschema: Subschema) => boolean): string | undefined {
  return argumentSchemasOf(tool).find(test)?.pointer;
}

export const HOST_RULES: Rule[] = [
  toolRule(
    {
      id: "hosts/tool-name-length",
      title: "Tool names leave room for a host's prefix",
      spec: "https://github.com/anthropics/claude-code/issues/20643",
      by: ["Claude Code", "2026-01"],
      reported: "In Claude Code (reported 2026-01) a name over 64 is refused, counting the prefix mcp__SERVER__.",
      expected: `at most ${LONGEST_NAME} characters, which leaves eight for the server's name`,
      fix: "Shorten the name.",
      faults: ["long-tool-name"],
    },
    ({ name }) =>
      typeof name === "string" && name.length > LONGEST_NAME ? `has a name of ${name.length} characters` : undefined,
  ),
  toolRule(
    {
      id: "hosts/tool-name-characters",
      title: "Tool names have only letters, digits, _ and -",
      spec: "https://github.com/microsoft/wassette/issues/56",
      by: ["Claude Code", "2025-08"],
      reported: "In Claude Code (reported 2025-08) one such name made every request fail.",
      expected: "only letters, digits, _ and -",
      fix: "Put _ or - in place of any other character.",
      faults: ["space-in-tool-name", "dotted-tool-name"],
    },
    ({ name }) => {
      const character = typeof name === "string" ? /[^\w-]/u.exec(name)?.[0] : undefined;
      return character && `has ${briefly(character)} in its name`;
    },
  ),
  toolRule(
    {
      id: "hosts/no-root-composition",
      title: "No input schema has oneOf, anyOf or allOf at its root",
      spec: "https://github.com/anthropics/claude-code/issues/95504",
      by: ["Claude Code", "2026-09"],
      reported: "In Claude Code (reported 2026-09) such a tool vanishes without an error.",
      expected: "a plain object at the root",
      fix: "Move the alternatives into a property, or describe them in words and check them in the handler.",
      faults: ["root-one-of"],
    },
    ({ inputSchema }) => {
      const keyword = COMPOSITIONS.find((each) => dig(inputSchema, each) !== undefined);
      return keyword && `has ${keyword} at the root of its inputSchema`;
    },
  ),
  toolRule(
    {
      id: "hosts/array-has-items",
      title: "Each array in an input schema has items",
      spec: "https://github.com/oisee/vibing-steampunk/issues/57",
      by: ["VS Code Copilot", "2026-03"],
      reported: "In VS Code Copilot (reported 2026-03) such a tool doesn't load.",
      expected: '"items" on each array',
      fix: 'Add "items" to the array. An empty {} is enough.',
      faults: ["array-without-items"],
    },
    (tool) => {
      const at = findInInput(
        tool,
        ({ schema, parent }) => Boolean(parent) && schema.type === "array" && !("items" in schema),
      );
      return at && `has an array with no "items" at ${at}`;
    },
  ),
  toolRule(
    {
      id: "hosts/property-has-type",
      title: "Each property in an input schema has a type",
      spec: "https://github.com/google/mcp-security/issues/148",
      reported: "Gemini CLI (reported 2025-08) skipped such a tool, but only in old versions.",
      expected: 'a "type" on each property',
      fix: 'Give the property a "type", or a list of them.',
      faults: ["property-without-type"],
    },
    (tool) => {
      const isTyped = (schema: JsonObject): boolean => ["type", "$ref", ...COMPOSITIONS].some((key) => key in schema);
      const at = findInInput(
        tool,
        ({ schema, keyword, parent }) =>
          keyword === "properties" && parent?.schema.type === "object" && !isTyped(schema),
      );
      return at && `has no "type" at ${at}`;
    },
  ),
  toolRule(
    {
      id: "hosts/input-has-properties",
      title: "Each input schema has properties, even if there are none",
      spec: "https://github.com/inboxapi/cli/issues/106",
      by: ["OpenAI's API", "2026-05"],
      reported: "OpenAI's API and Codex (reported 2026-05) refuse such a tool.",
      expected: '"properties" in each inputSchema',
      fix: 'Add "properties": {}.',
      faults: ["input-without-properties"],
    },
    ({ inputSchema }) =>
      isObject(inputSchema) && inputSchema.type === "object" && !("properties" in inputSchema)
        ? 'has no "properties" in its inputSchema'
        : undefined,
  ),
  toolRule(
    {
      id: "hosts/property-name-characters",
      title: "An argument's name is 1 to 64 letters, digits, _, . and -",
      spec: "https://github.com/anthropics/claude-code/issues/92648",
      by: ["Claude Code", "2026-09"],
      reported: "Claude Code (reported 2026-09) drops such a tool without an error.",
      expected: "1 to 64 letters, digits, _, . and -",
      fix: "Rename the argument, and map it back to the backend's name in the handler.",
      faults: ["brackets-in-property"],
    },
    ({ inputSchema }) => {
      const name = Object.keys(objectAt(inputSchema, "properties")).find((key) => !/^[\w.-]{1,64}$/.test(key));
      return name === undefined ? undefined : `has an argument named ${briefly(name)}`;
    },
  ),
  toolRule(
    {
      id: "hosts/enum-values",
      title: "An `enum` in an input schema has no number, boolean or empty string",
      spec: "https://github.com/BrokkAi/bifrost/issues/25",
      by: ["Gemini's API", "2026-09"],
      reported: "Gemini's API (reported 2026-09) refuses the whole request, unless the host rewrites the schema.",
      expected: "strings that are not empty",
      fix: 'Use "minimum" and "maximum", or list the values as strings. Make the argument optional in place of "".',
      faults: ["numeric-enum"],
    },
    (tool) => {
      const isRefused = (value: unknown): boolean => value === "" || ["number", "boolean"].includes(typeof value);
      const at = findInInput(tool, ({ schema }) => Array.isArray(schema.enum) && schema.enum.some(isRefused));
      return at && `has an enum with a number, a boolean or "" at ${at}`;
    },
  ),
  toolRule(
    {
      id: "hosts/input-is-2020-12",
      title: "An input schema in an older dialect is also valid in 2020-12",
      spec: "https://github.com/kintone/mcp-server/issues/553",
      by: ["Claude Desktop", "2026-08"],
      reported: "In Claude Desktop (reported 2026-08) one such tool made every request fail.",
      expected: "a schema that is valid in JSON Schema 2020-12",
      fix: 'Write a tuple with "prefixItems", or as an array of one type, and an exclusive bound as a number.',
      faults: ["draft-07-tuple"],
    },
    ({ inputSchema }) => {
      if (!isObject(inputSchema) || inputSchema.$schema === undefined || checkOf(inputSchema).invalid.length > 0)
        return undefined;
      const { $schema: _, ...unnamed } = inputSchema;
      const { invalid } = checkSchema(unnamed);
      return invalid.length > 0
        ? `has an inputSchema in which, by 2020-12, ${describeProblems(invalid, 1)}`
        : undefined;
    },
  ),
  toolRule(
    {
      id: "hosts/output-dialect",
      title: "No output schema names a dialect other than 2020-12",
      spec: "https://github.com/anthropics/claude-code/issues/86142",
      by: ["Claude Desktop", "2026-08"],
      reported: "Claude Desktop (reported 2026-08) refuses to call such a tool; the Claude Code CLI takes it.",
      expected: 'no "$schema", or that of 2020-12',
      fix: 'Leave "$schema" out of the outputSchema, or generate it for 2020-12.',
      faults: ["draft-07-output"],
    },
    ({ outputSchema }) => {
      const dialect = dig(outputSchema, "$schema");
      return typeof dialect === "string" && !dialect.includes("2020-12")
        ? `has an outputSchema in ${briefly(dialect)}`
        : undefined;
    },
  ),
  toolRule(
    {
      id: "hosts/tool-has-description",
      title: "Each tool has a description",
      spec: "https://github.com/Softeria/ms-365-mcp-server/issues/76",
      by: ["Amazon Bedrock", "2025-07"],
      reported: "Amazon Bedrock (reported 2025-07) refuses the whole request if the host passes on an empty one.",
      expected: "a description",
      fix: "Say in a sentence what the tool does.",
      faults: ["empty-description"],
      yieldsTo: ["tools/list-result"],
    },
    ({ description = "" }) => typeof description === "string" && description.trim() === "" && "has no description",
  ),
  toolRule(
    {
      id: "hosts/description-length",
      title: "A tool's description has at most 1,024 characters",
      spec: "https://github.com/modelcontextprotocol/servers/issues/799",
      by: ["OpenAI's API", "2025-03"],
      reported: "Some OpenAI models (reported 2025-03) refuse a request with one of over 1,024.",
      expected: "at most 1,024 characters",
      fix: "Put what matters first, and move the rest into the descriptions of the arguments, or into a resource.",
      faults: ["long-description"],
    },
    ({ description }) => {
      const length = typeof description === "string" ? description.length : 0;
      const what = `has a description of ${length} characters`;
      if (length <= LONGEST_IN_CLAUDE_CODE) return length > LONGEST_DESCRIPTION && what;
      const spec = "https://github.com/anthropics/claude-code/issues/41593";
      return {
        what,
        spec,
        by: ["Claude Code", "2026-03"],
        reported: "Claude Code (reported 2026-03) cuts it at 2,048.",
      };
    },
  ),
  hostRule(
    {
      id: "hosts/instructions-length",
      title: "The server's instructions have at most 2,048 characters",
      spec: "https://github.com/nexu-io/open-design/issues/7098",
      by: ["Claude Code", "2026-08"],
      reported: "Claude Code (reported 2026-08) cuts them at 2,048.",
      expected: "at most 2,048 characters",
      fix: "Put what matters first, and move the rest into the descriptions of the tools, or into a resource.",
      faults: ["long-instructions"],
    },
    (reject) =>
      answersTo(["initialize", "server/discover"], (call) => {
        const text = resultOf(call)?.instructions;
        if (typeof text !== "string") return undefined;
        const isLong = text.length > LONGEST_IN_CLAUDE_CODE;
        return reject("The server", isLong && `has instructions of ${text.length} characters`);
      }),
  ),
  countRule(
    {
      id: "hosts/at-most-40-tools",
      title: "The server lists at most 40 tools",
      spec: "https://github.com/keanemind/jj-mcp-server/issues/1",
      reported: "Cursor complained above 40, and Windsurf above 50 (both reported 2025-06).",
      expected: "at most 40 tools",
      fix: "Merge related tools, or let users choose which sets of tools are listed.",
      faults: ["55-tools", "129-tools"],
    },
    40,
  ),
  countRule(
    {
      id: "hosts/at-most-128-tools",
      title: "The server lists at most 128 tools",
      spec: "https://github.com/microsoft/vscode-copilot-release/issues/11653",
      by: ["VS Code Copilot", "2025-06"],
      reported: "VS Code Copilot (reported 2025-06) takes at most 128 in a request, across all servers.",
      expected: "at most 128 tools",
      fix: "Merge related tools, or split the server.",
      faults: ["129-tools"],
    },
    128,
  ),
];
