// The tools of one or several servers, as a model is offered them.
import { dig, isObject, type JsonObject, listOf, stringifyJson } from "../../protocol/json/json.ts";
import { isVisibleTo } from "../../protocol/mcp/apps.ts";
import type { Tool } from "../../protocol/mcp/messages.ts";
import { clip } from "../../protocol/text/format.ts";

export interface ToolSource {
  name: string;
  tools: readonly Tool[];
  instructions?: string;
}

export interface OfferedTool<Source extends ToolSource = ToolSource> {
  /** The name that the model knows it by. */
  name: string;
  description?: string;
  inputSchema: JsonObject;
  tool: Tool;
  source: Source;
}

/** What both APIs accept. */
const MAX_NAME_LENGTH = 64;
const NOT_IN_A_NAME = /[^\w-]/g;
const MAX_RESULT_LENGTH = 100_000;

/** A tool keeps its name if it can, since the name is part of what is being tried. No two get the same. */
export function offerTools<Source extends ToolSource>(sources: readonly Source[]): OfferedTool<Source>[] {
  const all = sources.flatMap((source) =>
    source.tools
      .filter((tool) => typeof dig(tool, "name") === "string" && isVisibleTo("model", tool))
      .map((tool) => ({ tool, source })),
  );
  const uses = new Map<string, number>();
  for (const { tool } of all) uses.set(tool.name, (uses.get(tool.name) ?? 0) + 1);
  const isKept = (name: string): boolean => uses.get(name) === 1 && name === safeName(name);
  const taken = new Set([...uses.keys()].filter(isKept));

  function newName(tool: Tool, source: Source): string {
    const isShared = sources.length > 1 && uses.get(tool.name) !== 1;
    const wanted = safeName(isShared ? `${source.name.slice(0, 20)}_${tool.name}` : tool.name);
    let name = wanted;
    for (let count = 2; taken.has(name); count++) name = `${wanted.slice(0, MAX_NAME_LENGTH - 8)}_${count}`;
    taken.add(name);
    return name;
  }

  return all.map(({ tool, source }) => ({
    name: isKept(tool.name) ? tool.name : newName(tool, source),
    description: typeof tool.description === "string" ? tool.description : undefined,
    inputSchema: { type: "object", properties: {}, ...(isObject(tool.inputSchema) && tool.inputSchema) },
    tool,
    source,
  }));
}

/** The AI SDK keeps tools in plain objects, and loses one named "constructor". */
export function safeName(name: string): string {
  const safe = name.replace(NOT_IN_A_NAME, "_").slice(0, MAX_NAME_LENGTH);
  return safe === "" || safe in Object.prototype ? `${safe}_` : safe;
}

/** The system prompt is the servers' own instructions and nothing else. */
export function instructionsOf(sources: readonly ToolSource[]): string | undefined {
  const texts = sources.flatMap(({ name, instructions }) =>
    instructions ? [sources.length > 1 ? `# ${name}\n${instructions}` : instructions] : [],
  );
  return texts.join("\n\n") || undefined;
}

/** A tool's result as the model reads it. What isn't text is only named. */
export function textForModel(result: JsonObject): string {
  const blocks = listOf(result.content);
  const texts = blocks.map((block) => {
    const text = dig(block, "text") ?? dig(block, "resource", "text");
    const facts = [dig(block, "type"), dig(block, "mimeType"), dig(block, "uri") ?? dig(block, "resource", "uri")];
    return typeof text === "string" ? text : `[${facts.filter((fact) => typeof fact === "string").join(" ")}]`;
  });
  if (result.structuredContent !== undefined && !blocks.some((block) => dig(block, "text")))
    texts.push(stringifyJson(result.structuredContent));
  return clip(texts.join("\n"), MAX_RESULT_LENGTH) || "(empty)";
}
