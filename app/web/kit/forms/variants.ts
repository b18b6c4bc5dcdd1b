// Telling which variant of a field a value belongs to, and naming the variants.
import { isObject, sameJson } from "../../../../protocol/json/json.ts";
import type { EnumChoice, FieldShape, Property, Variant } from "./shape.ts";

/** The only value that a field may have, if it has but one. */
export function constantOf({ variants: [variant, other] }: FieldShape): EnumChoice | undefined {
  return !other && variant.kind === "enum" && variant.choices.length === 1 ? variant.choices[0] : undefined;
}

/** Whether the variant's control can show this value. */
export function fitsShape(variant: Variant, value: unknown): boolean {
  if (value === undefined || value === null || variant.kind === "json") return true;
  if (variant.kind === "enum") return variant.choices.some((choice) => sameJson(choice.value, value));
  if (variant.kind === "array") return Array.isArray(value);
  if (variant.kind === "object") return isObject(value);
  return variant.kind === "string" ? typeof value === "string" : typeof value === "number" || typeof value === "bigint";
}

/** The variant that explains the value best. Among equals, the one that the user picked. */
export function variantIndex({ variants }: FieldShape, value: unknown, picked: number): number {
  if (variants.length === 1) return 0;
  const scores = variants.map((variant) => scoreOf(variant, value));
  const best = Math.max(...scores);
  return scores[picked] === best ? picked : scores.indexOf(best);
}

function scoreOf(variant: Variant, value: unknown): number {
  if (!fitsShape(variant, value)) return Number.NEGATIVE_INFINITY;
  if (variant.kind !== "object" || !isObject(value)) return 0;
  const given = variant.properties.filter(({ name }) => Object.hasOwn(value, name));
  const contradicts = ({ name, shape }: Property): boolean => {
    const constant = constantOf(shape());
    return constant !== undefined && !sameJson(constant.value, value[name]);
  };
  const unknown = variant.isMap ? 0 : Object.keys(value).length - given.length;
  return -1000 * given.filter(contradicts).length - unknown;
}

export function typeName(variant: Variant): string {
  if (variant.kind === "json") return "any JSON";
  if (variant.kind !== "enum") return String(variant.keywords.type);
  const isBoolean = variant.choices.every(({ value }) => typeof value === "boolean" || value === null);
  return variant.choices.length === 1 ? "constant" : isBoolean ? "boolean" : "choice";
}

export function variantLabel(variant: Variant): string {
  if (typeof variant.keywords.title === "string") return variant.keywords.title;
  if (variant.kind === "array") return `array of ${variant.item(0).variants.map(typeName).join(" or ")}`;
  if (variant.kind !== "object") return typeName(variant);
  const constant = variant.properties.map(({ shape }) => constantOf(shape())).find(Boolean);
  if (constant) return typeof constant.value === "string" ? constant.value : constant.label;
  const required = variant.properties.filter((property) => property.required);
  const names = (required.length > 0 ? required : variant.properties).slice(0, 4).map(({ name }) => name);
  return names.length > 0 ? `with ${names.join(", ")}` : "object";
}
