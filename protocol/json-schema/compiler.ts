import { recall } from "../collections/maps.ts";
import { isObject, type JsonObject, objectAt } from "../json/json.ts";
import { briefly } from "../json/problem.ts";
import { CONTAINER_KEYWORDS } from "./container-keywords.ts";
import { type Dialect, isLegacy } from "./dialect.ts";
import { LOGIC_KEYWORDS } from "./logic-keywords.ts";
import { SchemaIndex } from "./refs.ts";
import { type Check, type Key, type Keyword, Undecidable, type ValidationRun } from "./run.ts";
import { VALUE_KEYWORDS } from "./value-keywords.ts";

const KEYWORDS = new Map(Object.entries({ ...VALUE_KEYWORDS, ...CONTAINER_KEYWORDS, ...LOGIC_KEYWORDS }));
/** These look at what all the others left, so they run last. */
const UNEVALUATED = ["unevaluatedProperties", "unevaluatedItems"];
const NOT_IN_LEGACY = new Set([...UNEVALUATED, "prefixItems", "dependentRequired", "dependentSchemas"]);

const acceptAll: Check = () => {};
const refuseAll: Check = (_, run) => run.fail("is not allowed");

/** Turns the schemas of one document into closures, each when a value first reaches it. It needs no `eval`. */
export class Compiler {
  readonly #root: JsonObject;
  readonly #isLegacy: boolean;
  readonly #checks = new Map<JsonObject, Check>();

  constructor(root: unknown, dialect: Dialect) {
    this.#root = objectAt(root);
    this.#isLegacy = isLegacy(dialect);
  }

  readonly compile = (schema: unknown): Check => {
    if (!isObject(schema)) return schema === false ? refuseAll : acceptAll;
    return recall(this.#checks, schema, () => this.#compileObject(schema));
  };

  #compileObject(schema: JsonObject): Check {
    const tracks = UNEVALUATED.some((name) => name in schema);
    let checks: Check[] | undefined;
    return (value, run, evaluated) => {
      checks ??= this.#keywordsOf(schema).flatMap(
        (name) => this.#keyword(name)?.(schema[name], schema, this.compile) ?? [],
      );
      run.enter(schema);
      const own = tracks ? new Set<Key>() : evaluated;
      for (const check of checks) check(value, run, own);
      if (tracks) for (const key of own ?? []) evaluated?.add(key);
      run.stack.pop();
    };
  }

  #keywordsOf(schema: JsonObject): string[] {
    const names = Object.keys(schema).filter((name) => schema[name] !== undefined);
    if (this.#isLegacy) return names.includes("$ref") ? ["$ref"] : names.filter((name) => !NOT_IN_LEGACY.has(name));
    const rank = (name: string): number => (name === "type" ? -1 : Number(UNEVALUATED.includes(name)));
    return names.sort((a, b) => rank(a) - rank(b));
  }

  #keyword(name: string): Keyword | undefined {
    if (name !== "$ref" && name !== "$dynamicRef" && name !== "$recursiveRef") return KEYWORDS.get(name);
    return (ref, schema) => (typeof ref === "string" ? this.#compileRef(name, ref, schema) : undefined);
  }

  #compileRef(keyword: string, ref: string, from: JsonObject): Check {
    const index = SchemaIndex.of(this.#root);
    const target = index.resolve(ref, from);
    if (target === undefined) {
      const why = index.isExternal(ref, from) ? "names another document, which is never fetched" : "leads nowhere";
      return () => {
        throw new Undecidable(`its ${keyword} ${briefly(ref)} ${why}`);
      };
    }
    const anchor = ref.slice(ref.indexOf("#") + 1);
    const isDynamic = (schema: unknown): boolean =>
      isObject(schema) &&
      (keyword === "$dynamicRef" ? schema.$dynamicAnchor === anchor : schema.$recursiveAnchor === true);
    if (keyword === "$ref" || !isDynamic(target)) return this.compile(target);
    // The outermost document on the way here that has the same anchor wins.
    const outermost = (run: ValidationRun): unknown =>
      run.stack.map((schema) => index.resolve(`#${anchor}`, schema)).find(isDynamic);
    return (value, run, evaluated) => this.compile(outermost(run) ?? target)(value, run, evaluated);
  }
}
