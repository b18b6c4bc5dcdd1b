// Makes up values for a schema: arguments for a probe, or a mock's answer. Candidates come from the normal form, and
// the validator has the last word on each.
import { recall } from "../collections/maps.ts";
import { canonicalJson, type JsonObject, listOf } from "../json/json.ts";
import { accepts, propertyOf } from "./accepts.ts";
import { type Alternative, type NormalSchema, normalize } from "./normal-form.ts";
import { textCandidates } from "./sample-text.ts";
import { isMultiple } from "./value-keywords.ts";

export interface SampleOptions {
  /** Also fill optional properties, and give each array an item. */
  optional?: boolean;
}

/** Counted in candidates and their length, so that no schema can make the search or a sample grow without end. */
const MAX_WORK = 60_000;
const CHARACTERS_PER_STEP = 20;
const MAX_DEPTH = 32;
const MAX_SIZE = 2000;
/** An alternative is given up after this many candidates in a row that are refused or repeated. */
const MAX_MISSES = 60;
const MAX_CONDITIONALS = 16;
const ANY_NAME = { type: "string" };

/**
 * The same value each time, or `undefined` if none was found. The validator never refuses it, though it may have no
 * verdict, as with a pattern that needs backtracking.
 */
export function sampleOf(schema: unknown, options: SampleOptions = {}): unknown {
  const [sample] = samplesOf(normalize(schema), options);
  return sample === undefined && options.optional ? sampleOf(schema) : sample;
}

/** Different valid values for any part of a schema, the plainest first, until the search has done its share of work. */
export function samplesOf(schema: NormalSchema, { optional = false }: SampleOptions = {}): Generator<unknown> {
  return new Sampler(optional).values(schema, []);
}

class Sampler {
  readonly #optional: boolean;
  #work = 0;

  constructor(optional: boolean) {
    this.#optional = optional;
  }

  /** Gives none where the schema would have to contain itself. */
  *values(schema: NormalSchema, parents: NormalSchema[]): Generator<unknown> {
    if (parents.includes(schema) || parents.length > MAX_DEPTH || this.#work++ > MAX_WORK) return;
    const seen = new Set<string>();
    for (const candidates of this.#sources(schema, schema.written.length > 0 ? [...parents, schema] : parents)) {
      let misses = 0;
      for (const value of candidates) {
        const text = canonicalJson(value);
        this.#work += 1 + text.length / CHARACTERS_PER_STEP;
        if (!seen.has(text) && seen.add(text) && accepts(schema, value) !== false) {
          misses = 0;
          yield value;
        } else if (++misses > MAX_MISSES && !Array.isArray(candidates)) break;
        if (this.#work > MAX_WORK) return;
      }
      if (this.#work++ > MAX_WORK) return;
    }
  }

  *#sources(schema: NormalSchema, trail: NormalSchema[]): Generator<Iterable<unknown>> {
    yield suggestionsOf(schema.annotations);
    const rank = ({ type, isIntended }: Alternative): number => Number(type === "null") + (isIntended ? 0 : 2);
    for (const alternative of schema.alternatives.toSorted((a, b) => rank(a) - rank(b))) {
      yield suggestionsOf(alternative.annotations);
      for (const settled of this.#settled(alternative, 0)) yield settled.values ?? this.#candidates(settled, trail);
    }
    // What a `not` leaves is often the empty value.
    yield ["", 0, [], {}];
  }

  /** The alternative with each of its conditions taken one way or the other. */
  *#settled(alternative: Alternative, index: number): Generator<Alternative> {
    const conditional = index < MAX_CONDITIONALS ? alternative.conditionals[index] : undefined;
    if (!conditional) return yield alternative;
    const { keyword, when, met, unmet } = conditional;
    for (const way of keyword === "if" ? [when.and(met), unmet] : [unmet, when.and(met)]) {
      if (this.#work++ > MAX_WORK) return;
      for (const narrower of alternative.and(way)) yield* this.#settled(narrower, index + 1);
    }
  }

  #candidates(alternative: Alternative, trail: NormalSchema[]): Iterable<unknown> {
    const { type, minSize, maxSize } = alternative;
    if (type === "string") return textCandidates(alternative);
    if (minSize > Math.min(maxSize, MAX_SIZE)) return [];
    if (type === "object") return this.#objects(alternative, trail);
    if (type === "array") return this.#arrays(alternative, trail);
    return type === "null" ? [null] : type === "boolean" ? [false, true] : numberCandidates(alternative);
  }

  *#objects(object: Alternative, trail: NormalSchema[]): Generator<JsonObject> {
    const { minSize, maxSize, required, declared } = object;
    const entries = new Map<string, unknown>();
    const sources = new Map<string, Generator<unknown>>();
    const fill = (name: string): boolean => {
      const source = recall(sources, name, () => this.values(propertyOf(object, name), trail));
      const { done, value } = source.next();
      if (!done) entries.set(name, value);
      return !done;
    };
    const order = new Map(declared.map((name, index) => [name, index]));
    const place = ([name]: [string, unknown]): number => order.get(name) ?? order.size;
    const current = (): JsonObject => Object.fromEntries([...entries].sort((a, b) => place(a) - place(b)));
    if (!required.every(fill)) return;
    const spare = declared.filter((name) => !entries.has(name) && accepts(object.names, name) !== false);
    const others = this.#otherNames(object, trail);
    const grow = (): boolean => {
      const name = spare.shift() ?? others.next().value;
      if (name !== undefined && !entries.has(name)) fill(name);
      return name !== undefined;
    };
    while (entries.size < minSize) if (!grow()) return;
    if (this.#optional) {
      const least = current();
      while (spare.length > 0 && entries.size < maxSize) grow();
      yield current();
      yield least;
    }
    // Then one thing changes at a time: each value in turn, and a property more.
    for (let hasChanged = true; hasChanged; ) {
      yield current();
      hasChanged = false;
      for (const name of entries.keys()) {
        if (!fill(name)) continue;
        hasChanged = true;
        yield current();
      }
      if (entries.size < maxSize && (spare.length > 0 || !hasChanged) && grow()) hasChanged = true;
    }
  }

  *#otherNames(object: Alternative, trail: NormalSchema[]): Generator<string, undefined> {
    const isOpen = object.property().alternatives.length > 0;
    for (const shape of [
      ...object.namePatterns.map((pattern) => ({ ...ANY_NAME, pattern })),
      ...(isOpen ? [ANY_NAME] : []),
    ]) {
      let left = object.minSize + MAX_MISSES;
      for (const name of this.values(object.names.and(object.document.allOf([shape])), trail)) {
        yield String(name);
        if (--left === 0) break;
      }
    }
  }

  *#arrays(array: Alternative, trail: NormalSchema[]): Generator<unknown[]> {
    const { minSize, maxSize, tupleLength, hasUniqueItems } = array;
    const wanted = array.contains.flatMap(({ schema, min }) =>
      Array.from({ length: Math.min(min, MAX_SIZE) }, () => schema),
    );
    const least = Math.max(minSize, Math.min(wanted.length, maxSize));
    const items: unknown[] = [];
    const used = new Set<string>();
    const sources = new Map<NormalSchema, Generator<unknown>>();
    const firsts = new Map<NormalSchema, unknown>();
    const next = (schema: NormalSchema, mustDiffer: boolean): unknown => {
      if (!mustDiffer && firsts.has(schema)) return firsts.get(schema);
      const source = recall(sources, schema, () => this.values(schema, trail));
      let { value } = source.next();
      while (hasUniqueItems && value !== undefined && used.has(canonicalJson(value))) value = source.next().value;
      if (!firsts.has(schema)) firsts.set(schema, value);
      return value;
    };
    const fill = (index: number, mustDiffer = hasUniqueItems): boolean => {
      const schema = array.item(index);
      let value = wanted[0] && next(schema.and(wanted[0]), mustDiffer);
      if (value === undefined) value = next(schema, mustDiffer);
      else wanted.shift();
      if (value === undefined) return false;
      const text = canonicalJson(value);
      this.#work += text.length / CHARACTERS_PER_STEP;
      items[index] = value;
      used.add(text);
      return this.#work <= MAX_WORK;
    };
    const size = Math.min(Math.max(least, tupleLength, Number(this.#optional)), maxSize);
    while (items.length < size && fill(items.length));
    if (items.length < minSize) return;
    yield [...items];
    if (items.length > least) yield items.slice(0, least);
    // Then the items change in turn, and now and again there is one more.
    for (let round = 0, hasChanged = true; hasChanged; round++) {
      hasChanged = false;
      for (const index of items.keys()) {
        if (!fill(index, true)) continue;
        hasChanged = true;
        yield [...items];
      }
      if ((hasChanged && round % 4 > 0) || items.length >= maxSize || !fill(items.length)) continue;
      hasChanged = true;
      yield [...items];
    }
  }
}

function suggestionsOf(annotations: JsonObject): unknown[] {
  // Generators write `"default": null` for any optional field, whether or not null is allowed.
  return [annotations.default ?? undefined, ...listOf(annotations.examples)].filter((value) => value !== undefined);
}

/** 1 or the allowed number nearest to it, then its neighbours, then fractions. */
function* numberCandidates({ type, minimum, maximum, multiplesOf }: Alternative): Generator<number> {
  const [low, high] = [minimum.limit, maximum.limit];
  const rounded = (value: number): number => (Number.isInteger(value) ? value : Number(value.toPrecision(15))) + 0;
  const widest = multiplesOf.length > 0 ? Math.max(...multiplesOf) : 1;
  const divisors = type === "integer" ? [1, ...multiplesOf] : multiplesOf;
  let step = widest;
  for (let times = 2; times <= MAX_SIZE && !divisors.every((divisor) => isMultiple(step, divisor)); times++) {
    step = Math.min(rounded(widest * times), Number.MAX_VALUE);
  }
  const nearest = Math.round(Math.min(Math.max(1, low), high) / step);
  const span = Number.isFinite(high - low) ? high - low : 1;
  for (let distance = 0; distance < MAX_SIZE; distance++) {
    const near = [nearest + distance, nearest - distance].map((times) => rounded(times * step));
    const inside = near.filter((value) => Number.isFinite(value) && value >= low && value <= high);
    yield* inside;
    if (divisors.length > 0) {
      if (inside.length === 0 && distance > 1) return;
    } else if (inside.length === 0 || distance % 8 === 7) {
      yield rounded((Number.isFinite(low) ? low : Math.min(high, 1) - 1) + span / Math.max(distance + 1, 2));
    }
  }
}
