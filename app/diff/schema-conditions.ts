// Compares `not`, `oneOf`, `if`, `contains` and the like. A condition is harmless only where that can be proved.
import { recall } from "../../protocol/collections/maps.ts";
import { canonicalJson, dig, isObject, type JsonObject } from "../../protocol/json/json.ts";
import { accepts, propertyOf } from "../../protocol/json-schema/accepts.ts";
import type { Alternative, NormalSchema } from "../../protocol/json-schema/normal-form.ts";
import { subschemasOf } from "../../protocol/json-schema/walk.ts";

/** True only if every value of `narrow` is sure to fit `wide`. */
export type Includes = (wide: NormalSchema, narrow: NormalSchema) => boolean;

const PROSE = new Set(["title", "description", "examples", "default", "$comment"]);

/** The keywords of `to` that may refuse a value which `from` allows. */
export function* furtherConditions(from: Alternative, to: Alternative, includes: Includes): Generator<string> {
  const same = (a: NormalSchema, b: NormalSchema): boolean => includes(a, b) && includes(b, a);
  const anything = from.document.allOf([]);
  const { excluded, conditionals, contains } = from;

  for (const { schema, oneOf } of to.excluded) {
    // OpenAPI's word, which Pydantic writes, for "this property picks the branch".
    const tag = dig(oneOf, "discriminator", "propertyName");
    const isApart = (other: Alternative): boolean => areDisjoint(from, other, tag) || areDisjoint(to, other, tag);
    if (schema.alternatives.every(isApart) || excluded.some((old) => includes(old.schema, schema))) continue;
    yield oneOf ? "oneOf" : "not";
  }
  for (const { keyword, when, met, unmet } of to.conditionals) {
    const isImplied =
      conditionals.some((old) => same(old.when, when) && includes(met, old.met) && includes(unmet, old.unmet)) ||
      (includes(met, anything) && includes(unmet, anything));
    if (!isImplied) yield keyword;
  }
  for (const { schema, min, max } of to.contains) {
    const hasEnough = min <= 0 || contains.some((old) => old.min >= min && includes(schema, old.schema));
    const hasFew = max >= from.maxSize || contains.some((old) => old.max <= max && includes(old.schema, schema));
    if (!hasEnough || !hasFew) yield "contains";
  }
  const known = new Set(from.opaque.map(({ schema }) => fingerprintOf(from, schema)));
  for (const { schema, keyword } of to.opaque) if (!known.has(fingerprintOf(to, schema))) yield keyword;
}

export function conditionKindOf({ type }: Alternative): string {
  return type === "integer" ? "number" : type;
}

/** True only if no value fits both. `tag` names a property that is taken to be there. */
export function areDisjoint(a: Alternative, b: Alternative, tag?: unknown): boolean {
  if (conditionKindOf(a) !== conditionKindOf(b) || a.minSize > b.maxSize || b.minSize > a.maxSize) return true;
  if (a.minimum.limit > b.maximum.limit || b.minimum.limit > a.maximum.limit) return true;
  if (a.type !== "object") return false;
  const refusesAll = (one: NormalSchema, other: NormalSchema): boolean =>
    one.alternatives.every(({ values }) => values?.every((value) => accepts(other, value) === false));
  return [...a.required, ...b.required, ...(typeof tag === "string" ? [tag] : [])].some((name) => {
    const [ours, theirs] = [propertyOf(a, name), propertyOf(b, name)];
    return refusesAll(ours, theirs) || refusesAll(theirs, ours);
  });
}

const fingerprints = new WeakMap<object, Map<JsonObject, string>>();

/** The same text for two schemas only if they, and all that they refer to, are written alike but for their prose. */
function fingerprintOf({ document }: Alternative, schema: JsonObject): string {
  const known = recall(fingerprints, document, () => new Map<JsonObject, string>());
  const done = known.get(schema);
  if (done) return done;
  const reached = new Set<unknown>([schema]);
  const schemas = new Set<unknown>();
  for (const each of reached) {
    for (const { schema: inner } of schemas.has(each) ? [] : subschemasOf(each)) {
      schemas.add(inner);
      if ("$ref" in inner) reached.add(document.targetOf(inner));
      if ("$dynamicRef" in inner || "$recursiveRef" in inner) reached.add(document.root);
    }
  }
  const bare = (value: unknown): unknown => {
    if (!isObject(value)) return Array.isArray(value) ? value.map(bare) : value;
    const entries = Object.entries(value).filter(([key]) => !(schemas.has(value) && PROSE.has(key)));
    return Object.fromEntries(entries.map(([key, inner]) => [key, bare(inner)]));
  };
  // Which target each reference has matters, not only which there are.
  const order = new Map([...reached].map((each, index) => [each, index]));
  const links = [...schemas].map((each) => isObject(each) && "$ref" in each && order.get(document.targetOf(each)));
  const text = canonicalJson([document.isLegacy, [...reached].map(bare), links.filter((link) => link !== false)]);
  known.set(schema, text);
  return text;
}
