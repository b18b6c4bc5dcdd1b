// Follows references within one schema document. Nothing is ever fetched.

import { recall } from "../collections/maps.ts";
import { isObject, type JsonObject } from "../json/json.ts";
import { withoutPercents } from "../text/escape.ts";
import { dialectOf, isLegacy } from "./dialect.ts";
import { subschemasOf } from "./walk.ts";

/** The address of a document that gives itself none. Relative references need something to resolve against. */
const UNNAMED = "mcpscope://schema/root";

/** Where each `$id` and anchor of a document points. */
export class SchemaIndex {
  static readonly #cache = new WeakMap<JsonObject, SchemaIndex>();
  readonly #root: JsonObject;
  readonly #byAddress = new Map<string, JsonObject>();
  readonly #bases = new Map<JsonObject, string>();

  static of(root: JsonObject): SchemaIndex {
    return recall(SchemaIndex.#cache, root, () => new SchemaIndex(root));
  }

  private constructor(root: JsonObject) {
    this.#root = root;
    const dialect = dialectOf(root);
    for (const { schema, parent } of subschemasOf(root)) {
      const outer = parent ? this.baseOf(parent.schema) : UNNAMED;
      const isHidden = parent && isLegacy(dialect) && "$ref" in schema;
      const id = isHidden ? undefined : schema[dialect === "draft-04" ? "id" : "$id"];
      const [base, fragment] = (typeof id === "string" && split(id, outer)) || [outer, ""];
      this.#bases.set(schema, base);
      if (!this.#byAddress.has(base)) this.#byAddress.set(base, schema);
      for (const anchor of [fragment, schema.$anchor, schema.$dynamicAnchor]) {
        if (anchor && typeof anchor === "string") this.#byAddress.set(`${base}#${anchor}`, schema);
      }
    }
  }

  /** The address that references inside `schema` are relative to. */
  baseOf(schema: JsonObject): string {
    return this.#bases.get(schema) ?? this.#bases.get(this.#root) ?? UNNAMED;
  }

  resolve(ref: string, from: JsonObject = this.#root): unknown {
    const [address, fragment] = split(ref, this.baseOf(from)) ?? ["", ""];
    if (fragment && !fragment.startsWith("/")) return this.#byAddress.get(`${address}#${fragment}`);
    let target: unknown = this.#byAddress.get(address);
    for (const step of fragment.split("/").slice(1)) {
      const key = step.replaceAll("~1", "/").replaceAll("~0", "~");
      if (typeof target !== "object" || target === null || !Object.hasOwn(target, key)) return undefined;
      target = (target as JsonObject)[key];
    }
    return isObject(target) || typeof target === "boolean" ? target : undefined;
  }

  /** Whether a reference names another document. */
  isExternal(ref: string, from: JsonObject): boolean {
    const address = split(ref, this.baseOf(from))?.[0];
    return address !== undefined && !this.#byAddress.has(address);
  }
}

function split(ref: string, base: string): [address: string, fragment: string] | undefined {
  const hash = ref.includes("#") ? ref.indexOf("#") : ref.length;
  const address = ref.slice(0, hash);
  if (address && !URL.canParse(address, base)) return undefined;
  return [address ? new URL(address, base).href : base, withoutPercents(ref.slice(hash + 1))];
}
