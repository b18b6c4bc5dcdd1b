import type { JsonObject } from "../../../protocol/json/json.ts";
import { dig } from "../../../protocol/json/json.ts";
import type { ListKind } from "../../../protocol/mcp/messages.ts";
import { has, type Revision } from "../../../protocol/mcp/revisions.ts";
import { hasWorked, isAnswered } from "../../../protocol/wire/answers.ts";
import type { Conversation, HttpExchange, WireCall, WireMessage } from "../../../protocol/wire/traffic.ts";
import { wasAccepted } from "../../driver/connector.ts";
import { Driver, type DriverRun } from "../../driver/driver.ts";
import type { Catalog } from "../catalog.ts";
import type { Outcome } from "../outcome.ts";
import type { CallOutcome, ToolOutcomes } from "./tool-outcomes.ts";

/** The options that say what probes may do. */
export interface ProbeOptions {
  /** By default "all": each revision that the server speaks. */
  revision?: Revision | "all";
  /** Tools to call besides those annotated `readOnlyHint`. Without `arguments`, they are made from the schema. */
  calls?: { name: string; arguments?: JsonObject }[];
  /** Call no tool at all. */
  noCalls?: boolean;
}

/** What a probe may ask of the judge, or tell it. A rule is typed by its id alone, since a rule's type names `Subject`. */
export interface Scoreboard {
  /** The revision that every outcome counts for. */
  revision: Revision;
  record(rule: { id: string }, outcome: Outcome): void;
  /** Does some work whose traffic the rules don't judge. */
  aside<Value>(work: () => Promise<Value>): Promise<Value>;
  hasJudged(rule: { id: string }): boolean;
  catalogOf(conversation: Conversation): Catalog;
}

/** What the revisions of one check share. */
export interface CheckRun extends DriverRun {
  options: ProbeOptions;
  scoreboard: Scoreboard;
  tools: ToolOutcomes;
  notes: Map<unknown, unknown>;
}

/** A tool that may be called, with its arguments. */
export interface Callable {
  name: string;
  tool: JsonObject;
  args: JsonObject;
  /** Only such a tool is ever sent arguments that are wrong on purpose. */
  isReadOnly: boolean;
  isNamed: boolean;
}

export interface ToolRun extends Callable {
  /** The call, and those that followed it up with input. */
  calls: WireCall[];
  /** The server's requests and notifications in that time. */
  heard: WireMessage[];
  outcome: CallOutcome;
  durationMs: number;
}

/** The server under test in one revision, as a probe sees it. */
export class Subject extends Driver {
  readonly options: ProbeOptions;
  readonly scoreboard: Scoreboard;
  /** The first call of each tool that may be called. */
  readonly toolRuns: ToolRun[] = [];
  /** The reads and prompts during which the server asked for something. */
  readonly questioned: WireCall[] = [];
  readonly tools: ToolOutcomes;
  readonly #notes: Map<unknown, unknown>;

  constructor(run: CheckRun, revision: Revision) {
    super(run, revision);
    this.options = run.options;
    this.scoreboard = run.scoreboard;
    this.tools = run.tools;
    this.#notes = run.notes;
  }

  get challenge(): HttpExchange | undefined {
    return this.run.connector.port?.challenge;
  }

  /** Whether requests have carried anything that a stranger's would lack. */
  get hasCredentials(): boolean {
    const { target, port } = this.run.connector;
    return Boolean(port?.hasSentToken) || ("url" in target && Object.keys(target.headers ?? {}).length > 0);
  }

  /** Does something once for all revisions, and gives the first value again from then on. */
  once<Value>(key: string | object, create: () => Value): Value {
    if (!this.#notes.has(key)) this.#notes.set(key, create());
    return this.#notes.get(key) as Value;
  }

  /** Whether a tool has done its work for a call with no progress token. */
  ranWithoutToken(name: string): boolean {
    return this.calls.some((call) => {
      const { method, params = {} } = call;
      const isPlain = dig(params, "_meta", "progressToken") === undefined && params.task === undefined;
      return method === "tools/call" && params.name === name && isPlain && hasWorked(call);
    });
  }

  /** For a probe that needs only some answer: the session's latest ping will do. */
  async anyAnswer(method: string = this.harmlessMethod): Promise<WireCall> {
    const { lastPing } = await this.session();
    return method === "ping" && lastPing && isAnswered(lastPing) ? lastPing : this.request(method);
  }

  /** The rules hold a request to what was listed in the same conversation. */
  async relistIfUnknown(kind: ListKind, key: unknown): Promise<void> {
    const { conversation } = await this.session();
    if (!conversation || !this.scoreboard.catalogOf(conversation).find(kind, key)) await this.relist(kind);
  }

  /** This revision's first request, for use with `http`. */
  opening(): { headers: Record<string, string>; body: string } {
    return this.run.connector.opening(this.revision);
  }

  /** Whether the server speaks no revision that has a handshake. */
  async isStatelessOnly(): Promise<boolean> {
    return !this.run.spoken.some((each) => has(each, "handshake")) && !wasAccepted(await this.handshakeAttempt());
  }

  /** An `initialize` request, made once in a run. */
  handshakeAttempt(): Promise<WireCall | undefined> {
    return this.once("handshake attempt", async () => {
      const options = { answerOnly: true, waitMs: this.transport === "stdio" ? undefined : this.wire.patienceMs * 4 };
      return (await this.run.connector.open("2025-11-25", options)).session?.opening;
    });
  }
}
