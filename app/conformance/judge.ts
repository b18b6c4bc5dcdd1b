import { recall } from "../../protocol/collections/maps.ts";
import { dig } from "../../protocol/json/json.ts";
import { META } from "../../protocol/mcp/messages.ts";
import {
  eraOf,
  LATEST_HANDSHAKE_REVISION,
  REVISIONS,
  type Revision,
  TRANSPORT_NAMES,
} from "../../protocol/mcp/revisions.ts";
import { type Conversation, Traffic, type TrafficStep, type WireMessage } from "../../protocol/wire/traffic.ts";
import type { WireEntry } from "../../protocol/wire/wire-log.ts";
import { type Exhibit, exhibitOf } from "./evidence.ts";
import { Notebook } from "./notebook.ts";
import { type Evidence, type Failure, failuresIn, type Outcome } from "./outcome.ts";
import type { Breach, Report, Result } from "./report.ts";
import type { AnsweredCall, AnsweredExchange, Context, Judges, Rule } from "./rule.ts";
import { type RuleChoice, RuleIndex } from "./rule-index.ts";
import { RULES } from "./rules/index.ts";
import { ruleResult, Tally } from "./tally.ts";

export interface JudgeOptions extends RuleChoice {
  /** For traffic with no end. Findings are handed out and not kept, so there is no report. */
  isLive?: boolean;
}

interface Charge extends Exhibit {
  rule: Rule;
  revision: Revision;
  failure: Failure;
}

/** Holds a wire log to the rules, entry by entry, at a constant cost for each. */
export class Judge {
  /** Set during a check: every outcome then counts for this revision. */
  checking: Revision | undefined;
  /** While set, traffic is noted but not judged. */
  isAside = false;
  readonly #index: RuleIndex;
  readonly #isLive: boolean;
  readonly #traffic = new Traffic();
  readonly notebook = new Notebook();
  readonly #memories = new WeakMap<Conversation, Map<Rule, unknown>>();
  readonly #sharedMemories = new Map<Rule, unknown>();
  readonly #failedRules = new WeakMap<WireEntry, Set<string>>();
  readonly #tallies = new Map<Revision, Map<Rule, Tally>>();
  readonly #transports = new Map<Revision, Set<Conversation["transport"]>>();
  #lastRevision: Revision = LATEST_HANDSHAKE_REVISION;
  #charges: Charge[] = [];

  constructor(options: JudgeOptions = {}) {
    // Live traffic is flagged for what went wrong, and wording for models can wait for a report.
    const { rules = RULES, isLive } = options;
    this.#index = new RuleIndex({ ...options, rules: rules.filter(({ verdict }) => !isLive || verdict !== "models") });
    this.#isLive = options.isLive ?? false;
  }

  get rules(): readonly Rule[] {
    return this.#index.rules;
  }

  read(entry: WireEntry): Breach[] {
    return this.readStep(this.#traffic.read(entry));
  }

  /** For a caller that runs its own `Traffic`. Call it before that reads the next entry. */
  readStep(step: TrafficStep): Breach[] {
    const { entry, http, messages } = step;
    // An endpoint event moves its stream into a conversation of its own.
    const conversation = http?.conversation ?? step.conversation;
    if (!conversation) return [];
    const notes = this.notebook.on(conversation);
    if (conversation.revision) this.#noteRevision(conversation.revision, conversation);
    const opening = http?.sent[0];
    const about = messages[0] ?? opening;
    this.#ask("onEntry", step, messages[0] ?? http ?? entry, conversation, about);
    if (http?.response && (entry.kind === "http-response" || entry.kind === "http-end")) {
      const hook = entry.kind === "http-end" ? "onExchangeEnd" : "onResponse";
      this.#ask(hook, http as AnsweredExchange, http, conversation, opening);
    }
    for (const message of messages) {
      const { call, from } = message;
      this.#ask("onMessage", message, message, conversation, message, from);
      if (call?.response === message) this.#ask("onAnswer", call as AnsweredCall, call, conversation, message, from);
      notes.readMessage(message);
    }
    notes.history.readEntry(step);
    return this.#settle(entry);
  }

  /** Takes a failure that a probe found. `entry` is the log's latest. */
  blame(rule: Rule, revision: Revision, outcome: Failure, entry: WireEntry): Breach[] {
    for (const failure of failuresIn(outcome))
      this.#charges.push({ rule, revision, failure, ...exhibitOf(failure.evidence) });
    return this.#settle(entry);
  }

  /** Takes any other conclusion of a probe. */
  conclude(rule: Rule, revision: Revision, outcome: Exclude<Outcome, Failure>): void {
    this.#tallyOf(rule, revision).conclude(outcome);
  }

  /** Drops what was seen so far under a revision. */
  forget(revision: Revision): void {
    this.#tallies.delete(revision);
  }

  /** Frees what the rules have noted about a conversation. Its later traffic is still judged. */
  forgetNotes(conversation: Conversation): void {
    conversation.hasGaps = true;
    this.notebook.forget(conversation);
    this.#memories.delete(conversation);
  }

  /** The first failure of each rule in a revision. */
  findings(revision: Revision): Breach[] {
    return [...(this.#tallies.get(revision)?.values() ?? [])].flatMap((tally) => tally.firstFinding ?? []);
  }

  /** `undefined` if the rule has had nothing to say. */
  resultOf(rule: Rule, revision: Revision): Result | undefined {
    return this.#tallies.get(revision)?.get(rule)?.result(rule, revision);
  }

  /** Covers each revision that was agreed on, or under which something failed. */
  report(): Report {
    const revisions = REVISIONS.filter((each) => this.#transports.has(each) || this.findings(each).length > 0);
    const results = revisions.flatMap((revision) =>
      this.rules
        .filter((rule) => rule.revisions.includes(revision))
        .map((rule) => this.resultOf(rule, revision) ?? this.#unseen(rule, revision)),
    );
    return { format: 1, revisions, results };
  }

  #unseen(rule: Rule, revision: Revision): Result {
    const used = this.#transports.get(revision);
    if (!used || rule.transports.some((transport) => used.has(transport))) {
      return ruleResult(rule, revision, "not-checked", "The log has no traffic that shows it; `check` provokes more.");
    }
    const names = rule.transports.map((transport) => TRANSPORT_NAMES[transport]).join(" and ");
    return ruleResult(rule, revision, "not-applicable", `It concerns ${names} only.`);
  }

  #noteRevision(revision: Revision, { transport }: Conversation): void {
    this.#lastRevision = revision;
    if (!this.#transports.get(revision)?.add(transport)) this.#transports.set(revision, new Set([transport]));
  }

  #ask<Hook extends keyof Judges>(
    hook: Hook,
    shown: Parameters<NonNullable<Judges[Hook]>>[0],
    evidence: Evidence,
    conversation: Conversation,
    about: WireMessage | undefined,
    party?: WireMessage["from"],
  ): void {
    if (this.isAside) return;
    const revision = about?.revision ?? conversation.revision ?? this.checking ?? this.#lastRevision;
    const counted = this.checking ?? revision;
    const excusesServer = !this.checking && isEraProbe(about);
    const { catalog, history } = this.notebook.on(conversation);
    const memories = recall(this.#memories, conversation, () => new Map<Rule, unknown>());
    let rule: Rule;
    const context: Context = {
      revision,
      conversation,
      isProbed: this.checking !== undefined,
      catalog,
      history,
      memory: <Notes>(create: () => Notes) => recall(memories, rule, create) as Notes,
      sharedMemory: <Notes>(create: () => Notes) => recall(this.#sharedMemories, rule, create) as Notes,
    };
    for (rule of this.#index.with(hook, revision, conversation.transport)) {
      if ((party && rule.binds !== party) || (excusesServer && rule.binds === "server")) continue;
      if (counted !== revision && !rule.revisions.includes(counted)) continue;
      const outcome = (rule[hook] as (shown: unknown, context: Context) => Outcome)(shown, context);
      if (outcome?.status === "fail") {
        for (const failure of failuresIn(outcome)) {
          const exhibit = exhibitOf([evidence, ...failure.evidence], conversation);
          this.#charges.push({ rule, revision: counted, failure, ...exhibit });
        }
      } else if (outcome) this.#tallyOf(rule, counted).addSeen(outcome);
    }
  }

  /** Turns the charges that one entry showed into findings, leaving out those that another rule explains. */
  #settle(entry: WireEntry): Breach[] {
    const charges = this.#charges;
    if (charges.length === 0) return [];
    this.#charges = [];
    for (const { rule, subjects } of charges) {
      for (const subject of subjects) recall(this.#failedRules, subject, () => new Set()).add(rule.id);
    }
    return charges.flatMap((charge) => {
      const { rule, revision, subjects } = charge;
      const failed = subjects.map((subject) => this.#failedRules.get(subject));
      const cause = rule.yieldsTo?.find((id) => failed.some((ids) => ids?.has(id)));
      const tally = this.#tallyOf(rule, revision);
      if (cause) tally.conclude({ status: "not-checked", message: `The failure of ${cause} hides it.` });
      const findings = cause ? [] : [findingOf(charge, entry)];
      if (!this.#isLive) for (const finding of findings) tally.addFinding(finding);
      return findings;
    });
  }

  #tallyOf(rule: Rule, revision: Revision): Tally {
    const tallies = recall(this.#tallies, revision, () => new Map<Rule, Tally>());
    return recall(tallies, rule, () => new Tally());
  }
}

function findingOf({ rule, revision, failure, named, evidence, setup }: Charge, entry: WireEntry): Breach {
  const {
    message,
    expected,
    actual,
    harm = "none",
    ground,
    subject = named,
    cause = "server",
    fix = rule.fix,
  } = failure;
  const result = ruleResult(rule, revision, "fail", message);
  const level = result.level === "advice" ? "advice" : (failure.level ?? result.level);
  const judged = { level, harm, ground, cause, subject, fix };
  return { ...result, ...judged, status: "fail", expected, actual, evidence, setup, seq: entry.seq };
}

/** Judges a whole log, such as a recording. */
export function lintEntries(entries: Iterable<WireEntry>, options?: JudgeOptions): Report {
  const judge = new Judge(options);
  for (const entry of entries) judge.read(entry);
  return judge.report();
}

/** A client may try a stateless request on any server. One of the other era can turn it down however it likes. */
function isEraProbe(message: WireMessage | undefined): boolean {
  const request = message?.from === "server" ? (message.call?.request ?? message.http?.sent[0]) : message;
  if (!request || dig(request.value, "params", "_meta", META.protocolVersion) === undefined) return false;
  const { revision } = request.conversation;
  return (!revision || eraOf(revision) === "handshake") && request.http?.response?.status !== 401;
}
