import { REVISIONS, type Revision, type TransportKind } from "../../protocol/mcp/revisions.ts";
import type {
  Conversation,
  HttpExchange,
  Party,
  TrafficStep,
  WireCall,
  WireMessage,
} from "../../protocol/wire/traffic.ts";
import type { Catalog } from "./catalog.ts";
import type { History } from "./history.ts";
import type { Level, Outcome } from "./outcome.ts";
import type { Subject } from "./run/subject.ts";
import type { Verdict } from "./verdicts.ts";

export type { Level, Verdict };

/** One value, or one for each revision from which it holds: `{ "2024-11-05": "should", "2026-07-28": "must" }`. */
export type ByRevision<Value extends string> = Value | Partial<Record<Revision, Value>>;

/** What a rule may know besides the traffic that it is shown. */
export interface Context {
  revision: Revision;
  conversation: Conversation;
  /** The traffic is a check's, which can try things again. */
  isProbed: boolean;
  /** What the server has listed in this conversation. */
  catalog: Catalog;
  /** What the client has sent in this conversation, up to the message before this one. */
  history: History;
  /** This rule's own notes on this conversation, made on first use. */
  memory<Notes>(create: () => Notes): Notes;
  /** The same, kept across all conversations of the log. */
  sharedMemory<Notes>(create: () => Notes): Notes;
}

export type AnsweredCall = WireCall & { response: WireMessage };
export type AnsweredExchange = HttpExchange & Required<Pick<HttpExchange, "response">>;

/** Each hook gives `undefined` for traffic that the rule has nothing to say about. */
export interface Judges {
  /** Each message that the bound party sends, well-formed or not. */
  onMessage?(message: WireMessage, context: Context): Outcome;
  /** Each request to the bound party, when its first answer comes. */
  onAnswer?(call: AnsweredCall, context: Context): Outcome;
  /** Each HTTP exchange, when the head of its response comes. */
  onResponse?(exchange: AnsweredExchange, context: Context): Outcome;
  /** Each HTTP exchange that got a response, when it is over. */
  onExchangeEnd?(exchange: AnsweredExchange, context: Context): Outcome;
  /** Each entry that belongs to a conversation, from either party. */
  onEntry?(step: TrafficStep, context: Context): Outcome;
}

export interface Rule extends Judges {
  id: string;
  /** What holds when the rule is kept, as a short sentence with no full stop. */
  title: string;
  verdict: Verdict;
  binds: Party;
  level: ByRevision<Level>;
  revisions: readonly Revision[];
  transports: readonly TransportKind[];
  /** Leaves out a pair of those revisions and transports. */
  except?(revision: Revision, transport: TransportKind): boolean;
  /** A page below the revision, such as `basic/transports#session-management`, or a whole address. */
  spec: ByRevision<string>;
  fix: string;
  /** The faults of the reference server that trip it. */
  faults: readonly string[];
  /** Rules that name the same cause better. Where one has failed on the same call or exchange, this one is silent. */
  yieldsTo?: readonly string[];
  /** The capability without which a server is not concerned, such as `resources.subscribe`. */
  needs?: string;
  /** Why a run may see nothing to judge, and what would change that. Without it, such a run says "not-applicable". */
  unseen?(): string;
  /** Provokes the traffic that the hooks judge. It returns an outcome only for what no log could show. */
  probe?(server: Subject): Promise<Outcome> | Promise<void>;
  /** When the probe runs; by default, "ordinary". */
  stage?: ProbeStage;
}

/**
 * Probes run in this order, so that a fragile server is seen at its best before it is upset. "anonymous" ones need no
 * connection or credentials, "disruptive" ones open other sessions, "hazardous" ones change the session or send it
 * what no client should, and "final" ones end it.
 */
export const STAGES = ["anonymous", "ordinary", "disruptive", "hazardous", "final"] as const;
export type ProbeStage = (typeof STAGES)[number];

type Defaulted = "verdict" | "binds" | "revisions" | "transports";

/** Unless it says otherwise, a rule comes from the specification, binds servers, and holds everywhere. */
export function rule(definition: Omit<Rule, Defaulted> & Partial<Pick<Rule, Defaulted>>): Rule {
  return {
    verdict: "spec",
    binds: "server",
    revisions: REVISIONS,
    transports: ["http", "sse", "stdio"],
    ...definition,
  };
}
