// Checks a user's schema itself.
import { recall } from "../collections/maps.ts";
import { dig, isObject, type JsonObject } from "../json/json.ts";
import { briefly, type Problem, problemAt } from "../json/problem.ts";
import { type Dialect, dialectOf, isLegacy } from "./dialect.ts";
import { SchemaIndex } from "./refs.ts";
import { compileSchema, type Validator } from "./validate.ts";
import { TYPE_NAMES } from "./value-keywords.ts";
import { subschemasOf } from "./walk.ts";

export interface SchemaCheck {
  /** Where the schema breaks its dialect. */
  invalid: Problem[];
  danglingRefs: Problem[];
  externalRefs: Problem[];
  /** The `$schema` that we don't know. Nothing else is checked then. */
  unsupportedDialect?: string;
}

const shapes = new Map<Dialect, Validator>();

/** `unnamed` is the dialect of a schema that has no `$schema`. */
export function checkSchema(root: unknown, unnamed?: Dialect): SchemaCheck {
  const found: SchemaCheck = { invalid: [], danglingRefs: [], externalRefs: [] };
  const dialect = dialectOf(root, unnamed);
  if (!dialect) return { ...found, unsupportedDialect: String(dig(root, "$schema")) };
  const checkShape = recall(shapes, dialect, () => compileSchema(shapeOf(dialect)));
  if (!isObject(root)) return { ...found, invalid: checkShape(root).problems };

  for (const { schema, path } of subschemasOf(root)) {
    found.invalid.push(...checkShape(schema, path).problems);
    const ref = schema.$ref;
    if (typeof ref !== "string") continue;
    const index = SchemaIndex.of(root);
    if (index.resolve(ref, schema) !== undefined) continue;
    const isExternal = index.isExternal(ref, schema);
    const complaint = `is ${briefly(ref)}, which ${isExternal ? "is in another document" : "leads nowhere"}`;
    (isExternal ? found.externalRefs : found.danglingRefs).push(problemAt([...path, "$ref"], complaint));
  }
  return found;
}

/** What each keyword of a dialect may hold, one level deep. */
function shapeOf(dialect: Dialect): JsonObject {
  const schema = { type: ["object", "boolean"] };
  const list = { type: "array", minItems: 1, items: schema };
  const names = { type: "array", uniqueItems: true, items: { type: "string" } };
  const type = { enum: TYPE_NAMES };
  const count = { type: "integer", minimum: 0 };
  const byName = (value: JsonObject): JsonObject => ({ type: "object", additionalProperties: value });
  const all = (keywords: string, shape: JsonObject): JsonObject =>
    Object.fromEntries(keywords.split(" ").map((keyword) => [keyword, shape]));

  const always = {
    ...all("$schema $ref title description pattern format", { type: "string" }),
    ...all("minimum maximum", { type: "number" }),
    ...all("exclusiveMinimum exclusiveMaximum", { type: dialect === "draft-04" ? "boolean" : "number" }),
    ...all("minLength maxLength minItems maxItems minProperties maxProperties", count),
    ...all("not additionalProperties", schema),
    ...all("allOf anyOf oneOf", list),
    ...all("properties patternProperties definitions", byName(schema)),
    type: { anyOf: [type, { type: "array", minItems: 1, uniqueItems: true, items: type }] },
    enum: { type: "array" },
    required: names,
    multipleOf: { type: "number", exclusiveMinimum: 0 },
    uniqueItems: { type: "boolean" },
    dependencies: byName({ anyOf: [schema, names] }),
  };
  const arrays =
    dialect === "2020-12"
      ? { items: schema, prefixItems: list }
      : { items: { anyOf: [schema, list] }, additionalItems: schema };
  const fromDraft6 = { ...all("contains propertyNames", schema), $id: { type: "string" }, examples: { type: "array" } };
  const fromDraft7 = {
    ...all("if then else", schema),
    ...all("$comment contentMediaType contentEncoding", { type: "string" }),
    readOnly: { type: "boolean" },
  };
  const from2019 = {
    ...all("unevaluatedItems unevaluatedProperties contentSchema", schema),
    ...all("$defs dependentSchemas", byName(schema)),
    ...all("minContains maxContains", count),
    ...all("deprecated writeOnly", { type: "boolean" }),
    $anchor: { type: "string" },
    dependentRequired: byName(names),
  };
  return {
    ...schema,
    properties: {
      ...always,
      ...arrays,
      ...(dialect !== "draft-04" && fromDraft6),
      ...(dialect !== "draft-04" && dialect !== "draft-06" && fromDraft7),
      ...(!isLegacy(dialect) && from2019),
    },
  };
}
