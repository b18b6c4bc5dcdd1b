// The least that a field holds once it is set. What the user hasn't set is never sent.
import { withoutUndefined } from "../../../../protocol/collections/records.ts";
import { isObject, type JsonObject } from "../../../../protocol/json/json.ts";
import { type FieldShape, shapeOf, type Variant } from "./shape.ts";
import { constantOf, fitsShape } from "./variants.ts";

/** Required objects within required objects can multiply without end. */
const MAX_OBJECTS = 200;

interface Filling {
  ancestors: FieldShape[];
  budget: { objects: number };
}

/** The draft that a form starts from: its required fields, and with `defaults` the optional ones that have a default. */
export function initialArguments(schema: unknown, { defaults = false } = {}): JsonObject {
  const shape = shapeOf(schema);
  const [variant] = shape.variants;
  const value = emptyValue(shape, variant);
  if (variant.kind !== "object" || !isObject(value)) return {};
  const optional = defaults ? variant.properties.map(({ name, shape }) => [name, shape().keywords.default]) : [];
  return { ...withoutUndefined(Object.fromEntries(optional)), ...value };
}

/** A required number without a default stays unset: any number would be a guess. */
export function initialValue(shape: FieldShape, filling?: Filling): unknown {
  return shape.keywords.default !== undefined ? shape.keywords.default : emptyValue(shape, shape.variants[0], filling);
}

export function emptyValue(shape: FieldShape, variant: Variant, filling?: Filling): unknown {
  if (variant.kind === "string") return "";
  if (variant.kind === "array") return [];
  if (variant.kind === "enum")
    return (variant.choices.find(({ value }) => value === false) ?? variant.choices[0])?.value;
  if (variant.kind !== "object") return undefined;
  const { ancestors, budget } = filling ?? { ancestors: [], budget: { objects: MAX_OBJECTS } };
  if (ancestors.includes(shape) || budget.objects-- <= 0) return undefined;
  const inner = { ancestors: [...ancestors, shape], budget };
  // In a union, a constant says which branch is meant, even where it isn't required.
  const isBranch = shape.variants.length > 1;
  const filled = variant.properties.filter(({ required, shape }) => required || (isBranch && constantOf(shape())));
  return withoutUndefined(Object.fromEntries(filled.map(({ name, shape }) => [name, initialValue(shape(), inner)])));
}

/** The value after a change of branch: what the new one needs, and what it shares with the old one. */
export function switchedValue(shape: FieldShape, variant: Variant, previous: unknown): unknown {
  const empty = emptyValue(shape, variant);
  if (variant.kind !== "object" || !isObject(previous) || !isObject(empty)) return empty;
  const kept = variant.properties.filter(
    ({ name, shape }) =>
      Object.hasOwn(previous, name) &&
      !constantOf(shape()) &&
      shape().variants.some((own) => fitsShape(own, previous[name])),
  );
  return { ...empty, ...Object.fromEntries(kept.map(({ name }) => [name, previous[name]])) };
}
