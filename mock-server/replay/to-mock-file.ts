// Writes the mock file that answers as some recorded calls did.

import { writeYaml } from "../../protocol/data-file/yaml-text.ts";
import { canonicalJson, dig, isObject, type JsonObject, listOf, objectAt, pick } from "../../protocol/json/json.ts";
import { LIST_KINDS, LISTS, type ListKind } from "../../protocol/mcp/messages.ts";
import { parseUriTemplate } from "../features/uri-template.ts";
import { mockFileSchema } from "../mock-file/checked-schema.ts";
import { MOCK_FORMAT } from "../mock-file/schema.ts";
import type { RecordedCall, RecordedServer } from "./recorded.ts";
import { mockReplyOf } from "./to-reply.ts";

export type Lists = Partial<Record<ListKind, JsonObject[]>>;

const DESCRIBED = ["title", "description", "icons", "_meta"];
const LISTED_KEYS: Record<ListKind, string[]> = {
  tools: ["name", ...DESCRIBED, "inputSchema", "outputSchema", "annotations", "execution"],
  resources: ["uri", "name", ...DESCRIBED, "mimeType", "size", "annotations"],
  templates: ["uriTemplate", "name", ...DESCRIBED, "mimeType", "annotations"],
  prompts: ["name", ...DESCRIBED, "arguments"],
};

interface Draft {
  listed: JsonObject;
  /** The replies to each set of arguments, in order. */
  cases: Map<string, { args: JsonObject; replies: JsonObject[] }>;
}

/** `warnings` name what a mock file can't hold, and so was left out. */
export function toMockFile(
  server: Pick<RecordedServer, "info" | "instructions">,
  lists: Lists,
  calls: readonly RecordedCall[],
): { text: string; warnings: string[] } {
  const drafts = Object.fromEntries(
    LIST_KINDS.map((kind) => [
      kind,
      new Map(lists[kind]?.map((item) => [String(item[LISTS[kind].identity]), draftOf(kind, item)])),
    ]),
  ) as Record<ListKind, Map<string, Draft>>;
  const templates = [...drafts.templates.keys()].flatMap(matcherOf);

  const warnings: string[] = [];
  const endings = taskEndings(calls);

  for (const first of calls) {
    const [kind, key, args] = subjectOf(first, drafts.resources, templates) ?? [];
    if (!kind || key === undefined || !args) continue;
    const taskId = first.result?.resultType === "task" ? first.result.taskId : dig(first.result, "task", "taskId");
    if (taskId !== undefined && !endings.has(taskId)) {
      warnings.push(`Left out a call of "${key}": it became a task, and the traffic doesn't have its result.`);
      continue;
    }
    const call = { ...first, ...endings.get(taskId) };
    // A failed call of something unlisted shows only that it isn't there.
    if (!drafts[kind].has(key) && (!call.result || call.result.isError)) continue;
    const draft = drafts[kind].get(key) ?? draftOf(kind, { [LISTS[kind].identity]: key });
    const known = draft.cases.get(canonicalJson(args)) ?? { args, replies: [] };
    known.replies.push(mockReplyOf(call, draft.listed.mimeType));
    drafts[kind].set(key, draft);
    draft.cases.set(canonicalJson(args), known);
  }

  const text = (value: unknown): string | undefined => (typeof value === "string" && value ? value : undefined);
  const file: JsonObject = {
    format: MOCK_FORMAT,
    name: text(dig(server.info, "name")) ?? "mock",
    version: text(dig(server.info, "version")),
    title: text(dig(server.info, "title")),
    instructions: text(server.instructions),
  };
  for (const [kind, items] of Object.entries(drafts)) {
    const usable = [...items].flatMap(([key, draft]) => {
      const item = itemOf(kind, draft);
      const [issue] = mockFileSchema.safeParse({ name: "trial", [kind]: [item] }).error?.issues ?? [];
      if (issue)
        warnings.push(
          `Left out "${key}" of the ${kind}, because of its ${issue.path.slice(2).join(".")}: ${issue.message}`,
        );
      return issue ? [] : [item];
    });
    if (usable.length > 0) file[kind] = usable;
  }
  return { text: writeYaml(file), warnings };
}

/** The result or error that each task came to, by its id. */
function taskEndings(calls: readonly RecordedCall[]): Map<unknown, Pick<RecordedCall, "result" | "error">> {
  return new Map(
    calls.flatMap((call) => {
      const holder = call.method === "tasks/result" ? call : call.method === "tasks/get" ? call.result : undefined;
      const { result, error } = holder ?? {};
      if (call.params.taskId === undefined || (!isObject(result) && error === undefined)) return [];
      return [[call.params.taskId, { result: isObject(result) ? result : undefined, error }] as const];
    }),
  );
}

function draftOf(kind: ListKind, item: JsonObject): Draft {
  const listed = pick(item, LISTED_KEYS[kind]);
  if (Array.isArray(listed.arguments)) {
    listed.arguments = listed.arguments.map((argument) => pick(argument, ["name", "title", "description", "required"]));
  }
  if (dig(listed.execution, "taskSupport") === "forbidden") delete listed.execution;
  return { listed, cases: new Map() };
}

type Matcher = (uri: string) => [ListKind, string, JsonObject] | undefined;

function matcherOf(uriTemplate: string): Matcher[] {
  try {
    const { match } = parseUriTemplate(uriTemplate);
    const matcher: Matcher = (uri) => {
      const variables = match(uri);
      return variables && ["templates", uriTemplate, variables];
    };
    return [matcher];
  } catch {
    // The template is reported when it is left out.
    return [];
  }
}

function subjectOf(
  { method, params }: RecordedCall,
  resources: Map<string, Draft>,
  templates: Matcher[],
): ReturnType<Matcher> {
  const args = objectAt(params.arguments);
  if (method === "tools/call") return ["tools", String(params.name), args];
  if (method === "prompts/get") return ["prompts", String(params.name), args];
  if (method !== "resources/read") return undefined;
  const uri = String(params.uri);
  return (
    (resources.has(uri) ? undefined : templates.map((match) => match(uri)).find(Boolean)) ?? ["resources", uri, {}]
  );
}

function itemOf(kind: string, { listed, cases }: Draft): JsonObject {
  const takesArguments = kind !== "resources" && (kind !== "prompts" || listOf(listed.arguments).length > 0);
  const isPlain = !takesArguments && [...cases.keys()].join() === "{}";
  const responses = [...cases.values()].map(({ args, replies }) => {
    const last = canonicalJson(replies.at(-1));
    const sequence = replies.slice(0, replies.findLastIndex((reply) => canonicalJson(reply) !== last) + 2);
    return { ...(!isPlain && { recorded: args }), ...(sequence.length > 1 ? { sequence } : sequence[0]) };
  });
  const [only] = responses;
  if (isPlain && /^(text|blob)$/.test(Object.keys(only ?? {}).join())) return { ...listed, ...only };
  return responses.length > 0 ? { ...listed, responses } : listed;
}
