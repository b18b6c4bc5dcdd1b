// The host's half of the MCP Apps protocol, for one view.

import { dig, isObject, type JsonObject, objectAt, stringifyJson } from "../../../../protocol/json/json.ts";
import { isVisibleTo } from "../../../../protocol/mcp/apps.ts";
import { ErrorCode, kindOf, RpcError } from "../../../../protocol/mcp/jsonrpc.ts";
import type { Progress, Tool } from "../../../../protocol/mcp/messages.ts";
import { PRODUCT } from "../../../../protocol/product.ts";
import { errorText } from "../../../../protocol/text/error-text.ts";
import { isWebUrl } from "../../../../protocol/transport/http.ts";
import type { WireLog } from "../../../../protocol/wire/wire-log.ts";
import type { Client } from "../../../client/index.ts";
import type { RunOutcome } from "../../connections/servers/server-state.ts";

const PROTOCOL_VERSION = "2026-01-26";
const MAX_VIEW_HEIGHT = 2000;
/** How long a view gets to save its work. */
const TEARDOWN_MS = 3000;
const TEARDOWN_ID = "teardown";

export const DISPLAY_MODES = ["inline", "fullscreen", "pip"] as const;
export type DisplayMode = (typeof DISPLAY_MODES)[number];

const FORWARDED = new Set([
  "tools/list",
  "resources/read",
  "resources/list",
  "resources/templates/list",
  "prompts/list",
]);
const ASKS = new Map<string, "message" | "context" | "download">([
  ["ui/message", "message"],
  ["ui/update-model-context", "context"],
  ["ui/download-file", "download"],
]);
const CONTENT = { text: {}, image: {}, audio: {}, resource: {}, resourceLink: {} };

/** What a view asked of the person or the model, for the page to show. */
export type ViewAsk = { kind: "link"; url: string } | { kind: "message" | "context" | "download"; params: JsonObject };

/** Where and how the view is shown. */
export interface ViewSetting {
  theme: "light" | "dark";
  displayMode: DisplayMode;
  width: number;
  height: number;
}

export interface AppHostOptions {
  client: Pick<Client, "run" | "listTools">;
  log: WireLog;
  tool: Tool;
  input: JsonObject;
  setting(): ViewSetting;
  post(message: JsonObject): void;
  onHeight(pixels: number): void;
  onAsk(ask: ViewAsk): void;
  /** The modes that the view can be shown in: all, unless it names some. */
  onModes(modes: DisplayMode[]): void;
  onMode(mode: DisplayMode): void;
  /** The view asks to be closed. */
  onDone(): void;
}

export class AppHost {
  readonly #options: AppHostOptions;
  readonly #closed = new AbortController();
  #isInitialized = false;
  readonly #waiting = new Map<unknown, AbortController>();
  #outcome: RunOutcome | undefined;
  #modes: readonly DisplayMode[] = DISPLAY_MODES;
  /** The context as the view last heard it. */
  #told: JsonObject = {};
  #farewell: Promise<void> | undefined;
  #onFarewell: (() => void) | undefined;
  #tools: Tool[] | undefined;

  constructor(options: AppHostOptions) {
    this.#options = options;
  }

  receive(message: unknown): void {
    const { log } = this.#options;
    try {
      log.add({ kind: "app-message", from: "view", text: stringifyJson(message) ?? "undefined" });
    } catch {
      log.note("warning", "The view posted a message that is not JSON.");
      return;
    }
    if (!isObject(message)) return;
    if (typeof message.method !== "string") {
      if (message.id === TEARDOWN_ID) this.#onFarewell?.();
      return;
    }
    const params = objectAt(message.params);
    if (kindOf(message) === "notification") {
      this.#notice(message.method, params);
      return;
    }
    const { id } = message;
    const cancelled = new AbortController();
    this.#waiting.set(id, cancelled);
    void this.#answer(message.method, params, AbortSignal.any([cancelled.signal, this.#closed.signal]))
      .then(
        (result) => ({ result }),
        (error) => {
          const failure = error instanceof RpcError ? error : new RpcError(ErrorCode.internalError, errorText(error));
          return { error: failure.toJSON() };
        },
      )
      .then((answer) => {
        this.#waiting.delete(id);
        if (!cancelled.signal.aborted) this.#send({ id, ...answer });
      });
  }

  setOutcome(outcome: RunOutcome | undefined): void {
    if (this.#outcome || !outcome) return;
    this.#outcome = outcome;
    this.#tellOutcome();
  }

  /** Tells the view what has changed in its setting. */
  settingChanged(): void {
    if (!this.#isInitialized) return;
    const context = this.#context();
    const changed = Object.entries(context).filter(
      ([key, now]) => stringifyJson(now) !== stringifyJson(this.#told[key]),
    );
    this.#told = context;
    if (changed.length > 0) this.#notify("ui/notifications/host-context-changed", Object.fromEntries(changed));
  }

  /** Resolves when the frame may go. Until then the view can still call its server. */
  tearDown(reason: string): Promise<void> {
    this.#farewell ??= new Promise<void>((resolve) => {
      if (!this.#isInitialized || this.#closed.signal.aborted) return resolve();
      this.#onFarewell = resolve;
      setTimeout(resolve, TEARDOWN_MS);
      this.#send({ id: TEARDOWN_ID, method: "ui/resource-teardown", params: { reason } });
    }).then(() => this.close());
    return this.#farewell;
  }

  close(): void {
    this.#closed.abort();
  }

  #tellOutcome(): void {
    const outcome = this.#outcome;
    if (!outcome) return;
    if ("result" in outcome) this.#notify("ui/notifications/tool-result", outcome.result);
    // A call that failed has no result either, and the view must not wait for one.
    else this.#notify("ui/notifications/tool-cancelled", { reason: errorText(outcome.error) });
  }

  #notice(method: string, params: JsonObject): void {
    if (method === "ui/notifications/initialized") {
      this.#isInitialized = true;
      this.#notify("ui/notifications/tool-input", { arguments: this.#options.input });
      this.#tellOutcome();
      this.settingChanged();
    } else if (method === "ui/notifications/size-changed" && typeof params.height === "number" && params.height > 0) {
      if (this.#options.setting().displayMode !== "inline") return;
      this.#options.onHeight(Math.min(Math.ceil(params.height), MAX_VIEW_HEIGHT));
    } else if (method === "ui/notifications/request-teardown") this.#options.onDone();
    else if (method === "notifications/cancelled") this.#waiting.get(params.requestId)?.abort();
  }

  async #answer(method: string, params: JsonObject, signal: AbortSignal): Promise<JsonObject> {
    const { client, onAsk } = this.#options;
    if (method === "ui/initialize") return this.#introduction(params);
    if (method === "ping") return {};
    if (method === "ui/request-display-mode") {
      const mode = this.#modes.find((offered) => offered === params.mode) ?? this.#options.setting().displayMode;
      this.#options.onMode(mode);
      return { mode };
    }
    if (method === "ui/open-link") {
      if (typeof params.url !== "string" || !isWebUrl(params.url)) return { isError: true };
      onAsk({ kind: "link", url: params.url });
      return {};
    }
    const kind = ASKS.get(method);
    if (kind) {
      onAsk({ kind, params });
      return {};
    }
    if (method === "tools/call") await this.#checkVisible(params.name);
    else if (!FORWARDED.has(method)) throw new RpcError(ErrorCode.methodNotFound, `This host doesn't offer ${method}.`);
    // The view's progress tokens would clash with the client's own.
    const { _meta, ...forwarded } = params;
    const { progressToken, ...meta } = objectAt(_meta);
    const onProgress = (progress: Progress): void =>
      this.#notify("notifications/progress", { ...progress, progressToken });
    return client.run(method, forwarded, { meta, signal, ...(progressToken !== undefined && { onProgress }) });
  }

  async #checkVisible(name: unknown): Promise<void> {
    const { client, tool: own } = this.#options;
    if (name !== own.name) this.#tools ??= await client.listTools();
    const tool = [own, ...(this.#tools ?? [])].find((candidate) => dig(candidate, "name") === name);
    if (tool && !isVisibleTo("app", tool)) {
      throw new RpcError(ErrorCode.invalidParams, `The visibility of "${tool.name}" doesn't include "app".`);
    }
  }

  #context(): JsonObject {
    const { theme, displayMode, width, height } = this.#options.setting();
    const size = displayMode === "inline" ? { width, maxHeight: MAX_VIEW_HEIGHT } : { width, height };
    // A frame that is out of sight has no size.
    return { theme, displayMode, containerDimensions: width > 0 ? size : this.#told.containerDimensions };
  }

  #introduction(params: JsonObject): JsonObject {
    const declared = dig(params, "appCapabilities", "availableDisplayModes");
    if (Array.isArray(declared)) {
      this.#modes = DISPLAY_MODES.filter((mode) => mode === "inline" || declared.includes(mode));
    }
    this.#options.onModes([...this.#modes]);
    this.#told = this.#context();
    const { locale, timeZone } = new Intl.DateTimeFormat().resolvedOptions();
    return {
      protocolVersion: PROTOCOL_VERSION,
      hostInfo: PRODUCT,
      hostCapabilities: {
        openLinks: {},
        downloadFile: {},
        serverTools: {},
        serverResources: {},
        logging: {},
        message: CONTENT,
        updateModelContext: { ...CONTENT, structuredContent: {} },
      },
      hostContext: {
        toolInfo: { tool: this.#options.tool },
        ...this.#told,
        availableDisplayModes: DISPLAY_MODES,
        platform: "web",
        locale,
        timeZone,
      },
    };
  }

  #notify(method: string, params: JsonObject): void {
    if (this.#isInitialized) this.#send({ method, params });
  }

  #send(fields: JsonObject): void {
    if (this.#closed.signal.aborted) return;
    const message = { jsonrpc: "2.0", ...fields };
    this.#options.log.add({ kind: "app-message", from: "host", text: stringifyJson(message) });
    this.#options.post(message);
  }
}
