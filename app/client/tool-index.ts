import { dig, type JsonObject } from "../../protocol/json/json.ts";
import { ErrorCode } from "../../protocol/mcp/jsonrpc.ts";
import type { Tool } from "../../protocol/mcp/messages.ts";
import { type HeaderParam, headerParamsOf } from "../../protocol/mcp/routing-headers.ts";
import { errorText } from "../../protocol/text/error-text.ts";
import { untilAborted } from "../../protocol/time/waiting.ts";
import { cancelled } from "./channel.ts";
import { ConnectionError } from "./errors.ts";
import type { RequestOptions } from "./options.ts";

/** The tools as last listed. A definition decides how its tool is called: with which headers, and whether as a task. */
export class ToolIndex {
  readonly #list: (options: RequestOptions) => Promise<unknown>;
  readonly #headerParams = new WeakMap<Tool, HeaderParam[]>();
  #tools = new Map<unknown, Tool>();
  #loaded: Promise<unknown> | undefined;
  /** Why the last attempt gave no list, though the server has the method. */
  failure: string | undefined;

  constructor(list: (options: RequestOptions) => Promise<unknown>) {
    this.#list = list;
  }

  /** Lists the tools unless that was done. A list that is refused or broken doesn't keep a tool from being called. */
  async load({ timeoutMs, signal }: RequestOptions): Promise<void> {
    this.#loaded ??= this.#list({ timeoutMs }).catch((error: unknown) => {
      if (dig(error, "code") !== ErrorCode.methodNotFound) this.failure = errorText(error);
      if (!(error instanceof ConnectionError) || error.kind === "protocol" || error.kind === "http") return;
      this.#loaded = undefined;
      throw error;
    });
    await untilAborted(this.#loaded, signal).catch((error: unknown) => {
      throw signal?.aborted ? cancelled(signal) : error;
    });
  }

  remember(tools: Tool[]): void {
    this.#tools = new Map(tools.map((tool) => [tool.name, tool]));
    this.failure = undefined;
    this.#loaded ??= Promise.resolve();
  }

  forget(): void {
    this.#loaded = undefined;
  }

  get(name: unknown): Tool | undefined {
    return this.#tools.get(name);
  }

  headerParams(method: string, params: JsonObject | undefined): HeaderParam[] | undefined {
    const tool = method === "tools/call" ? this.#tools.get(params?.name) : undefined;
    if (tool && !this.#headerParams.has(tool)) this.#headerParams.set(tool, headerParamsOf(tool.inputSchema).params);
    return tool && this.#headerParams.get(tool);
  }
}
