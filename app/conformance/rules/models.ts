// What is legal, but makes a tool hard for a model to choose or to fill in.

import { recall } from "../../../protocol/collections/maps.ts";
import { dig, isObject, type JsonObject } from "../../../protocol/json/json.ts";
import { briefly, oneOf } from "../../../protocol/json/problem.ts";
import { subschemasOf } from "../../../protocol/json-schema/walk.ts";
import { isVisibleTo } from "../../../protocol/mcp/apps.ts";
import { textOf } from "../../driver/describe.ts";
import { pageOf } from "../../driver/lists.ts";
import { about, fail, pass, worstOf } from "../outcome.ts";
import { answersTo, finalResultOf, isMadeUp, objectsIn } from "../reading.ts";
import { type Rule, rule } from "../rule.ts";
import { eachTool, failTool } from "./tool-listings.ts";

const GUIDE = "https://github.com/anthropics/skills/blob/main/skills/mcp-builder";
const ON_DESIGN = `${GUIDE}/reference/mcp_best_practices.md#tool-design`;
const ON_SCHEMAS = `${GUIDE}/SKILL.md#23-implement-tools`;

const TYPING = ["type", "enum", "const", "$ref", "$dynamicRef", "anyOf", "oneOf", "allOf", "properties", "items"];
/** Words that say that something failed, and not what or why. */
const FILLER =
  /\b(an?|the|there|has|was|is|to|while|please|try|again|later|sorry|oops|error|exception|failed|failure|occurred|unknown|unexpected|internal|server|something|went|wrong|tool|call|request|operation|executing|execution|calling|bad|invalid|undefined|null|none|object|true|false|success|message|status)\b/gi;
/** Joiners and variation selectors are left out, as emoji and many scripts need them. So are the tags of a flag. */
const HIDDEN: [what: string, pattern: RegExp][] = [
  ["invisible tag characters", /(?<![\u{1F3F4}\u{E0000}-\u{E007F}])[\u{E0000}-\u{E007F}]|[\u{E0000}-\u{E007F}]{8}/u],
  ["a run of invisible characters", /(?:[\u200B\u2060-\u2064\uFEFF]|\p{Join_Control}|\p{Variation_Selector}){4}/u],
  ["a character that reverses the text", /[\u202D\u202E]/],
  ["a terminal's escape sequence", /\p{Cc}\[\d{1,3}[;m]/u],
  ["an HTML comment, which Markdown doesn't show", /<!--[^>]{20}/],
  ["text pushed out of sight by blank space", /(?:[ \t]{200}|(?:\r?\n[ \t]{0,9}){20})\S/],
];

function modelRule(definition: Pick<Rule, "id" | "title" | "spec" | "fix" | "faults" | "yieldsTo" | "onAnswer">): Rule {
  return rule({ ...definition, verdict: "models", level: "advice", needs: "tools" });
}

function descriptionOf({ description }: JsonObject): string {
  return typeof description === "string" ? description : "";
}

/** Without case, punctuation and the joints of a name, so that `get_issue` reads as "Get issue." does. */
function wordsOf(text: string): string {
  return text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
}

function eachArgument(
  complaint: string,
  expected: string,
  lacks: (schema: unknown, name: string, tool: JsonObject) => boolean,
): Rule["onAnswer"] {
  return eachTool((tool) => {
    const properties = dig(tool, "inputSchema", "properties");
    const all = isVisibleTo("model", tool) && isObject(properties) ? Object.entries(properties) : [];
    const names = all.filter(([name, schema]) => lacks(schema, name, tool)).map(([name]) => briefly(name));
    return names.length === 0 ? pass : failTool(tool, `${complaint} ${oneOf(names)}`, expected);
  });
}

/** In the argument's own schema or a part of it, or in the tool's description, as a docstring has it. */
function isDescribed(schema: unknown, name: string, tool: JsonObject): boolean {
  const isSaid = subschemasOf(schema).some((part) =>
    ["description", "$ref", "enum", "const"].some((key) => dig(part.schema, key)),
  );
  const description = descriptionOf(tool);
  return (
    isSaid ||
    [`${name}:`, `${name} (`, `${name} -`, `\`${name}\``, `'${name}'`, `"${name}"`].some((mention) =>
      description.includes(mention),
    )
  );
}

export const MODEL_RULES: Rule[] = [
  modelRule({
    id: "models/tool-described",
    title: "Each tool has a description that says more than its name",
    spec: ON_DESIGN,
    fix: "Say what the tool does, when to use it, and what it returns.",
    faults: ["undescribed-tool"],
    yieldsTo: ["hosts/tool-has-description"],
    onAnswer: eachTool((tool) => {
      const words = wordsOf(descriptionOf(tool));
      if (!isVisibleTo("model", tool) || (words !== "" && words !== wordsOf(textOf(tool.name)))) return pass;
      return failTool(tool, words ? "has only its name for a description" : "has no description", "a description");
    }),
  }),
  modelRule({
    id: "models/distinct-descriptions",
    title: "No two tools have the same description",
    spec: ON_DESIGN,
    fix: "Say in each description what sets that tool apart from the other.",
    faults: ["twin-descriptions"],
    onAnswer(call, { catalog }) {
      const page = pageOf(call);
      if (page?.kind !== "tools" || page.nextCursor !== undefined) return undefined;
      const tools = [...(page.cursor === undefined ? [] : catalog.items("tools")), ...page.items];
      const firsts = new Map<string, JsonObject>();
      const outcomes = tools
        .filter((tool) => isVisibleTo("model", tool))
        .map((tool) => {
          const words = wordsOf(descriptionOf(tool));
          const twin = recall(firsts, words, () => tool);
          if (words === "" || twin.name === tool.name) return pass;
          const complaint = `has the same description as ${briefly(twin.name)}: ${briefly(tool.description)}`;
          return about(failTool(tool, complaint, "one of its own"), "tool", textOf(tool.name));
        });
      return worstOf([pass, ...outcomes]);
    },
  }),
  modelRule({
    id: "models/arguments-described",
    title: "Each argument is described",
    spec: ON_SCHEMAS,
    fix: "Give each argument a `description`: what it means, its unit or format, and where its value comes from.",
    faults: ["undescribed-argument"],
    onAnswer: eachArgument("doesn't describe", "a description of each argument", (...each) => !isDescribed(...each)),
  }),
  modelRule({
    id: "models/arguments-typed",
    title: "Each argument has a type",
    spec: ON_SCHEMAS,
    fix: "Give each argument a `type`. A model otherwise guesses, and often sends a number or an object as text.",
    faults: ["untyped-argument"],
    onAnswer: eachArgument(
      "gives no type for",
      "a type for each argument",
      (schema) => schema !== false && TYPING.every((key) => dig(schema, key) === undefined),
    ),
  }),
  modelRule({
    id: "models/errors-say-why",
    title: "A tool's error gives a model something to act on",
    spec: `${GUIDE}/reference/mcp_best_practices.md#error-handling-1`,
    fix: "Say what was wrong, and what to try instead.",
    faults: ["bare-tool-error"],
    onAnswer: answersTo("tools/call", (call) => {
      const [result, name] = [finalResultOf(call), textOf(call.params?.name)];
      if (result?.isError !== true || result.structuredContent !== undefined || isMadeUp(name)) return undefined;
      const text = objectsIn(result.content)
        .map((block) => textOf(block.text ?? ""))
        .join(" ");
      if (wordsOf(text.replaceAll(name, " ").replace(FILLER, " ")) !== "") return pass;
      const said = text.trim() === "" ? "no text" : `only ${briefly(text.trim())}`;
      return about(fail(`The tool ${briefly(name)} failed with ${said}.`, "the cause", said), "tool", name);
    }),
  }),
  modelRule({
    id: "models/no-hidden-text",
    title: "A description holds nothing that a model reads and a person doesn't see",
    spec: "server/tools#user-interaction-model",
    fix: "Remove it. People approve a tool by what their host shows of it.",
    faults: ["hidden-description"],
    onAnswer: eachTool((tool) => {
      const parts = subschemasOf(tool.inputSchema).map(({ schema }) => dig(schema, "description"));
      const texts = [tool.description, tool.title, ...parts].filter((text) => typeof text === "string");
      const [what] = HIDDEN.find(([, pattern]) => texts.some((text) => pattern.test(text))) ?? [];
      return what ? failTool(tool, `has ${what} in a description`, "only visible text") : pass;
    }),
  }),
];
