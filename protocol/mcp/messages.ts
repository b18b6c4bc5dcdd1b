// The shapes that MCP messages should have, across all revisions. A peer may send anything: schemas/ judges that.

import type { JsonObject } from "../json/json.ts";
import { dig } from "../json/json.ts";

export const META = {
  protocolVersion: "io.modelcontextprotocol/protocolVersion",
  clientInfo: "io.modelcontextprotocol/clientInfo",
  clientCapabilities: "io.modelcontextprotocol/clientCapabilities",
  serverInfo: "io.modelcontextprotocol/serverInfo",
  logLevel: "io.modelcontextprotocol/logLevel",
  subscriptionId: "io.modelcontextprotocol/subscriptionId",
  relatedTask: "io.modelcontextprotocol/related-task",
} as const;

export const EXTENSION = {
  tasks: "io.modelcontextprotocol/tasks",
  apps: "io.modelcontextprotocol/ui",
} as const;

/** Least severe first. */
export const LOG_LEVELS = ["debug", "info", "notice", "warning", "error", "critical", "alert", "emergency"] as const;
export type LogLevel = (typeof LOG_LEVELS)[number];

/** The four paginated lists: the method, the result's key, the key that names an item, and the capability. */
export const LISTS = {
  tools: { method: "tools/list", key: "tools", identity: "name", capability: "tools" },
  resources: { method: "resources/list", key: "resources", identity: "uri", capability: "resources" },
  templates: {
    method: "resources/templates/list",
    key: "resourceTemplates",
    identity: "uriTemplate",
    capability: "resources",
  },
  prompts: { method: "prompts/list", key: "prompts", identity: "name", capability: "prompts" },
} as const;

export type ListKind = keyof typeof LISTS;
export const LIST_KINDS = Object.keys(LISTS) as ListKind[];
export type ListItems = { tools: Tool; resources: Resource; templates: ResourceTemplate; prompts: Prompt };

export type JsonSchema = JsonObject;
export type Role = "user" | "assistant";
export type Icon = { src: string; mimeType?: string; sizes?: string[]; theme?: "light" | "dark" };
export type Annotations = { audience?: Role[]; priority?: number; lastModified?: string };

type WithMeta = { _meta?: JsonObject };
type Described = WithMeta & { name: string; title?: string; description?: string; icons?: Icon[] };
type Annotated = WithMeta & { annotations?: Annotations };

export type Implementation = Omit<Described, "_meta"> & { version: string; websiteUrl?: string };

export type ClientCapabilities = {
  roots?: { listChanged?: boolean };
  sampling?: { context?: JsonObject; tools?: JsonObject };
  elicitation?: { form?: JsonObject; url?: JsonObject };
  tasks?: JsonObject;
  extensions?: Record<string, JsonObject>;
  experimental?: Record<string, JsonObject>;
};

export type ServerCapabilities = {
  tools?: { listChanged?: boolean };
  resources?: { subscribe?: boolean; listChanged?: boolean };
  prompts?: { listChanged?: boolean };
  logging?: JsonObject;
  completions?: JsonObject;
  tasks?: JsonObject;
  extensions?: Record<string, JsonObject>;
  experimental?: Record<string, JsonObject>;
};

export type ToolAnnotations = {
  title?: string;
  readOnlyHint?: boolean;
  destructiveHint?: boolean;
  idempotentHint?: boolean;
  openWorldHint?: boolean;
};

export type Tool = Described & {
  inputSchema: JsonSchema;
  outputSchema?: JsonSchema;
  annotations?: ToolAnnotations;
  execution?: { taskSupport?: "forbidden" | "optional" | "required" };
};

export type Resource = Described & Annotated & { uri: string; mimeType?: string; size?: number };
export type ResourceTemplate = Described & Annotated & { uriTemplate: string; mimeType?: string };
export type ResourceContents = WithMeta & { uri: string; mimeType?: string } & ({ text: string } | { blob: string });

export type PromptArgument = { name: string; title?: string; description?: string; required?: boolean };
export type Prompt = Described & { arguments?: PromptArgument[] };
export type PromptMessage = { role: Role; content: ContentBlock };

export type TextContent = Annotated & { type: "text"; text: string };
export type MediaContent = Annotated & { type: "image" | "audio"; data: string; mimeType: string };
export type ResourceLink = Resource & { type: "resource_link" };
export type EmbeddedResource = Annotated & { type: "resource"; resource: ResourceContents };
export type ContentBlock = TextContent | MediaContent | ResourceLink | EmbeddedResource;

export type CacheHints = { ttlMs?: number; cacheScope?: "public" | "private" };
export type CallToolResult = WithMeta & { content: ContentBlock[]; structuredContent?: unknown; isError?: boolean };
export type ReadResourceResult = WithMeta & CacheHints & { contents: ResourceContents[] };
export type GetPromptResult = WithMeta & { description?: string; messages: PromptMessage[] };

export type CompletionReference = { type: "ref/prompt"; name: string } | { type: "ref/resource"; uri: string };
export type Completion = { values: string[]; total?: number; hasMore?: boolean };

export type Progress = { progress: number; total?: number; message?: string };
export type LogMessage = { level: LogLevel; logger?: string; data: unknown };

export type ToolUseContent = WithMeta & { type: "tool_use"; id: string; name: string; input: JsonObject };
export type ToolResultContent = CallToolResult & { type: "tool_result"; toolUseId: string };
export type SamplingContent = TextContent | MediaContent | ToolUseContent | ToolResultContent;
export type SamplingMessage = WithMeta & { role: Role; content: SamplingContent | SamplingContent[] };

export type SamplingRequest = WithMeta & {
  messages: SamplingMessage[];
  maxTokens: number;
  systemPrompt?: string;
  modelPreferences?: JsonObject;
  includeContext?: "none" | "thisServer" | "allServers";
  temperature?: number;
  stopSequences?: string[];
  metadata?: JsonObject;
  tools?: Tool[];
  toolChoice?: { mode?: "auto" | "required" | "none" };
};
export type SamplingResult = SamplingMessage & { model: string; stopReason?: string };

export type FormElicitation = WithMeta & { mode?: "form"; message: string; requestedSchema: JsonSchema };
export type UrlElicitation = WithMeta & { mode: "url"; message: string; url: string; elicitationId?: string };
export type ElicitationRequest = FormElicitation | UrlElicitation;
export type ElicitationResult = { action: "accept" | "decline" | "cancel"; content?: JsonObject };

export type Root = WithMeta & { uri: string; name?: string };

export type InputRequest = { method: string; params?: JsonObject };

export type SubscriptionFilter = {
  toolsListChanged?: boolean;
  promptsListChanged?: boolean;
  resourcesListChanged?: boolean;
  resourceSubscriptions?: string[];
  taskIds?: string[];
};

export type TaskStatus = "working" | "input_required" | "completed" | "failed" | "cancelled";

/** 2025-11-25 says `ttl` and `pollInterval`; the extension says `ttlMs` and `pollIntervalMs`, and inlines the outcome. */
export type Task = {
  taskId: string;
  status: TaskStatus;
  statusMessage?: string;
  createdAt: string;
  lastUpdatedAt: string;
  ttl?: number | null;
  pollInterval?: number;
  ttlMs?: number | null;
  pollIntervalMs?: number;
  inputRequests?: Record<string, InputRequest>;
  result?: JsonObject;
  error?: JsonObject;
};

export function isFinished(status: TaskStatus): boolean {
  return status === "completed" || status === "failed" || status === "cancelled";
}

/** Whether a tool promises to change nothing. */
export function isReadOnly(tool: unknown): boolean {
  return dig(tool, "annotations", "readOnlyHint") === true;
}
