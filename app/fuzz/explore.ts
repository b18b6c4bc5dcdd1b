// The order of a run: the stages that find most for their calls come first.
import fc from "fast-check";
import type { JsonObject } from "../../protocol/json/json.ts";
import { type FuzzCall, worked } from "./call.ts";
import type { FuzzCaller } from "./caller.ts";
import type { Cases } from "./cases.ts";
import { type FuzzedTool, isValidFor, type ToolField } from "./inputs/tool.ts";
import {
  edgeVariations,
  type Groundwork,
  interleaved,
  invalidVariations,
  plainVariations,
  randomVariation,
  type Variation,
  vary,
} from "./inputs/variations.ts";
import { aimAt, type Recipes } from "./learning/recipes.ts";
import { AFTERMATH_MS } from "./replayer.ts";
import { idempotenceTrials, readOnlyTrials } from "./sequences/hints.ts";
import { lifecycleTrials } from "./sequences/lifecycle.ts";
import { overlapTrials } from "./sequences/overlap.ts";
import { pagingTrials } from "./sequences/paging.ts";
import { SequenceStage, type Trial } from "./sequences/stage.ts";

/** Its name in the progress line, the share of the budget by which it ends, and its work. */
export type ExploringStage = [name: string, share: number, work: () => Promise<void>];

/** Which tools are called on what a write was about. */
type FollowUp = "none" | "one reader" | "readers" | "all";

/** Reading first shows how an empty server answers, and gives the ids of what it holds. */
const ORDER = ["read", "create", "update", "other", "delete"];
const RANDOM_CALLS_PER_TOOL = 40;
/** A tool that has refused so many is only refusing the same thing again. */
const MAX_CALLS_IN_VAIN = 100;
const SLOW_MS = 250;
/** What a slow tool may take of the run, after it has been reached. */
const SLOW_TOOL_MS = 3000;

export class Explorer {
  readonly #caller: FuzzCaller;
  readonly #recipes: Recipes;
  readonly #cases: Cases;
  readonly #tools: FuzzedTool[];
  readonly #stage: SequenceStage;
  readonly #seed: number;
  /** Fields whose values have taken the server down, or swollen a result, and how often. */
  readonly #harm = new Map<ToolField, number>();

  constructor(caller: FuzzCaller, recipes: Recipes, cases: Cases, tools: FuzzedTool[], seed: number) {
    this.#caller = caller;
    this.#recipes = recipes;
    this.#cases = cases;
    const rank = (tool: FuzzedTool): number =>
      ORDER.indexOf(tool.action) * 100 +
      tool.fields.filter(({ isRequired, role }) => isRequired && role === "id").length * 10 +
      Number(tool.fields.some(({ isRequired }) => isRequired));
    this.#tools = tools.toSorted((a, b) => rank(a) - rank(b));
    this.#stage = new SequenceStage(caller, recipes, this.#tools);
    this.#seed = seed;
  }

  get stages(): ExploringStage[] {
    const stage = this.#stage;
    return [
      ["Finding calls that work", 0.4, () => this.#reach()],
      [
        "Trying each option",
        0.45,
        () => this.#vary((groundwork) => plainVariations(groundwork, groundwork.tool.action === "read" ? 24 : 6)),
      ],
      ["Checking the hints", 0.5, () => this.#try(readOnlyTrials(stage), idempotenceTrials(stage))],
      [
        "Following things and pages",
        0.6,
        () => this.#try(interleaved([lifecycleTrials(stage), pagingTrials(stage), overlapTrials(stage)])),
      ],
      ["Trying awkward values", 0.78, () => this.#vary(edgeVariations)],
      ["Trying random sequences", 0.8, () => this.#wander()],
      // Last, because a server that takes them is left with data that it can't be blamed for twice.
      ["Trying invalid arguments", 0.87, () => this.#vary(invalidVariations, false)],
      ["Shrinking", 1, () => this.#finish()],
    ];
  }

  async #reach(): Promise<void> {
    // A tool may work only once another has, so rounds go on for as long as they reach one more.
    for (let round = 0, reached = -1; round < 2 || reached < this.#reached; round++) {
      reached = this.#reached;
      for (const tool of this.#tools) {
        if (tool.action === "delete" && round === 0) continue;
        // Two of each kind, for a tool that takes two, and one to spare for a tool that deletes.
        if (tool.action === "create" && round === 1 && this.#recipes.has(tool))
          await this.#call(tool, await this.#recipes.argsFor(tool), "all");
        if (this.#hasTimeFor(tool)) await this.#recipes.reach(tool, tool.isOpenWorld ? 3 : round === 0 ? 4 : 16);
        await this.#cases.confirm();
      }
    }
  }

  get #reached(): number {
    return this.#tools.filter((tool) => this.#recipes.has(tool)).length;
  }

  async #vary(variationsOf: (groundwork: Groundwork) => Variation[], isValid = true): Promise<void> {
    const jobs = this.#tools.map((tool) => {
      const groundwork = this.#recipes.groundwork(tool);
      return variationsOf(groundwork).map(
        (variation, index) => () =>
          this.#apply(groundwork, variation, !isValid ? "none" : index < 3 ? "all" : "readers", isValid),
      );
    });
    // Deleting takes away what the others name, so it comes after them.
    const isDelete = (index: number): boolean => this.#tools[index]?.action === "delete";
    for (const job of [
      ...interleaved(jobs.filter((_, index) => !isDelete(index))),
      ...interleaved(jobs.filter((_, index) => isDelete(index))),
    ])
      await job();
    this.#recipes.expire();
  }

  async #apply({ tool, full }: Groundwork, variation: Variation, followUp: FollowUp, isValid = true): Promise<void> {
    const isHarmful = variation.some(
      ([field, value]) => (this.#harm.get(field) ?? 0) >= (Math.abs(Number(value)) >= 1000 ? 1 : 2),
    );
    if (isHarmful || !this.#hasTimeFor(tool) || !this.#caller.mayCall(tool)) return;
    const isFit = (args: JsonObject): boolean => isValidFor(tool, args) === isValid;
    if (!isFit(vary(this.#recipes.usual(tool) ?? full, full, variation))) return;
    const args = vary(
      await this.#recipes.argsFor(tool),
      tool.action === "read" ? full : this.#caller.renewer()(full),
      variation,
    );
    const call = isFit(args) ? await this.#call(tool, args, followUp) : undefined;
    if (call && (/died|silent|oversized/.test(call.outcome) || call.text.length > 200_000 || call.durationMs > 1000))
      for (const [field] of variation) this.#harm.set(field, (this.#harm.get(field) ?? 0) + 1);
  }

  /** What a write leaves behind may break only the tools that read it, or those that come to it when it is gone. */
  async #call(tool: FuzzedTool, args: JsonObject, followUp: FollowUp): Promise<FuzzCall | undefined> {
    const caller = this.#caller;
    if (!caller.mayCall(tool, args)) return undefined;
    const call = await caller.call(tool, args);
    this.#recipes.adopt(call);
    if (worked(call) && tool.action !== "read" && followUp !== "none") {
      caller.context = call.script;
      try {
        await this.#stage.readAbout(call, followUp === "one reader" ? 1 : undefined, true);
        for (const other of followUp === "all"
          ? this.#stage.tools.filter(({ action }) => action !== "read" && action !== "delete")
          : []) {
          const plan = aimAt(other, this.#recipes.usual(other) ?? {}, call);
          if (plan.aimed.length > 0 && caller.mayCall(other, plan.args)) await caller.call(other, plan.args);
        }
        if (followUp === "all") await caller.call(tool, args);
      } finally {
        caller.context = [];
      }
    }
    await this.#cases.confirm();
    return call;
  }

  async #try(...lists: (Iterable<Trial> | AsyncIterable<Trial>)[]): Promise<void> {
    for (const trials of lists) for await (const trial of trials) await this.#cases.try(trial);
    this.#recipes.expire();
  }

  async #wander(): Promise<void> {
    const { budget } = this.#caller;
    const groundworks = this.#tools.map((tool) => this.#recipes.groundwork(tool));
    const step = fc.oneof(
      ...groundworks.map((groundwork) => randomVariation(groundwork).map((variation) => ({ groundwork, variation }))),
    );
    for (
      let round = 0, before = -1;
      budget.isOpenEnded ? budget.calls > before : round < RANDOM_CALLS_PER_TOOL / 10;
      round++
    ) {
      before = budget.calls;
      for (const { groundwork, variation } of fc.sample(step, {
        seed: this.#seed + round,
        numRuns: 10 * groundworks.length,
      }))
        await this.#apply(groundwork, variation, "one reader");
    }
  }

  async #finish(): Promise<void> {
    await this.#caller.aftermath(AFTERMATH_MS);
    await this.#cases.isolate();
  }

  #hasTimeFor(tool: FuzzedTool): boolean {
    const { calls, spentMs, silences, succeeded } = this.#caller.tally(tool);
    if (succeeded === 0 && calls >= MAX_CALLS_IN_VAIN) return false;
    const isSlow = spentMs / calls > SLOW_MS && (silences === 0 || !this.#recipes.has(tool));
    return !isSlow || spentMs < Math.max(SLOW_TOOL_MS, this.#caller.budget.elapsedMs / (this.#tools.length + 1));
  }
}
