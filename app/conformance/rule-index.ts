import { recall } from "../../protocol/collections/maps.ts";
import type { Revision, TransportKind } from "../../protocol/mcp/revisions.ts";
import type { Party } from "../../protocol/wire/traffic.ts";
import type { Judges, Rule } from "./rule.ts";
import { matchesPattern } from "./rule-text.ts";
import { RULES } from "./rules/index.ts";

export interface RuleChoice {
  /** By default, the rules of both parties. */
  binds?: Party;
  /** Only the rules whose id matches this pattern. */
  only?: string;
  /** In place of the whole rule book. */
  rules?: readonly Rule[];
}

/** The chosen rules, sorted by where they apply, so that an entry is shown only to those that may care. */
export class RuleIndex {
  readonly rules: readonly Rule[];
  readonly #sorted = new Map<string, Rule[]>();

  constructor({ binds, only, rules = RULES }: RuleChoice) {
    this.rules = rules.filter((rule) => (!binds || rule.binds === binds) && (!only || matchesPattern(rule.id, only)));
  }

  with(hook: keyof Judges, revision: Revision, transport: TransportKind): Rule[] {
    const key = `${hook} ${revision} ${transport}`;
    return recall(this.#sorted, key, () =>
      this.rules.filter((rule) => rule[hook] && appliesTo(rule, revision, transport)),
    );
  }
}

export function appliesTo(rule: Rule, revision: Revision, transport: TransportKind): boolean {
  return (
    rule.revisions.includes(revision) && rule.transports.includes(transport) && !rule.except?.(revision, transport)
  );
}
