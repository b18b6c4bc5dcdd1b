// Follows a log from the server's side: who has connected, and which rules each of them broke.

import { recall } from "../../protocol/collections/maps.ts";
import { dig } from "../../protocol/json/json.ts";
import { META } from "../../protocol/mcp/messages.ts";
import type { Revision, TransportKind } from "../../protocol/mcp/revisions.ts";
import { HEADER, headerValue } from "../../protocol/transport/http.ts";
import {
  type Conversation,
  type HttpExchange,
  type Party,
  Traffic,
  type TrafficStep,
} from "../../protocol/wire/traffic.ts";
import { payloadOf, type WireEntry } from "../../protocol/wire/wire-log.ts";
import { Judge } from "./judge.ts";
import type { Breach } from "./report.ts";

export interface Visitor {
  key: string;
  /** As the client named itself, with its version. */
  name: string;
  transport: TransportKind;
  revision?: Revision;
  requests: number;
  lastSeenAt: number;
  hasLeft: boolean;
  /** The first finding of each rule, with how often there was one. */
  findings: Map<string, { finding: Breach; count: number }>;
}

export interface Visit {
  step: TrafficStep;
  visitor?: Visitor;
  /** Breaches of rules that had not been broken in this visitor's traffic before. */
  news: Breach[];
}

const MAX_VISITORS = 1000;
const MiB = 1024 * 1024;
/** A guess at what the judge's notes weigh. They are bounded in each conversation, but conversations are not. */
const NOTES_BYTES = { perEntry: 1024, perConversation: 2 * MiB, inAll: 48 * MiB };
/** Nothing in a log says that a session has expired, so the notes on the quietest ones have to go. */
const MAX_NOTED_CONVERSATIONS = 200;

export class Visitors {
  readonly #traffic = new Traffic({ forgets: true });
  readonly #judge: Judge;
  readonly #visitors = new Map<string, Visitor>();
  /** The least recently heard from comes first. */
  readonly #notesBytes = new Map<Conversation, number>();
  /** The latest visitor to get a session, by its address and user agent. */
  readonly #sessionHolders = new Map<string, Visitor>();
  #allNotesBytes = 0;
  #latest: Conversation | undefined;

  /** `binds` picks whose rules apply; left out, both sides'. */
  constructor(binds?: Party) {
    this.#judge = new Judge({ binds, isLive: true });
  }

  /** The latest 1,000, oldest first. */
  get all(): Visitor[] {
    return [...this.#visitors.values()];
  }

  read(entry: WireEntry): Visit {
    const step = this.#traffic.read(entry);
    const findings = this.#judge.readStep(step).filter(({ verdict }) => verdict === "spec");
    if (step.conversation) this.#weigh(step.conversation, entry);
    const requests = step.messages.filter(({ from, kind }) => from === "client" && kind === "request").length;
    const visitor = this.#visitorOf(step, requests > 0 || findings.length > 0);
    if (!visitor) return { step, news: [] };
    visitor.requests += requests;
    visitor.lastSeenAt = entry.at;
    visitor.revision = step.messages.at(-1)?.revision ?? visitor.revision;
    visitor.hasLeft = step.conversation?.ended !== undefined;
    const news = findings.filter((finding) => {
      const known = recall(visitor.findings, finding.rule, () => ({ finding: detached(finding), count: 0 }));
      return ++known.count === 1;
    });
    return { step, visitor, news };
  }

  #weigh(conversation: Conversation, entry: WireEntry): void {
    const before = this.#notesBytes.get(conversation) ?? 0;
    const bytes = Math.min(before + NOTES_BYTES.perEntry + payloadOf(entry).length, NOTES_BYTES.perConversation);
    if (conversation !== this.#latest) this.#notesBytes.delete(conversation);
    this.#latest = conversation;
    this.#notesBytes.set(conversation, bytes);
    this.#allNotesBytes += bytes - before;
    const isWithin = (share: number): boolean =>
      this.#allNotesBytes <= share * NOTES_BYTES.inAll && this.#notesBytes.size <= share * MAX_NOTED_CONVERSATIONS;
    if (isWithin(1)) return;
    for (const [oldest, freed] of this.#notesBytes) {
      if (isWithin(0.9)) return;
      this.#judge.forgetNotes(oldest);
      this.#notesBytes.delete(oldest);
      this.#allNotesBytes -= freed;
    }
  }

  #visitorOf({ conversation, http, messages }: TrafficStep, mayBeNew: boolean): Visitor | undefined {
    if (!conversation) return undefined;
    const request = http?.sent[0] ?? messages[0]?.call?.request;
    const info = conversation.initialize?.params?.clientInfo ?? dig(request?.value, "params", "_meta", META.clientInfo);
    const name = [dig(info, "name") ?? "(unnamed client)", dig(info, "version") ?? ""].join(" ").trim().slice(0, 80);
    // A request that has neither a session nor a name most likely comes from the client that just got one.
    const isStray = http && info === undefined && !conversation.initialize && conversation.transport === "http";
    const forgetful =
      isStray && !headerValue(http.request.headers, HEADER.sessionId) && this.#sessionHolders.get(sourceOf(http));
    if (forgetful && !forgetful.hasLeft) return forgetful;
    // Stateless requests to one address share a conversation, and only their names tell the clients apart.
    const key = conversation.transport === "http" ? `${conversation.id} ${name}` : String(conversation.id);
    let visitor = this.#visitors.get(key);
    if (!visitor && mayBeNew) {
      visitor = {
        key,
        name,
        transport: conversation.transport,
        requests: 0,
        lastSeenAt: 0,
        hasLeft: false,
        findings: new Map(),
      };
      this.#visitors.set(key, visitor);
      if (this.#visitors.size > MAX_VISITORS) this.#visitors.delete(this.#visitors.keys().next().value as string);
    }
    if (visitor && info !== undefined) visitor.name = name;
    if (visitor && http && conversation.sessionId !== undefined && request === conversation.initialize?.request) {
      if (this.#sessionHolders.size >= MAX_VISITORS) this.#sessionHolders.clear();
      this.#sessionHolders.set(sourceOf(http), visitor);
    }
    return visitor;
  }
}

function sourceOf({ request: { url, headers } }: HttpExchange): string {
  return `${url} ${headerValue(headers, "user-agent")}`.slice(0, 500);
}

/** A finding quotes a slice of a payload, and a slice keeps the whole string alive. */
function detached(finding: Breach): Breach {
  const { message, expected, actual } = finding;
  return { ...finding, ...structuredClone({ message, expected, actual }) };
}
