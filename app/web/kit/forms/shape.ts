// What a schema means for a form: which control to draw, with which choices.

import { recall } from "../../../../protocol/collections/maps.ts";
import { pickBy } from "../../../../protocol/collections/records.ts";
import { dig, type JsonObject, listOf } from "../../../../protocol/json/json.ts";
import { type Alternative, type NormalSchema, normalize } from "../../../../protocol/json-schema/normal-form.ts";
import { previewOf } from "../json/preview.ts";

export interface EnumChoice {
  value: unknown;
  label: string;
}

export interface Property {
  name: string;
  /** Its own title, or its name. The title of a type that it refers to names the type. */
  label: string;
  required: boolean;
  shape(): FieldShape;
}

type Control =
  | { kind: "string" | "number" }
  | { kind: "json"; note?: string }
  | { kind: "enum"; choices: EnumChoice[] }
  | { kind: "object"; properties: Property[]; extra(): FieldShape; isMap: boolean; describesExtra: boolean }
  | { kind: "array"; isSet: boolean; item(index: number): FieldShape };

/** One way to fill in a field. */
export type Variant = Control & { keywords: JsonObject };
export type VariantOf<Kind extends Variant["kind"]> = Extract<Variant, { kind: Kind }>;

export interface FieldShape {
  /** The field's own title, description and default. */
  keywords: JsonObject;
  nullable: boolean;
  /** More than one where the schema is a union. */
  variants: [Variant, ...Variant[]];
}

const NULL_CHOICE = { value: null, label: "null" };
const BOOLEAN_CHOICES = [true, false].map((value) => ({ value, label: String(value) }));

const shapes = new WeakMap<NormalSchema, FieldShape>();

export function shapeOf(root: unknown): FieldShape {
  return shapeOfNormal(normalize(root));
}

function shapeOfNormal(schema: NormalSchema): FieldShape {
  return recall(shapes, schema, () => makeShape(schema));
}

function makeShape(schema: NormalSchema): FieldShape {
  const { annotations, alternatives } = schema;
  const all = variantsOf(schema);
  if (alternatives.length === 0) all.push({ kind: "json", keywords: {}, note: "The schema allows no value here." });
  const choices = all.flatMap((variant) => (variant.kind === "enum" ? variant.choices : []));
  const nullable = annotations.nullable === true || choices.some(({ value }) => value === null);
  const others = all.filter((variant) => variant.kind !== "enum");
  // Every fixed value goes into one list. Null alone needs none: any field can be set to it.
  const listed = choices.filter(({ value }) => value !== null);
  const hasList = listed.length > 0 || (nullable && others.length === 0);
  const list: Variant = { kind: "enum", keywords: {}, choices: nullable ? [...listed, NULL_CHOICE] : listed };
  const [first = { kind: "json", keywords: {} }, ...rest] = hasList ? [list, ...others] : others;
  const keywords = rest.length === 0 ? { ...first.keywords, ...annotations } : annotations;
  return { keywords, nullable, variants: [first, ...rest] };
}

function variantsOf(schema: NormalSchema): Variant[] {
  const isDrawn = ({ isTyped, isIntended, type, term }: Alternative): boolean =>
    term.unread.length === 0 && (isTyped || (isIntended && (type === "object" || type === "array")));
  // A branch that names no type has an alternative of each, and gets one field for any JSON.
  const covered = new Set(schema.alternatives.filter(isDrawn).map(({ term }) => term));
  return schema.alternatives.flatMap((alternative): Variant[] => {
    const { term, annotations } = alternative;
    if (isDrawn(alternative))
      return [{ ...controlOf(alternative), keywords: { ...annotations, ...limitsOf(alternative) } }];
    if (covered.has(term)) return [];
    covered.add(term);
    return [{ kind: "json", keywords: annotations, note: term.unread[0]?.why }];
  });
}

/** The tightest of each limit, under its keyword. */
function limitsOf({
  type,
  minimum,
  maximum,
  multiplesOf,
  minSize,
  maxSize,
  patterns,
  formats,
}: Alternative): JsonObject {
  const size = type === "string" ? "Length" : type === "array" ? "Items" : "Properties";
  const limits = {
    type,
    [minimum.exclusive ? "exclusiveMinimum" : "minimum"]: minimum.limit,
    [maximum.exclusive ? "exclusiveMaximum" : "maximum"]: maximum.limit,
    [`min${size}`]: minSize || undefined,
    [`max${size}`]: maxSize,
    multipleOf: multiplesOf[0],
    pattern: patterns[0],
    format: formats[0],
  };
  return pickBy(limits, (limit) => typeof limit === "string" || Number.isFinite(limit));
}

function controlOf(alternative: Alternative): Control {
  const { type, values } = alternative;
  if (values) return { kind: "enum", choices: choicesOf(values, alternative) };
  if (type === "string") return { kind: "string" };
  if (type === "number" || type === "integer") return { kind: "number" };
  if (type === "boolean") return { kind: "enum", choices: BOOLEAN_CHOICES };
  if (type === "null") return { kind: "enum", choices: [NULL_CHOICE] };
  if (type === "object") return objectControl(alternative);
  return { kind: "array", isSet: alternative.hasUniqueItems, item: (index) => shapeOfNormal(alternative.item(index)) };
}

function objectControl(object: Alternative): Control {
  // Whether a condition holds is for the validator to say; its fields are offered either way.
  const conditional = object.conditionals.flatMap(({ met, unmet }) => [...met.intended, ...unmet.intended]);
  const declared = new Map<string, NormalSchema>();
  for (const owner of [object, ...conditional]) {
    for (const name of owner.declared) if (!declared.has(name)) declared.set(name, owner.property(name));
  }
  // A server's patterns are not run on names here, as one could run away. Values take the first pattern's schema.
  const [pattern] = object.namePatterns;
  const extra = [object.property(), object.property(undefined, (each) => each === pattern)].find(
    ({ written }) => written.length > 0 && !written.includes(false),
  );
  const orAnything = extra ?? object.document.allOf([]);
  const required = new Set(object.required);
  for (const name of required) if (!declared.has(name)) declared.set(name, orAnything);
  return {
    kind: "object",
    properties: [...declared].map(([name, schema]) => ({
      name,
      label: schema.written.map((part) => dig(part, "title")).find(isWord) ?? name,
      required: required.has(name),
      shape: () => shapeOfNormal(schema),
    })),
    extra: () => shapeOfNormal(orAnything),
    isMap: extra !== undefined || (declared.size === 0 && !object.property().written.includes(false)),
    describesExtra: extra !== undefined,
  };
}

function isWord(text: unknown): text is string {
  return typeof text === "string" && text !== "";
}

/** A title beside a `const` names the value only in a branch of a union. Elsewhere it names the field. */
function choicesOf(values: unknown[], { term: { parts }, annotations }: Alternative): EnumChoice[] {
  const titles = new Map(
    parts.flatMap((part): [unknown, unknown][] =>
      "const" in part
        ? [[part.const, annotations.title]]
        : listOf(part.enumNames).map((title, index) => [listOf(part.enum)[index], title]),
    ),
  );
  return values.map((value) => {
    const label = [titles.get(value), value].find((text) => isWord(text) && text !== "null");
    return { value, label: typeof label === "string" ? label : previewOf(value) };
  });
}
