// Finds what two schemas differ in, and whether each difference loses values or gains them.
import { recall } from "../../protocol/collections/maps.ts";
import { canonicalJson, isObject, type JsonObject } from "../../protocol/json/json.ts";
import { typeOf } from "../../protocol/json/problem.ts";
import { accepts, propertyOf } from "../../protocol/json-schema/accepts.ts";
import type { Alternative, NormalSchema } from "../../protocol/json-schema/normal-form.ts";
import { show } from "../../protocol/patterns/match.ts";
import { conditionKindOf, furtherConditions } from "./schema-conditions.ts";
import { changedKeys, changeText, type Effect, effectOf, isInteger, keywordChanges } from "./schema-keywords.ts";
import { pairLabelOf, pairUp } from "./schema-pairs.ts";
import { allowedValuesOf, integersOf, listedValues, takes, typesOf } from "./schema-values.ts";

/** Whether the schema is of what clients send, or of what they receive. */
export type Direction = "input" | "output";

const MAX_STEPS = 500_000;
const MAX_PROOF_DEPTH = 100;
/** Patterns of names that may overlap are compared in every combination. */
const MAX_NAME_PATTERNS = 6;
const OTHER_PROPERTIES = ["patternProperties", "additionalProperties", "unevaluatedProperties"];
const TEXT = { type: "string" };

export type ChangeSink = (
  effect: Effect,
  path: string,
  message: string,
  texts?: { before: string; after: string },
) => void;

class TooMuchWork extends Error {}

export function compareSchemas(
  before: NormalSchema,
  after: NormalSchema,
  direction: Direction,
  report: ChangeSink,
): void {
  try {
    new Comparison(new Proofs(), report, direction).run(before, after);
  } catch (error) {
    if (!(error instanceof TooMuchWork)) throw error;
    report("both", "", "The schema changed, and has too many parts or alternatives to compare.");
  }
}

/** Answers "does every value of this fit that?" by a comparison on the side, and counts the work of them all. */
class Proofs {
  readonly #known = new Map<object, Map<object, boolean>>();
  /** The answers "yes" so far. One may rest on a question that is still open, as in a recursive schema. */
  readonly #trail: [answers: Map<object, boolean>, narrow: object][] = [];
  #steps = 0;
  #depth = 0;

  spend(steps: number): void {
    this.#steps += steps;
    if (this.#steps > MAX_STEPS) throw new TooMuchWork();
  }

  readonly includes = <Side extends NormalSchema | Alternative>(wide: Side, narrow: Side): boolean => {
    this.spend(1);
    const answers = recall(this.#known, wide, () => new Map<object, boolean>());
    const known = answers.get(narrow);
    if (known !== undefined) return known;
    if (++this.#depth > MAX_PROOF_DEPTH) throw new TooMuchWork();
    const start = this.#trail.length;
    this.#trail.push([answers.set(narrow, true), narrow]);
    const comparison = new Comparison(this, (effect) => {
      if (effect === "narrowed" || effect === "both") comparison.stop();
    });
    comparison.run(narrow, wide);
    this.#depth--;
    if (!comparison.isStopped) return true;
    for (const [doubtful, key] of this.#trail.splice(start)) doubtful.delete(key);
    answers.set(narrow, false);
    return false;
  };
}

/** Walks both schemas side by side. Each pair of nodes is visited once, which also ends recursive schemas. */
class Comparison {
  isStopped = false;
  readonly #proofs: Proofs;
  readonly #report: ChangeSink;
  /** A proof has none. It asks only whether values were lost, and makes no allowance for what clients really do. */
  readonly #direction: Direction | undefined;
  readonly #queue: { before: NormalSchema; after: NormalSchema; path: string }[] = [];
  readonly #seen = new Map<NormalSchema, Set<NormalSchema>>();
  readonly #seenParts = new Set<string>();
  readonly #ids = new Map<unknown, number>();

  constructor(proofs: Proofs, report: ChangeSink, direction?: Direction) {
    this.#proofs = proofs;
    this.#report = report;
    this.#direction = direction;
  }

  stop(): void {
    this.isStopped = true;
  }

  run<Side extends NormalSchema | Alternative>(before: Side, after: Side): void {
    if ("term" in before) this.#compareAlternatives(before, after as Alternative, "");
    else this.#visit(before, after as NormalSchema, "");
    for (const next of this.#queue) if (!this.isStopped) this.#compare(next.before, next.after, next.path);
  }

  #visit(before: NormalSchema, after: NormalSchema, path: string): void {
    this.#proofs.spend(1);
    const partners = this.#seen.get(before) ?? new Set();
    if (partners.has(after) || before.written.length + after.written.length === 0) return;
    // `true` and `false` are the same object wherever they stand.
    if ([...before.written, ...after.written].some(isObject)) this.#seen.set(before, partners.add(after));
    this.#queue.push({ before, after, path });
  }

  #compare(before: NormalSchema, after: NormalSchema, path: string): void {
    const [old = [], now = []] = [before, after].map(({ alternatives }) =>
      alternatives.filter((one) => !allowedValuesOf(one)),
    );
    this.#proofs.spend(before.alternatives.length + after.alternatives.length + (old.length * now.length) / 8);
    if (this.#direction) this.#compareAnnotations(annotationsOf(before), annotationsOf(after), path);

    const [oldValues, newValues] = [listedValues(before), listedValues(after)];
    const lost = oldValues.filter((value) => !takes(after, newValues, value));
    const gained = this.#direction ? newValues.filter((value) => !takes(before, oldValues, value)) : [];
    const { includes } = this.#proofs;
    const pairs = pairUp(old, now, (a, b) => includes(a, b) && includes(b, a));
    const paired = new Set(pairs.flat());
    const isLeft = (one: Alternative, others: Alternative[], whole: NormalSchema): boolean =>
      !paired.has(one) &&
      !others.some((other) => conditionKindOf(one) === conditionKindOf(other) && includes(other, one)) &&
      !integersOf(one)?.every((value) => accepts(whole, value));
    const removed = old.filter((one) => isLeft(one, now, after));
    const added = this.#direction ? now.filter((one) => isLeft(one, old, before)) : [];

    // What went or came with its whole type is told as a change of type.
    const hasKind = (schema: NormalSchema, kind: string): boolean =>
      schema.alternatives.some((one) => conditionKindOf(one) === kind);
    const losesType = (values: unknown[], gone: Alternative[], other: NormalSchema): boolean =>
      [...values.map(typeOf), ...gone.map(conditionKindOf)].some((kind) => !hasKind(other, kind));
    const typeEffect = effectOf(losesType(lost, removed, after), losesType(gained, added, before));
    if (typeEffect !== "none") {
      const verb = typeEffect === "both" ? "changed" : typeEffect;
      this.#report(typeEffect, path, `The type ${verb} from ${typesOf(before)} to ${typesOf(after)}.`);
    }
    for (const [effect, values, alternatives, other, open] of [
      ["narrowed", lost, removed, after, now],
      ["widened", gained, added, before, old],
    ] as const) {
      const isLoss = effect === "narrowed";
      const told = values.filter((value) => hasKind(other, typeOf(value)));
      const list = show(told).slice(1).replace(/\]$/, "");
      if (told.length > 0) this.#report(effect, path, `${isLoss ? "No longer" : "Now also"} allows ${list}.`);
      for (const one of alternatives.filter((each) => hasKind(other, conditionKindOf(each)))) {
        const limit = (isLoss ? newValues : oldValues).filter((value) => typeOf(value) === conditionKindOf(one));
        const message = open.some((each) => conditionKindOf(each) === conditionKindOf(one))
          ? `The alternative ${pairLabelOf(one)} was ${isLoss ? "removed" : "added"}.`
          : `${isLoss ? "Now" : "No longer"} limited to ${show(limit)}.`;
        this.#report(effect, path, message);
      }
    }
    if (this.#direction) this.#compareBranchAnnotations(before, after, pairs, path);
    for (const [one, other] of pairs) if (!this.isStopped) this.#compareAlternatives(one, other, path);
  }

  #compareBranchAnnotations(
    before: NormalSchema,
    after: NormalSchema,
    pairs: [Alternative, Alternative][],
    path: string,
  ): void {
    if (soleBranchOf(before) || soleBranchOf(after)) return;
    const byValues = new Map(after.alternatives.map((one) => [canonicalJson(one.values), one]));
    for (const one of before.alternatives) {
      const other = one.values ? byValues.get(canonicalJson(one.values)) : pairs.find(([old]) => old === one)?.[1];
      if (other) this.#compareAnnotations(one.annotations, other.annotations, path);
    }
  }

  #compareAnnotations(before: JsonObject, after: JsonObject, path: string): void {
    for (const key of changedKeys(before, after)) {
      const texts = { before: textOf(before[key]), after: textOf(after[key]) };
      if (key === "description") this.#report("none", path, "The description changed.", texts);
      else if (key !== "nullable") this.#report("none", path, changeText(key, before[key], after[key]));
    }
  }

  #compareAlternatives(before: Alternative, after: Alternative, path: string): void {
    if (this.#direction && this.#wasTold(before, after)) return;
    this.#proofs.spend(before.term.parts.length + after.term.parts.length + before.excluded.length / 4);
    if (isInteger(before) !== isInteger(after)) {
      const effect = isInteger(after) ? "narrowed" : "widened";
      if (before.type === after.type)
        this.#report(effect, path, `Fractions are ${isInteger(after) ? "no longer" : "now"} allowed.`);
      else this.#report(effect, path, `The type ${effect} from ${before.type} to ${after.type}.`);
    }
    for (const [effect, message] of keywordChanges(before, after)) this.#report(effect, path, message);
    if (before.type === "object") this.#compareProperties(before, after, path);
    if (before.type === "array") this.#compareItems(before, after, path);
    if (this.isStopped) return;
    const { includes } = this.#proofs;
    const stricter = new Set(furtherConditions(before, after, includes));
    const looser = new Set(this.#direction ? furtherConditions(after, before, includes) : []);
    for (const keyword of new Set([...stricter, ...looser])) {
      const effect = effectOf(stricter.has(keyword), looser.has(keyword));
      const what = effect === "both" ? "other values" : effect === "narrowed" ? "more" : "less";
      this.#report(effect, path, `"${keyword}" may now rule out ${what}.`);
    }
  }

  /** A recursive definition is reached again by another reference. Its changes are told once. */
  #wasTold(...sides: Alternative[]): boolean {
    if (sides[0]?.type !== "object" || sides.some(({ term }) => term.choices.length + term.unread.length > 0))
      return false;
    const idOf = (part: JsonObject): number => this.#ids.get(part) ?? this.#ids.set(part, this.#ids.size).size - 1;
    const says = (part: JsonObject): boolean =>
      Object.keys(part).some((key) => !/^(\$ref|anyOf|title|description|default)$/.test(key));
    const key = sides.map(({ term }) => term.parts.filter(says).map(idOf)).join(" ");
    return this.#seenParts.size === this.#seenParts.add(key).size;
  }

  #compareProperties(before: Alternative, after: Alternative, path: string): void {
    const [old, now] = [new Set(before.declared), new Set(after.declared)];
    const [wasRequired, isRequired] = [new Set(before.required), new Set(after.required)];
    const noun = this.#direction === "input" && path === "" ? "argument" : "property";
    const patterns = [...new Set([...before.namePatterns, ...after.namePatterns])];
    for (const name of new Set([...old, ...now, ...wasRequired, ...isRequired])) {
      const below = path ? `${path}.${name}` : name;
      const [was, is] = [propertyOf(before, name), propertyOf(after, name)];
      const becameRequired = isRequired.has(name) && !wasRequired.has(name);
      const isNew = this.#direction && now.has(name) && !old.has(name) && !wasRequired.has(name) && !isNothing(is);
      if (this.#direction && old.has(name) && !now.has(name) && !isNothing(was)) {
        this.#report("both", below, `The ${noun} was removed.`);
        continue;
      }
      if (isNew) {
        const kind = becameRequired ? "required" : "optional";
        this.#report(effectOf(becameRequired, isNothing(was)), below, `New ${kind} ${noun}.`);
        // No client sends, or looks at, a property of which the schema said nothing.
        if (isNothing(was) || was.written.every((part) => canonicalJson(part) === "{}")) continue;
      } else if (becameRequired) this.#report("narrowed", below, "Now required.");
      if (wasRequired.has(name) && !isRequired.has(name)) this.#report("widened", below, "No longer required.");
      this.#visit(was, is, below);
      if (patterns.length > 0) this.#visit(propertyOf(before, name, false), propertyOf(after, name, false), below);
    }

    const [wasClosed, isClosed] = [isNothing(before.property()), isNothing(after.property())];
    if (isClosed && !wasClosed) this.#report("narrowed", path, "Other properties are no longer allowed.");
    else if (wasClosed && !isClosed) this.#report("widened", path, "Other properties are now allowed.");
    else this.#visit(before.property(), after.property(), `${path}{}`);
    for (const matching of this.#combinations(patterns, [before, after])) {
      const matches = (pattern: string): boolean => matching.includes(pattern);
      this.#visit(
        before.property(undefined, matches),
        after.property(undefined, matches),
        `${path}{${matching.join(" and ")}}`,
      );
    }
    if (before.names.written.length + after.names.written.length > 0) {
      const namesOf = ({ names, document }: Alternative): NormalSchema => names.and(document.allOf([TEXT]));
      this.#visit(namesOf(before), namesOf(after), `${path}{key}`);
    }
  }

  /** The sets of patterns that one name might match. */
  #combinations(patterns: string[], sides: Alternative[]): string[][] {
    const isPlain = ({ term, namePatterns }: Alternative): boolean =>
      namePatterns.length === patterns.length &&
      term.parts.filter((part) => OTHER_PROPERTIES.some((keyword) => keyword in part)).length === 1;
    if (sides.every(isPlain)) return patterns.map((pattern) => [pattern]);
    if (patterns.length > MAX_NAME_PATTERNS) throw new TooMuchWork();
    return Array.from({ length: 2 ** patterns.length - 1 }, (_, set) =>
      patterns.filter((_, bit) => (set + 1) & (1 << bit)),
    );
  }

  #compareItems(before: Alternative, after: Alternative, path: string): void {
    const tuple = Math.max(before.tupleLength, after.tupleLength);
    const count = Math.min(tuple + 1, before.maxSize, after.maxSize);
    for (let index = 0; index < count; index++) {
      this.#visit(before.item(index), after.item(index), `${path}[${index < tuple ? index : ""}]`);
    }
  }
}

function isNothing({ alternatives }: NormalSchema): boolean {
  return alternatives.length === 0;
}

function textOf(value: unknown): string {
  return typeof value === "string" || value === undefined ? (value ?? "") : canonicalJson(value);
}

/** The one branch beside null, as in an optional field, whose annotations are as good as the field's. */
function soleBranchOf({ alternatives }: NormalSchema): Alternative | undefined {
  const others = alternatives.filter(({ type }) => type !== "null");
  return others.every(({ term }) => term === others[0]?.term) ? others[0] : undefined;
}

function annotationsOf(schema: NormalSchema): JsonObject {
  return { ...soleBranchOf(schema)?.annotations, ...schema.annotations };
}
