// The one reading of a JSON Schema, for forms, typed arguments, samples and comparisons. A schema is a union of
// alternatives, each of one type, in which `$ref` siblings, `allOf` and repeated keywords have been intersected.
// It is worked out one level at a time, so recursion costs nothing. It runs no pattern and loads no validator.

import { recall } from "../collections/maps.ts";
import { canonicalJson, dig, isNumeric, isObject, type JsonObject, listOf } from "../json/json.ts";
import { typeOf } from "../json/problem.ts";
import { type Term, Terms } from "./terms.ts";

export type JsonType = "string" | "number" | "integer" | "boolean" | "object" | "array" | "null";

/** An end of a range of numbers. Where there is none, `limit` is infinite. */
export interface Bound {
  limit: number;
  exclusive: boolean;
}

export interface Conditional {
  keyword: string;
  when: NormalSchema;
  met: NormalSchema;
  unmet: NormalSchema;
}

/** Each type, with the keywords that are about it alone. */
const KEYWORDS_OF = {
  string: "minLength maxLength pattern format contentEncoding".split(" "),
  number: "minimum maximum exclusiveMinimum exclusiveMaximum multipleOf".split(" "),
  boolean: [],
  object: `properties required additionalProperties patternProperties propertyNames minProperties maxProperties
    dependencies dependentRequired dependentSchemas unevaluatedProperties`.split(/\s+/),
  array: `items prefixItems additionalItems contains minContains maxContains minItems maxItems uniqueItems
    unevaluatedItems`.split(/\s+/),
  null: [],
};
const KINDS = Object.keys(KEYWORDS_OF) as (keyof typeof KEYWORDS_OF)[];
const NOT_ANNOTATIONS = new Set([
  ...Object.values(KEYWORDS_OF).flat(),
  ..."type enum const allOf anyOf oneOf not if then else $ref $dynamicRef $recursiveRef".split(" "),
  ..."$schema $id $anchor $dynamicAnchor $recursiveAnchor $defs definitions".split(" "),
]);
const SIZE_NAMES: Partial<Record<JsonType, string>> = { string: "Length", array: "Items", object: "Properties" };
/** With one of these, which properties count as evaluated depends on the value. */
const BRANCHING = ["anyOf", "oneOf", "if", "dependencies", "dependentSchemas", "$dynamicRef", "$recursiveRef"];

const normalized = new WeakMap<object, NormalSchema>();

/** The schema must not change afterwards. */
export function normalize(root: unknown): NormalSchema {
  const schema = (isObject(root) && normalized.get(root)) || new SchemaDocument(root).allOf([root]);
  if (isObject(root)) normalized.set(root, schema);
  return schema;
}

class SchemaDocument extends Terms {
  readonly #ids = new Map<unknown, number>();
  readonly #schemas = new Map<string, NormalSchema>();
  readonly #requiring = new Map<string, JsonObject>();

  /** The same schemas give the same object, which is how a reader notices recursion. */
  allOf(schemas: unknown[]): NormalSchema {
    const written = [...new Set(schemas)].filter((schema) => schema === false || isObject(schema));
    for (const schema of written) if (!this.#ids.has(schema)) this.#ids.set(schema, this.#ids.size);
    const key = String(written.map((schema) => this.#ids.get(schema)).sort());
    return recall(this.#schemas, key, () => new NormalSchema(this, written));
  }

  requiring(required: unknown[]): NormalSchema {
    const key = canonicalJson(required);
    if (!this.#requiring.has(key)) this.#requiring.set(key, { required });
    return this.allOf([this.#requiring.get(key)]);
  }

  /** The outermost wins. */
  annotationsOf(schemas: unknown[]): JsonObject {
    const entries = this.inPlace(schemas).toReversed().flatMap(Object.entries);
    return Object.fromEntries(entries.filter(([keyword]) => !NOT_ANNOTATIONS.has(keyword)));
  }
}

export class NormalSchema {
  readonly document: SchemaDocument;
  /** The schemas, as written, that all apply. */
  readonly written: unknown[];
  #alternatives: Alternative[] | undefined;

  constructor(document: SchemaDocument, written: unknown[]) {
    this.document = document;
    this.written = written;
  }

  /** A valid value fits one of these. There are none if no value is allowed. */
  get alternatives(): Alternative[] {
    this.#alternatives ??= this.document.ofAll(this.written).flatMap((term) => alternativesOf(this.document, term));
    return this.#alternatives;
  }

  /** The alternatives that the author had in mind: `{properties}` allows a string too, but means an object. */
  get intended(): Alternative[] {
    return this.alternatives.filter(({ isIntended }) => isIntended);
  }

  /** The keywords that rule nothing out, such as `description`, `default` and unknown ones. */
  get annotations(): JsonObject {
    return this.document.annotationsOf(this.written);
  }

  /** Both at once. They are of one document. */
  and(other: NormalSchema): NormalSchema {
    return this.document.allOf([...this.written, ...other.written]);
  }
}

function alternativesOf(document: SchemaDocument, term: Term): Alternative[] {
  let types: JsonType[] | undefined;
  let values: unknown[] | undefined;
  for (const part of term.parts) {
    const named = [part.type].flat() as JsonType[];
    if (named.length > 0 && named.every((type) => type === "integer" || KINDS.includes(type))) {
      const lists = [types ?? named, named];
      const allows = (list: JsonType[], type: JsonType): boolean =>
        list.includes(type) || (type === "integer" && list.includes("number"));
      types = [...new Set(lists.flat())].filter((type) => lists.every((list) => allows(list, type)));
    }
    for (const list of [part.enum, part.const === undefined ? undefined : [part.const]].filter(Array.isArray)) {
      const allowed = new Set(values && list.map(canonicalJson));
      values = values?.filter((value) => allowed.has(canonicalJson(value))) ?? list;
    }
  }
  if (types?.includes("number")) types = types.filter((type) => type !== "integer");
  if (values) types ??= [...new Set(values.map(typeOf))] as JsonType[];
  const hinted = types
    ? []
    : KINDS.filter((kind) => term.parts.some((part) => KEYWORDS_OF[kind].some((key) => key in part)));
  return (types ?? KINDS).flatMap((type) => {
    const own = values?.filter((value) =>
      type === "integer" ? Number.isInteger(value) || typeof value === "bigint" : typeOf(value) === type,
    );
    const isIntended = types !== undefined || hinted.some((kind) => kind === type);
    return own?.length === 0 ? [] : new Alternative(document, term, type, own, types !== undefined, isIntended);
  });
}

/** The values of one type that one way through a schema's unions allows. What doesn't apply to the type is empty. */
export class Alternative {
  readonly document: SchemaDocument;
  /** Alternatives that differ only in their type share it. */
  readonly term: Term;
  readonly type: JsonType;
  /** From `enum` and `const`. The other keywords may still rule some out. */
  readonly values: unknown[] | undefined;
  /** Whether `type`, `enum` or `const` names the type. */
  readonly isTyped: boolean;
  /** Whether it is typed, or has a keyword that is about its type. */
  readonly isIntended: boolean;

  constructor(
    document: SchemaDocument,
    term: Term,
    type: JsonType,
    values: unknown[] | undefined,
    isTyped: boolean,
    isIntended: boolean,
  ) {
    this.document = document;
    this.term = term;
    this.type = type;
    this.values = values;
    this.isTyped = isTyped;
    this.isIntended = isIntended;
  }

  /** Those of its branch of a union, without the whole schema's. */
  get annotations(): JsonObject {
    return this.document.annotationsOf(this.term.branches);
  }

  /** What is left of it where `schema` holds too. */
  and(schema: NormalSchema): Alternative[] {
    return this.document
      .ofAll([{ type: this.type }, ...schema.written], [this.term])
      .flatMap((term) => alternativesOf(this.document, term));
  }

  get minimum(): Bound {
    return this.#bound("minimum", "exclusiveMinimum", 1);
  }

  get maximum(): Bound {
    return this.#bound("maximum", "exclusiveMaximum", -1);
  }

  get multiplesOf(): number[] {
    return this.#numbers("multipleOf").filter((step) => step > 0);
  }

  /** Of a string's characters, an array's items or an object's properties. */
  get minSize(): number {
    return Math.max(0, ...this.#numbers(`min${SIZE_NAMES[this.type]}`));
  }

  get maxSize(): number {
    const closed = Array.from({ length: this.tupleLength + 1 }, (_, index) => index).find(
      (index) => this.type === "array" && this.item(index).written.includes(false),
    );
    return Math.min(closed ?? Infinity, ...this.#numbers(`max${SIZE_NAMES[this.type]}`));
  }

  get patterns(): string[] {
    return this.#texts("pattern");
  }

  /** From `format` and `contentEncoding`. Generators put a format on numbers too. */
  get formats(): string[] {
    const formats = this.term.parts.flatMap((part) => [part.format, part.contentEncoding]);
    const applies = ["string", "number", "integer"].includes(this.type);
    return applies ? [...new Set(formats.filter((format) => typeof format === "string"))] : [];
  }

  get required(): string[] {
    return [...new Set(this.#all("required").flatMap(listOf))].filter((name) => typeof name === "string");
  }

  /** The names under `properties`, in the order written. */
  get declared(): string[] {
    return [...new Set(this.#all("properties").flatMap(keysOf))];
  }

  /** The patterns under `patternProperties`. */
  get namePatterns(): string[] {
    return [...new Set(this.#all("patternProperties").flatMap(keysOf))];
  }

  /** What `propertyNames` asks of each name. */
  get names(): NormalSchema {
    return this.document.allOf(this.#all("propertyNames"));
  }

  /** The schema of a property, or with no name, of any undeclared one. `matches` says which patterns the name fits. */
  property(name?: string, matches: (pattern: string) => boolean = () => false): NormalSchema {
    const describing = ({ properties, patternProperties }: JsonObject): unknown[] => [
      ...(name !== undefined && isObject(properties) && Object.hasOwn(properties, name) ? [properties[name]] : []),
      ...keysOf(patternProperties).flatMap((pattern) => (matches(pattern) ? [dig(patternProperties, pattern)] : [])),
    ];
    return this.document.allOf(
      this.term.parts.toReversed().flatMap((part) => {
        const own = describing(part);
        if (own.length > 0) return own;
        if (part.additionalProperties !== undefined) return [part.additionalProperties];
        const isEvaluated = (inner: JsonObject): boolean =>
          describing(inner).length > 0 ||
          inner.additionalProperties !== undefined ||
          (inner !== part && inner.unevaluatedProperties !== undefined);
        return this.#evaluators(part)?.some(isEvaluated) === false ? [part.unevaluatedProperties] : [];
      }),
    );
  }

  /** How many items have a schema of their own. Every later one has that of `item(tupleLength)`. */
  get tupleLength(): number {
    return Math.max(0, ...[...this.#all("prefixItems"), ...this.#all("items")].map((list) => listOf(list).length));
  }

  item(index: number): NormalSchema {
    return this.document.allOf(
      this.term.parts.toReversed().flatMap(({ prefixItems, items, additionalItems }) => {
        const prefix = listOf(prefixItems);
        const first = this.document.isLegacy ? undefined : prefix[index];
        if (Array.isArray(items)) return [first, index < items.length ? items[index] : additionalItems];
        return [index < prefix.length ? first : items];
      }),
    );
  }

  get hasUniqueItems(): boolean {
    return this.#all("uniqueItems").includes(true);
  }

  get contains(): { schema: NormalSchema; min: number; max: number }[] {
    return this.term.parts
      .filter(({ contains }) => this.type === "array" && contains !== undefined)
      .map(({ contains, minContains, maxContains }) => ({
        schema: this.document.allOf([contains]),
        min: typeof minContains === "number" ? minContains : 1,
        max: typeof maxContains === "number" ? maxContains : Infinity,
      }));
  }

  /** What a value must not fit: each `not`, and the other branches of each `oneOf`. */
  get excluded(): { schema: NormalSchema; oneOf?: JsonObject }[] {
    const of = (schema: unknown): NormalSchema => this.document.allOf([schema]);
    return [
      ...this.term.parts.flatMap(({ not }) => (not === undefined ? [] : { schema: of(not) })),
      ...this.term.choices.flatMap(({ among, index }) =>
        listOf(among.oneOf).flatMap((branch, other) => (other === index ? [] : { schema: of(branch), oneOf: among })),
      ),
    ];
  }

  /** From `if`, and from the keywords by which one property asks for more. */
  get conditionals(): Conditional[] {
    const { document } = this;
    const of = (schema?: unknown): NormalSchema => document.allOf([schema]);
    const conditions = this.term.parts
      .filter((part) => part.if !== undefined)
      .map((part) => ({ keyword: "if", when: of(part.if), met: of(part.then), unmet: of(part.else) }));
    const dependencies = ["dependencies", "dependentRequired", "dependentSchemas"].flatMap((keyword) =>
      this.#all(keyword)
        .flatMap((byName) => (isObject(byName) ? Object.entries(byName) : []))
        .map(([name, need]) => ({
          keyword,
          when: document.requiring([name]),
          met: Array.isArray(need) ? document.requiring(need) : of(need),
          unmet: of(),
        })),
    );
    return [...conditions, ...dependencies];
  }

  /** Schemas that apply too, and of which the rest says too little. Only the validator can tell what they allow. */
  get opaque(): { schema: JsonObject; keyword: string }[] {
    const keywordsOf = (part: JsonObject): string[] =>
      ["$dynamicRef", "$recursiveRef", "unevaluatedItems", "unevaluatedProperties"].filter((keyword) =>
        keyword.startsWith("$")
          ? keyword in part
          : keyword in part && this.#applies(keyword) && !(this.type === "object" && this.#evaluators(part)),
      );
    return [
      ...this.term.unread.map(({ schema }) => ({ schema, keyword: "$ref" in schema ? "$ref" : "anyOf" })),
      ...this.term.parts.flatMap((schema) => keywordsOf(schema).map((keyword) => ({ schema, keyword }))),
    ];
  }

  /** The schemas whose properties a part's `unevaluatedProperties` spares, if they are the same for every value. */
  #evaluators(part: JsonObject): JsonObject[] | undefined {
    if (part.unevaluatedProperties === undefined || this.document.isLegacy) return undefined;
    const inner = this.document.inPlace([part]);
    return inner.some((schema) => BRANCHING.some((keyword) => keyword in schema)) ? undefined : inner;
  }

  #applies(keyword: string): boolean {
    if (this.document.isLegacy && /^(prefixItems|dependent|unevaluated)/.test(keyword)) return false;
    return (KEYWORDS_OF[this.type === "integer" ? "number" : this.type] as string[]).includes(keyword);
  }

  #all(keyword: string): unknown[] {
    return this.#applies(keyword)
      ? this.term.parts.map((part) => part[keyword]).filter((one) => one !== undefined)
      : [];
  }

  #numbers(keyword: string): number[] {
    return this.#all(keyword).filter(isNumeric).map(Number);
  }

  #texts(keyword: string): string[] {
    return [...new Set(this.#all(keyword).filter((text) => typeof text === "string"))];
  }

  #bound(closed: string, open: string, sign: 1 | -1): Bound {
    let tightest = { limit: -sign * Infinity, exclusive: false };
    for (const part of this.#applies(closed) ? this.term.parts : []) {
      // In draft-04, the exclusive keyword is a switch on the other.
      for (const keyword of [closed, open].filter((each) => isNumeric(part[each]))) {
        const [limit, exclusive] = [Number(part[keyword]), keyword === open || part[open] === true];
        if (sign * limit > sign * tightest.limit || (limit === tightest.limit && exclusive))
          tightest = { limit, exclusive };
      }
    }
    return tightest;
  }
}

function keysOf(value: unknown): string[] {
  return isObject(value) ? Object.keys(value) : [];
}
