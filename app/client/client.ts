import { dig, isObject, type JsonObject, objectAt } from "../../protocol/json/json.ts";
import { ErrorCode, RpcError, type RpcRequest } from "../../protocol/mcp/jsonrpc.ts";
import type {
  CallToolResult,
  Completion,
  CompletionReference,
  GetPromptResult,
  ListItems,
  ListKind,
  LogLevel,
  Prompt,
  ReadResourceResult,
  Resource,
  ResourceTemplate,
  Root,
  Task,
  Tool,
} from "../../protocol/mcp/messages.ts";
import { type Feature, has } from "../../protocol/mcp/revisions.ts";
import { ClientConnection } from "./connection.ts";
import { ClientContext } from "./context.ts";
import { type EraRequestOptions, type ServerDetails, sendCancellation } from "./eras/era.ts";
import type { ClientEvents } from "./events.ts";
import { follow, followTask } from "./follow.ts";
import { type Connectable, wayTo } from "./in-process.ts";
import { type Listing, readList, readPages, withoutUnmirrorable } from "./lists.ts";
import type { CallOptions, ClientOptions, RequestOptions } from "./options.ts";
import { type RawOptions, type RawReply, sendRaw } from "./raw.ts";
import { ToolIndex } from "./tool-index.ts";

const TASK_LIST = { method: "tasks/list", key: "tasks", identity: "taskId" };

/** One connection to one server. Results are returned as they were sent, with no field dropped or repaired. */
export class Client {
  readonly #context: ClientContext;
  readonly #connection: ClientConnection;
  readonly #tools = new ToolIndex((options) => this.list("tools", options));
  #progressTokens = 0;

  constructor(server: Connectable, options: ClientOptions = {}) {
    const { target, ...way } = wayTo(server);
    this.#context = new ClientContext({ ...options, ...way });
    this.#connection = new ClientConnection(this.#context, target);
    this.#context.events.on("listChanged", (kind) => kind === "tools" && this.#tools.forget());
    this.#context.events.on("newSession", () => this.#tools.forget());
  }

  /** What the server said of itself. */
  get server(): ServerDetails {
    return this.#connection.era.server;
  }

  /** The roots that a server of the handshake era was last told. It may have kept them, and not ask again. */
  get rootsGiven(): Root[] | undefined {
    return this.#context.rootsGiven;
  }

  async connect(): Promise<this> {
    await this.#connection.open();
    return this;
  }

  /** Ends the session, or the process and its children. Requests that still wait end with an error. */
  close(): Promise<void> {
    return this.#connection.close();
  }

  /** Returns a function that removes the listener. */
  on<Name extends keyof ClientEvents>(name: Name, listener: ClientEvents[Name]): () => void {
    return this.#context.events.on(name, listener);
  }

  /** One request and its result, whatever that is. */
  request(method: string, params?: JsonObject, options: RequestOptions = {}): Promise<JsonObject> {
    return this.#withMeta(params, options, Boolean(options.onProgress), (full) =>
      this.#connection.era.request(method, full, {
        ...options,
        headerParams: this.#tools.headerParams(method, params),
      }),
    );
  }

  /** Like `request`, but it answers what the server asks and waits for a task, to give the final result. */
  async run(method: string, params: JsonObject = {}, options: CallOptions = {}): Promise<JsonObject> {
    const followed: CallOptions & EraRequestOptions = {
      ...options,
      headerParams: this.#tools.headerParams(method, params),
    };
    if (options.onQuestion) this.#context.attentive.add(followed);
    try {
      return await this.#withMeta(params, options, true, (full = {}) =>
        follow(this.#context, this.#connection.era, method, full, followed),
      );
    } finally {
      this.#context.attentive.delete(followed);
    }
  }

  async notify(method: string, params?: JsonObject): Promise<void> {
    await this.#connection.era.notify(method, params);
  }

  async batch(
    requests: { method: string; params?: JsonObject }[],
    options: RequestOptions = {},
  ): Promise<PromiseSettledResult<JsonObject>[]> {
    this.#require("batches", "batches");
    const { era } = this.#connection;
    const messages = requests.map(({ method, params }) => this.#context.newRequest(method, params));
    return Promise.allSettled(
      era.channel.call(messages, {
        ...this.#context.timeouts(options),
        signal: options.signal,
        onAbandon: (id, reason) => sendCancellation(era, id, reason),
      }),
    );
  }

  /** What `request` would send, to be edited and given to `sendRaw`. */
  prepare(method: string, params?: JsonObject): { message: RpcRequest; headers: Record<string, string> } {
    const { era } = this.#connection;
    const needed = era.headersFor(method, params, this.#tools.headerParams(method, params));
    const message = this.#context.newRequest(method, era.dress(params));
    return { message, headers: { ...era.channel.transport.headers(), ...needed } };
  }

  async sendRaw(text: string, options: RawOptions = {}): Promise<RawReply> {
    return sendRaw(this.#context, this.#connection.era, text, options);
  }

  /** Every page of a list. */
  async list<Kind extends ListKind>(kind: Kind, options?: RequestOptions): Promise<Listing<ListItems[Kind]>> {
    const request = (method: string, params?: JsonObject): Promise<JsonObject> => this.request(method, params, options);
    let listing: Listing<unknown> = await readList(kind, request, this.#context.options.limits?.maxPages);
    if (kind === "tools") {
      if (this.#mirrorsArguments) listing = withoutUnmirrorable(listing as Listing<Tool>);
      this.#tools.remember(listing.items as Tool[]);
    }
    for (const warning of listing.warnings) this.#context.options.log?.note("warning", warning);
    return listing as Listing<ListItems[Kind]>;
  }

  listTools(options?: RequestOptions): Promise<Tool[]> {
    return this.#items("tools", options);
  }

  listResources(options?: RequestOptions): Promise<Resource[]> {
    return this.#items("resources", options);
  }

  listTemplates(options?: RequestOptions): Promise<ResourceTemplate[]> {
    return this.#items("templates", options);
  }

  listPrompts(options?: RequestOptions): Promise<Prompt[]> {
    return this.#items("prompts", options);
  }

  /** A tool as last listed, after listing them if need be. `unlisted` says why there is no list to look in. */
  async findTool(name: unknown, options: RequestOptions = {}): Promise<{ tool?: Tool; unlisted?: string }> {
    await this.#tools.load(options);
    return { tool: this.#tools.get(name), unlisted: this.#tools.failure };
  }

  async callTool(name: string, args: JsonObject = {}, options: CallOptions = {}): Promise<CallToolResult> {
    const { onOutputProblems } = options;
    const { tool } = onOutputProblems ? await this.findTool(name, options) : {};
    const result = await this.runTool({ name, arguments: args }, options);
    if (onOutputProblems && tool?.outputSchema) {
      const { judgeOutput } = await import("./output-problems.ts");
      const verdict = judgeOutput(tool.outputSchema, result);
      if (verdict?.status === "breaks") onOutputProblems(verdict.problems);
    }
    return result;
  }

  /** `callTool` for params of any shape: it adds the task and the headers that the tool's definition calls for. */
  async runTool(given: JsonObject, options: CallOptions = {}): Promise<CallToolResult> {
    const { revision, capabilities } = this.server;
    const mayBeTask =
      has(revision, "coreTasks") && dig(capabilities, "tasks", "requests", "tools", "call") !== undefined;
    if (mayBeTask || this.#mirrorsArguments) await this.#tools.load(options);
    const params = { ...given };
    if (mayBeTask && (options.task ?? dig(this.#tools.get(params.name), "execution", "taskSupport") === "required")) {
      params.task ??= objectAt(options.task);
    }
    const result = await this.run("tools/call", params, options).catch(async (error: unknown) => {
      if (!(error instanceof RpcError) || error.code !== ErrorCode.headerMismatch) throw error;
      // The tool may have changed which of its arguments it wants in headers.
      await this.list("tools", { signal: options.signal });
      return this.run("tools/call", params, options);
    });
    return result as CallToolResult;
  }

  readResource(uri: string, options?: CallOptions): Promise<ReadResourceResult> {
    return this.run("resources/read", { uri }, options) as Promise<ReadResourceResult>;
  }

  getPrompt(name: string, args?: Record<string, string>, options?: CallOptions): Promise<GetPromptResult> {
    return this.run("prompts/get", { name, ...(args && { arguments: args }) }, options) as Promise<GetPromptResult>;
  }

  /** `others` are the arguments that are filled in already. */
  async complete(
    ref: CompletionReference,
    argument: { name: string; value: string },
    others?: Record<string, string>,
    options?: RequestOptions,
  ): Promise<Completion> {
    const context = others && has(this.server.revision, "completionContext") && { context: { arguments: others } };
    const { completion } = await this.request("completion/complete", { ref, argument, ...context }, options);
    return (Array.isArray(dig(completion, "values")) ? completion : { values: [] }) as Completion;
  }

  /** Updates come as `resourceUpdated` events. */
  async subscribe(uri: string): Promise<void> {
    await this.#connection.era.setSubscribed(uri, true);
  }

  async unsubscribe(uri: string): Promise<void> {
    await this.#connection.era.setSubscribed(uri, false);
  }

  async setLogLevel(level: LogLevel): Promise<void> {
    await this.#connection.era.setLogLevel(level);
  }

  /** The stateless era has no `ping`, and gets `server/discover`. */
  async ping(options?: RequestOptions): Promise<void> {
    await this.request(has(this.server.revision, "ping") ? "ping" : "server/discover", undefined, options);
  }

  /** Does nothing in the stateless era, where a server asks for the roots each time. */
  async notifyRootsChanged(): Promise<void> {
    if (has(this.server.revision, "rootsListChanged")) await this.notify("notifications/roots/list_changed");
  }

  getTask(taskId: string, options?: RequestOptions): Promise<Task> {
    return this.request("tasks/get", { taskId }, options) as Promise<Task>;
  }

  /** The result of the request that made the task. It rejects as that request would, if the task failed or was cancelled. */
  awaitTask(task: Task, options: CallOptions = {}): Promise<JsonObject> {
    return followTask(this.#context, this.#connection.era, task, options);
  }

  async listTasks(options?: RequestOptions): Promise<Task[]> {
    this.#require("coreTasks", "tasks/list");
    const request = (method: string, params?: JsonObject): Promise<JsonObject> => this.request(method, params, options);
    return (await readPages<Task>(TASK_LIST, request, this.#context.options.limits?.maxPages)).items;
  }

  async cancelTask(taskId: string, options?: RequestOptions): Promise<void> {
    await this.request("tasks/cancel", { taskId }, options);
  }

  get #mirrorsArguments(): boolean {
    const { revision, transport } = this.server;
    return transport === "http" && has(revision, "routingHeaders");
  }

  #require(feature: Feature, what: string): void {
    if (!has(this.server.revision, feature)) throw new Error(`Revision ${this.server.revision} has no ${what}.`);
  }

  async #items<Kind extends ListKind>(kind: Kind, options: RequestOptions | undefined): Promise<ListItems[Kind][]> {
    const { items, warnings } = await this.list(kind, options);
    for (const warning of warnings) this.#context.events.emit("warning", warning);
    return items;
  }

  /** Adds the caller's `_meta` and a progress token, and passes on that token's progress while `send` runs. */
  async #withMeta(
    params: JsonObject | undefined,
    { meta, onProgress }: RequestOptions,
    wantsProgress: boolean,
    send: (params: JsonObject | undefined) => Promise<JsonObject>,
  ): Promise<JsonObject> {
    if (!wantsProgress && !meta) return send(params);
    const token = wantsProgress && { progressToken: ++this.#progressTokens };
    const _meta: JsonObject = { ...token, ...(isObject(params?._meta) && params._meta), ...meta };
    if (!onProgress) return send({ ...params, _meta });
    const { progressListeners } = this.#connection;
    progressListeners.set(_meta.progressToken, onProgress);
    try {
      return await send({ ...params, _meta });
    } finally {
      progressListeners.delete(_meta.progressToken);
    }
  }
}

/** Connects to a URL or a command, in the newest revision that both sides speak. */
export async function connect(target: Connectable, options?: ClientOptions): Promise<Client> {
  return new Client(target, options).connect();
}
