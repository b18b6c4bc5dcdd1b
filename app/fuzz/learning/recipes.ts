// Finds a call that works for each tool, and gives its arguments again whenever they are wanted.
import { recall } from "../../../protocol/collections/maps.ts";
import { canonicalJson, type JsonObject, stringifyJson } from "../../../protocol/json/json.ts";
import { type FuzzCall, type FuzzStep, worked } from "../call.ts";
import type { FuzzCaller } from "../caller.ts";
import { choicesOf, plainValues } from "../inputs/edges.ts";
import { type FuzzedTool, isScalar, isValidFor, type ToolField } from "../inputs/tool.ts";
import { assemble, type Groundwork } from "../inputs/variations.ts";
import { leavesIn, nameAt, valueAt, withValueAt } from "../values.ts";
import { keyOfName, markersIn, overlaps, replaceMarkers } from "../words.ts";
import { type Fact, factsIn } from "./facts.ts";
import { asTypeOf, SURE, scoreOf } from "./pool.ts";

interface Recipe {
  script: FuzzStep[];
  args: JsonObject;
  /** The connection in which what `args` name was made. */
  epoch: number;
  /** It works only once on what it names, as a delete does. */
  usesUp: boolean;
}

export class Recipes {
  readonly #caller: FuzzCaller;
  readonly #recipes = new Map<FuzzedTool, Recipe>();
  readonly #tried = new Map<FuzzedTool, Set<string>>();

  constructor(caller: FuzzCaller) {
    this.#caller = caller;
  }

  has(tool: FuzzedTool): boolean {
    return this.#recipes.has(tool);
  }

  /** The arguments that worked, as they were then. */
  usual(tool: FuzzedTool): JsonObject | undefined {
    return this.#recipes.get(tool)?.args;
  }

  adopt(call: FuzzCall): void {
    const { tool, script, args } = call;
    if (!worked(call) || this.has(tool) || !isValidFor(tool, args)) return;
    this.#recipes.set(tool, { script, args, epoch: this.#caller.line.epoch, usesUp: tool.action === "delete" });
  }

  /** Tries likely arguments until some work. A refusal that names a field or its value moves that field on. */
  async reach(tool: FuzzedTool, attempts: number): Promise<void> {
    const caller = this.#caller;
    const tried = recall(this.#tried, tool, () => new Set());
    const turns = new Map<ToolField, number>();
    const wanted = new Set<ToolField>();
    for (let attempt = 0; attempt < attempts && !this.has(tool) && caller.tally(tool).silences < 2; attempt++) {
      const args = this.#guess(
        tool,
        turns,
        (field) => wanted.has(field) || (attempt % 4 === 3 && field.role !== "cursor"),
      );
      const sameness = replaceMarkers(canonicalJson(args), () => "");
      const call = !tried.has(sameness) && caller.mayCall(tool, args) ? await caller.call(tool, args) : undefined;
      tried.add(sameness);
      if (call && worked(call)) return this.#settle(call);
      const said = ` ${keyOfName(call?.text.slice(0, 400).replace(tool.name, "") ?? "")} `;
      const scalars = tool.fields.filter(isScalar);
      const given = scalars.filter(({ path }) => valueAt(args, path) !== undefined);
      const quoted = given.filter(
        ({ path }) => String(valueAt(args, path)).length > 2 && call?.text.includes(String(valueAt(args, path))),
      );
      const named = tool.fields.filter(({ key }) => said.includes(` ${key.replace(/ id$/, "")} `));
      for (const field of named) wanted.add(field);
      const suspects =
        [quoted, named.filter((field) => given.includes(field)), given].find(({ length }) => length > 0) ?? [];
      for (const field of attempt % 3 === 2 ? suspects : suspects.slice(attempt % (suspects.length || 1)).slice(0, 1))
        turns.set(field, (turns.get(field) ?? 0) + 1);
    }
  }

  /** Arguments that should work now. What they name is made again if it may be gone, or if `isFresh`. */
  async argsFor(tool: FuzzedTool, isFresh = false): Promise<JsonObject> {
    const caller = this.#caller;
    await caller.recover();
    const recipe = this.#recipes.get(tool);
    if (!recipe) return this.#guess(tool, new Map(), () => false);
    const needsWrites = recipe.script.slice(0, -1).some((step) => step.tool.action !== "read");
    if (needsWrites && (isFresh || recipe.usesUp || recipe.epoch !== caller.line.epoch || this.#isUntraced(recipe))) {
      const { script } = recipe;
      const args = await caller.prepare(script);
      if (isFresh) return args;
      Object.assign(recipe, { args, epoch: caller.line.epoch });
      return args;
    }
    if (tool.action === "read") return recipe.args;
    // What a write brings itself is new each time, so that it collides with nothing.
    const own = this.#ownPlaces(recipe);
    const renew = caller.renewer();
    return own.reduce((args, path) => withValueAt(args, path, renew(valueAt(args, path))), recipe.args);
  }

  /** What the recipes name may have been deleted. */
  expire(): void {
    for (const recipe of this.#recipes.values()) recipe.epoch = 0;
  }

  groundwork(tool: FuzzedTool): Groundwork {
    const caller = this.#caller;
    const guess = this.#guess(tool, new Map(), ({ role }) => role !== "cursor");
    const usual = leavesIn(this.usual(tool) ?? {});
    return {
      tool,
      full: usual.reduce((args, [path, value]) => withValueAt(args, path, value), guess),
      marker: () => caller.marker(),
      learnt: (field) =>
        isScalar(field) && choicesOf(field).length === 0
          ? caller.pool.valuesFor(tool, field, field.role === "id" ? 2 : SURE)
          : [],
    };
  }

  /** The pool has forgotten where an id came from, so a finding with it couldn't be repeated on a fresh server. */
  #isUntraced({ script, args }: Recipe): boolean {
    return this.#caller.pool.scriptOf({ ...(script.at(-1) as FuzzStep), args }).length === 1;
  }

  #ownPlaces({ script }: Recipe): FuzzStep["links"][number]["at"][] {
    const named = markersIn(stringifyJson(script.slice(0, -1).map(({ args }) => args)));
    return leavesIn(script.at(-1)?.args).flatMap(([path, value]) =>
      overlaps(markersIn(String(value)), named) ? [] : [path],
    );
  }

  async #settle(call: FuzzCall): Promise<void> {
    const { tool } = call;
    this.adopt(call);
    const recipe = this.#recipes.get(tool);
    if (!recipe || tool.action === "read" || recipe.usesUp || call.script.length === 1) return;
    recipe.usesUp = !worked(await this.#caller.call(tool, await this.argsFor(tool)));
  }

  #guess(tool: FuzzedTool, turns: Map<ToolField, number>, isWanted: (field: ToolField) => boolean): JsonObject {
    const caller = this.#caller;
    const used = new Set<unknown>();
    const pick = (field: ToolField): unknown => {
      const plain = plainValues(tool, field, caller.marker());
      const isNamed = choicesOf(field).length === 0;
      const learnt = (score: number): unknown[] =>
        isNamed ? caller.pool.valuesFor(tool, field, score).filter((value) => !used.has(value)) : [];
      const [sure, others] = refersToThing(tool, field) ? [learnt(SURE), learnt(1)] : [[], learnt(2)];
      const all = [
        ...new Set([
          ...sure.slice(0, 2),
          ...plain.slice(0, 1),
          ...others.slice(0, 3),
          ...plain,
          ...choicesOf(field),
          ...sure,
          ...others,
        ]),
      ];
      const safe = all.filter((value) => caller.mayCall(tool, withValueAt({}, field.path, value)));
      const value = safe[(turns.get(field) ?? 0) % safe.length];
      if (field.role === "id" || typeof value === "string") used.add(value);
      return value;
    };
    return assemble(tool, pick, isWanted);
  }
}

/** Whether a field names something that is there already, and is no content for the tool to store. */
function refersToThing(tool: FuzzedTool, field: ToolField): boolean {
  const { role, key, isRequired, shapes } = field;
  if (role === "query" || role === "date" || (role !== "id" && !shapes.some(({ type }) => type === "string")))
    return false;
  if (tool.action === "read" || tool.action === "delete") return true;
  if (role !== "id" && /^(new|dest(ination)?|output)\b/.test(key)) return false;
  if (role === "id") return tool.action !== "create" || key.includes(" ") || key !== "key";
  const isContent =
    /\b(name|title|text|body|content|description|value|message|note|comment|label|tag|email|url|path)$/.test(key);
  return !isContent || (tool.action !== "create" && isRequired && /^(name|path|title)$/.test(key));
}

/** `args` with each field that can name what `call` was about set to name it. */
export function aimAt(tool: FuzzedTool, args: JsonObject, call: FuzzCall): { args: JsonObject; aimed: ToolField[] } {
  const sent = leavesIn(call.args).map(
    ([path, value]): Fact => ({ key: keyOfName(nameAt(path)), value: value as Fact["value"], owner: [] }),
  );
  const facts = [...sent, ...factsIn(call)].filter(({ value }) => typeof value !== "boolean" && value !== null);
  const aimed: ToolField[] = [];
  const used = new Set<string>();
  let result = args;
  for (const field of tool.fields) {
    if (
      valueAt(args, field.path) === undefined ||
      !isScalar(field) ||
      choicesOf(field).length > 0 ||
      !refersToThing(tool, field)
    )
      continue;
    const scored = facts
      .filter(({ value }) => !used.has(String(value)) && asTypeOf(field, value) !== undefined)
      .map((fact) => ({ fact, score: scoreOf(tool, field, fact, call.tool) }));
    const [best] = scored.filter(({ score }) => score >= SURE).sort((a, b) => b.score - a.score);
    if (!best) continue;
    result = withValueAt(result, field.path, asTypeOf(field, best.fact.value));
    used.add(String(best.fact.value));
    aimed.push(field);
  }
  return { args: result, aimed };
}
