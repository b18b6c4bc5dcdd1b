// What the page knows of a server that has a tab: what is remembered, its wire log, and its connection of the moment.

import type { JsonObject } from "../../../../protocol/json/json.ts";
import type { LogLevel, Progress, Task } from "../../../../protocol/mcp/messages.ts";
import { WireLog } from "../../../../protocol/wire/wire-log.ts";
import type { Diagnosis } from "../../../client/diagnosis/diagnose.ts";
import type { Client } from "../../../client/index.ts";
import type { CallOptions, Target } from "../../../client/options.ts";
import type { Asked } from "../../../client/perform.ts";
import { watchForSecrets } from "../../kit/state/secrets.ts";
import { createStore, type Store } from "../../kit/state/store.ts";
import { savedText } from "../../workspace/read.ts";
import { stored } from "../../workspace/workspace.ts";
import type { SignIn } from "../auth/sign-in.ts";
import type { PendingQuestion } from "../input/questions.ts";
import type { Replies } from "../input/replies.ts";
import { relay } from "../relay/relay.ts";
import type { ServerConfig } from "./config.ts";
import type { Via } from "./reach.ts";
import type { Draft, PastRequest } from "./saved-server.ts";
import { serverKey, storedField } from "./server-records.ts";
import { ToolChangeTracker } from "./tool-changes.ts";

export interface ConnectionState {
  status: "idle" | "connecting" | "connected" | "failed" | "lost";
  /** Only while connected. */
  client?: Client;
  /** What the server last said of itself. It outlasts the connection, so the page keeps its shape. */
  server?: Client["server"];
  target?: Target;
  via?: Via;
  signIn?: SignIn;
  failure?: ConnectFailure;
  /** It will be connected again as soon as it answers. */
  awaited?: boolean;
}

export type ConnectFailure = Pick<Diagnosis, "message"> & Partial<Diagnosis> & { missing?: string[] };

export interface SignOfLife {
  at: number;
  /** Such as "a heartbeat". */
  what: string;
}

/** `isDeclined`: the error is the user's own refusal of a question, which ended the call without reaching the server. */
export type RunOutcome = { result: JsonObject } | { error: unknown; isDeclined?: boolean };

export interface RequestRun {
  id: number;
  method: string;
  params: JsonObject;
  options?: Pick<CallOptions, "meta" | "timeoutMs" | "task">;
  startedAt: number;
  /** The request's entry in the wire log. */
  seq?: number;
  progress?: Progress;
  task?: Task;
  outcome?: RunOutcome;
  durationMs?: number;
  /** What the server asked meanwhile, and what it was told. */
  asked?: Asked[];
  /** Shown until the outcome comes, so that a quick run doesn't flash. */
  previous?: RequestRun;
  cancel(): void;
}

export class ServerState {
  readonly id: string;
  readonly config: Store<ServerConfig>;
  readonly drafts: Store<Record<string, Draft>>;
  readonly history: Store<PastRequest[]>;
  readonly replies: Store<Replies>;
  readonly logLevel: Store<LogLevel | undefined>;
  /** The text of its file of saved requests. */
  readonly requests: Store<string>;

  readonly log = new WireLog(relay.get()?.logLimits);
  readonly connection = createStore<ConnectionState>({ status: "idle" });
  readonly evidence = createStore<SignOfLife | undefined>(undefined);
  /** The latest run of each item, by the key of its draft. */
  readonly runs = createStore<Record<string, RequestRun>>({});
  readonly questions = createStore<readonly PendingQuestion[]>([]);
  readonly tasks = createStore<readonly Task[]>([]);
  /** The params of the call that made each task, by the task's id. */
  readonly taskCalls = new Map<string, JsonObject>();
  /** How many updates each subscribed resource has had. */
  readonly subscriptions = createStore<ReadonlyMap<string, number>>(new Map());
  readonly toolChanges = new ToolChangeTracker();

  /** It follows the workspace until `closed` fires. */
  constructor(id: string, closed: AbortSignal) {
    this.id = id;
    watchForSecrets(this.log);
    this.config = storedField(id, "config", closed);
    this.drafts = storedField(id, "drafts", closed);
    this.history = storedField(id, "history", closed);
    this.replies = storedField(id, "replies", closed);
    this.logLevel = storedField(id, "logLevel", closed);
    this.requests = stored(serverKey(id, "requests"), savedText, closed);
  }
}
