// Violations in tools, resources, prompts, completion and their lists.
import { dig, isObject, type JsonObject } from "../../protocol/json.ts";
import { ErrorCode } from "../../protocol/jsonrpc.ts";
import { META } from "../../protocol/messages.ts";
import {
  addTool,
  editCapabilities,
  editError,
  editFirst,
  editItems,
  editMessages,
  editRequests,
  editResult,
  errorCodeOf,
  failure,
  methodOf,
  notification,
  paramsOf,
  replaceAnswer,
  type Start,
  sendBefore,
  success,
  together,
  unacknowledged,
  violation,
  withTool,
} from "./edits.ts";
import type { Fault } from "./fault.ts";

const NO_ARGUMENTS = { type: "object", properties: {} };

function set(fields: JsonObject): (target: JsonObject) => void {
  return (target) => void Object.assign(target, fields);
}

function toolWith(name: string, property: JsonObject): Start {
  return addTool({ name, inputSchema: { type: "object", properties: { value: property } } });
}

/** Adds a block to the result of `echo`. */
function echoAlso(block: JsonObject): Start {
  return editResult(
    "tools/call",
    ({ content, isError }, request) =>
      paramsOf(request).name === "echo" && !isError && Array.isArray(content) && content.push(block),
  );
}

function editContents(edit: (contents: JsonObject) => void): Start {
  return editResult("resources/read", ({ contents }) => Array.isArray(contents) && contents.forEach(edit));
}

function editStructured(edit: (result: JsonObject) => void): Start {
  return editResult(
    "tools/call",
    (result, request) => paramsOf(request).name === "add" && result.structuredContent !== undefined && edit(result),
  );
}

function editCompletion(values: unknown[]): Start {
  return editResult(
    "completion/complete",
    (result, request) =>
      dig(request, "params", "ref", "name") === "plan_trip" && set({ completion: { values } })(result),
  );
}

function isMissingResource(response: JsonObject, { uri }: JsonObject): boolean {
  return (
    response.error !== undefined &&
    /^[\w-]+:\/\//.test(String(uri)) &&
    [ErrorCode.resourceNotFound, ErrorCode.invalidParams].some((code) => code === errorCodeOf(response))
  );
}

const singleUseCursors: Start = (context) => {
  const used = new Set<unknown>();
  return editMessages((message, { request }) => {
    const { cursor } = paramsOf(request);
    if (!("result" in message)) return undefined;
    if (cursor === undefined && methodOf(request) === "resources/list") used.clear();
    if (cursor === undefined || !used.has(cursor)) return void used.add(cursor);
    return [{ jsonrpc: "2.0", id: message.id, ...failure(ErrorCode.invalidParams, "This cursor is spent.") }];
  })(context);
};

const shuffleTools: Start = (context) => {
  let listings = 0;
  return editItems("tools", (tools) => tools.push(...tools.splice(0, listings++ % tools.length)))(context);
};

/** A prompt comes or goes with each call of the tool, and nobody is told. */
const silentListChange: Start = (context) => {
  let calls = 0;
  return together(
    withTool("add_prompt", () => `There are ${++calls} more prompts now.`),
    editItems("prompts", (prompts) => calls > 0 && prompts.push({ name: `prompt_${calls}` })),
  )(context);
};

export const OFFERING_FAULTS: Fault[] = [
  violation("null-description", "Sends null for a tool's description.", editFirst("tools", set({ description: null }))),
  violation(
    "null-cursor",
    "Ends the list of tools with a null cursor.",
    editResult("tools/list", (result) => set({ nextCursor: result.nextCursor ?? null })(result)),
  ),
  violation("omit-input-schema", "Lists a tool without an input schema.", addTool({ name: "no_schema" })),
  violation(
    "invalid-input-schema",
    "Lists a tool whose schema has an unknown type.",
    toolWith("bad_schema", { type: "text" }),
  ),
  violation(
    "dangling-ref",
    "Lists a tool whose schema refers to a part that isn't there.",
    toolWith("bad_reference", { type: "object", $ref: "#/$defs/Missing" }),
  ),
  violation(
    "header-annotation-on-number",
    "Asks for a number to be mirrored into a header.",
    toolWith("bad_header", { type: "number", "x-mcp-header": "Value" }),
  ),
  violation(
    "space-in-tool-name",
    "Lists a tool with a space in its name.",
    addTool({ name: "get weather", inputSchema: NO_ARGUMENTS }),
  ),
  violation(
    "duplicate-tool",
    "Lists a tool twice.",
    editItems("tools", (tools) => tools.push(...tools.slice(0, 1))),
  ),
  violation("shuffle-tools", "Lists its tools in another order each time.", shuffleTools),
  violation("unknown-content-type", "Returns a block of a type that doesn't exist.", echoAlso({ type: "chart" })),
  violation(
    "content-as-string",
    "Returns a bare string as content.",
    editResult(
      "tools/call",
      (result, request) => paramsOf(request).name === "echo" && set({ content: "Hello" })(result),
    ),
  ),
  violation(
    "break-output-schema",
    "Returns a sum as a string, against its own schema.",
    editStructured(set({ structuredContent: { sum: "3" } })),
  ),
  violation(
    "omit-structured-content",
    "Returns only text from a tool that has an output schema.",
    editStructured((result) => delete result.structuredContent),
  ),
  violation(
    "structured-without-text",
    "Returns structured content with no text beside it.",
    editStructured(set({ content: [] })),
  ),
  violation("accept-unknown-tool", "Answers a call of an unknown tool as if it had worked.", (start) =>
    replaceAnswer(
      "tools/call",
      (response, { name }, context) =>
        errorCodeOf(response) === ErrorCode.invalidParams &&
        typeof name === "string" &&
        !start.server.has("tools", name) &&
        success({ content: [] }, context),
    )(start),
  ),
  violation(
    "skip-input-validation",
    "Runs echo whatever its arguments are.",
    editRequests(
      "tools/call",
      (params) =>
        params.name === "echo" && set({ arguments: { message: String(dig(params, "arguments", "message")) } })(params),
    ),
  ),
  violation(
    "tool-failure-as-error",
    "Reports a tool's own failure as a JSON-RPC error.",
    together(
      withTool("look_up", () => "Never sent."),
      replaceAnswer(
        "tools/call",
        ({ result }, { name }) =>
          result !== undefined && name === "look_up" && failure(ErrorCode.internalError, "The city was not found."),
      ),
    ),
  ),
  violation(
    "embed-without-resources",
    "Embeds resources in results, but offers none.",
    together(
      editCapabilities((capabilities) => delete capabilities.resources),
      replaceAnswer(["resources/list", "resources/templates/list"], () =>
        failure(ErrorCode.methodNotFound, "Method not found"),
      ),
      unacknowledged("resourcesListChanged"),
    ),
  ),

  violation(
    "data-url-as-base64",
    "Sends a data URL where base64 belongs.",
    editContents((contents) => contents.blob && set({ blob: `data:image/png;base64,${contents.blob}` })(contents)),
  ),
  violation(
    "bare-media-type",
    'Gives "png" as a media type.',
    editContents((contents) => contents.blob && set({ mimeType: "png" })(contents)),
  ),
  violation(
    "text-and-blob",
    "Sends both text and a blob.",
    editContents((contents) => contents.blob && set({ text: "A logo" })(contents)),
  ),
  violation(
    "contents-without-uri",
    "Leaves the URI out of a resource's contents.",
    editContents((contents) => delete contents.uri),
  ),
  violation(
    "resource-without-name",
    "Lists a resource without a name.",
    editFirst("resources", (resource) => delete resource.name),
  ),
  violation(
    "relative-resource-uri",
    "Lists a resource under a bare path.",
    editItems("resources", (resources) => resources.push({ uri: "notes/todo.txt", name: "todo" })),
  ),
  violation(
    "list-missing-resource",
    "Lists a resource that it can't find.",
    editItems("resources", (resources) => resources.push({ uri: "note://lost", name: "lost" })),
  ),
  violation(
    "unclosed-template",
    "Lists a template with an open brace.",
    editItems("templates", (templates) => templates.push({ uriTemplate: "note://{name", name: "note" })),
  ),
  violation(
    "local-date-format",
    "Writes a date in a local format.",
    editFirst("resources", set({ annotations: { lastModified: "12/01/2025" } })),
  ),
  violation(
    "file-icon",
    "Points to an icon on its own disk.",
    editFirst("prompts", set({ icons: [{ src: "file:///opt/server/icon.png" }] })),
  ),
  violation(
    "malformed-meta-key",
    "Uses a key in _meta that begins with an underscore.",
    editFirst("prompts", set({ _meta: { _internal: true } })),
  ),
  violation(
    "empty-contents-for-missing",
    "Answers a missing resource with empty contents.",
    replaceAnswer(
      "resources/read",
      (response, params, context) => isMissingResource(response, params) && success({ contents: [] }, context),
    ),
  ),
  violation(
    "wrong-not-found-code",
    "Answers a missing resource with -32603.",
    replaceAnswer(
      "resources/read",
      (response, params) => isMissingResource(response, params) && failure(ErrorCode.internalError, "Not found."),
    ),
  ),
  violation(
    "read-any-text-as-uri",
    "Returns contents for a text that is not a URI.",
    replaceAnswer(
      "resources/read",
      (_, { uri }, context) => String(uri).includes(" ") && success({ contents: [{ uri, text: "" }] }, context),
    ),
  ),
  violation(
    "update-without-subscription",
    "Announces an update that nobody subscribed to.",
    sendBefore("resources/subscribe", () => [
      notification("notifications/resources/updated", { uri: "weather://Peru/Lima" }),
    ]),
  ),

  violation(
    "prompt-arguments-as-object",
    "Lists a prompt's arguments as a map.",
    editItems("prompts", (prompts) => prompts.forEach((prompt) => set({ arguments: prompt.arguments ?? {} })(prompt))),
  ),
  violation(
    "duplicate-prompt",
    "Lists a prompt twice.",
    editItems("prompts", (prompts) => prompts.push(...prompts.slice(0, 1))),
  ),
  violation(
    "system-role",
    "Gives a prompt's message the role system.",
    editResult("prompts/get", ({ messages }) => Array.isArray(messages) && set({ role: "system" })(messages[0])),
  ),
  violation(
    "embedded-without-media-type",
    "Embeds a resource in a prompt without its media type.",
    editResult(
      "prompts/get",
      ({ messages }) => Array.isArray(messages) && delete messages[0]?.content.resource?.mimeType,
    ),
  ),
  violation("wrong-unknown-prompt-code", "Answers an unknown prompt with -32603.", (start) =>
    editError("prompts/get", (error, { request }) => {
      const { name } = paramsOf(request);
      if (error.code === ErrorCode.invalidParams && typeof name === "string" && !start.server.has("prompts", name))
        error.code = ErrorCode.internalError;
    })(start),
  ),
  violation(
    "skip-prompt-arguments",
    "Fills in a required argument that is missing.",
    editRequests(
      "prompts/get",
      (params) => params.name === "summarize_note" && set({ arguments: { name: "welcome" } })(params),
    ),
  ),
  violation(
    "completion-values-as-objects",
    "Completes with objects rather than strings.",
    editCompletion([{ value: "Norway" }]),
  ),
  violation(
    "too-many-completions",
    "Completes with 150 values.",
    editCompletion(Array.from({ length: 150 }, (_, index) => `Place ${index}`)),
  ),
  violation(
    "complete-unknown-prompt",
    "Completes for a prompt that doesn't exist.",
    replaceAnswer(
      "completion/complete",
      (response, _, context) =>
        errorCodeOf(response) === ErrorCode.invalidParams && success({ completion: { values: [] } }, context),
    ),
  ),
  violation(
    "empty-undeclared-completions",
    "Answers completions that it doesn't declare with no values.",
    together(
      editCapabilities((capabilities) => delete capabilities.completions),
      editResult("completion/complete", set({ completion: { values: [] } })),
    ),
  ),

  violation(
    "ignore-bad-cursor",
    "Starts again from the top when it can't read a cursor.",
    editRequests("tools/list", (params) => delete params.cursor),
  ),
  violation("single-use-cursors", "Accepts each cursor only once.", singleUseCursors),
  violation(
    "endless-pages",
    "Sends the first page of tools again and again.",
    together(
      editRequests("tools/list", (params) => params.cursor === "page-2" && delete params.cursor),
      editResult("tools/list", set({ nextCursor: "page-2" })),
    ),
  ),
  violation(
    "omit-cache-hints",
    "Leaves the cache hints out of a read.",
    editResult("resources/read", (result) => delete result.ttlMs && delete result.cacheScope),
  ),
  violation(
    "negative-ttl",
    "Gives the list of tools a negative time to live.",
    editResult("tools/list", (result) => "ttlMs" in result && set({ ttlMs: -1 })(result)),
  ),
  violation(
    "scope-varies-by-page",
    "Makes the first page of resources public and the rest private.",
    editResult(
      "resources/list",
      (result, request) =>
        "cacheScope" in result && set({ cacheScope: paramsOf(request).cursor ? "private" : "public" })(result),
    ),
  ),
  violation(
    "list-varies-by-client",
    "Hides a prompt from clients that it doesn't know by name.",
    editResult("prompts/list", ({ prompts }, request) => {
      const name = dig(request, "params", "_meta", META.clientInfo, "name");
      if (Array.isArray(prompts) && name !== undefined && name !== "mcpscope") prompts.pop();
    }),
  ),
  violation("silent-list-change", "Changes its prompts without saying so.", silentListChange),
];
