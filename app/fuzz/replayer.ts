// Makes a suspect's calls again, to be sure of it and to shrink it.
import type { JsonObject } from "../../protocol/json/json.ts";
import { type FuzzCall, type FuzzStep, mergeScripts, stepOf, worked } from "./call.ts";
import { type FuzzCaller, ServerGone } from "./caller.ts";
import { type FuzzCase, isFatal } from "./case.ts";
import { choicesOf } from "./inputs/edges.ts";
import { type FuzzedTool, isValidFor } from "./inputs/tool.ts";
import type { Recipes } from "./learning/recipes.ts";
import type { Symptom } from "./oracles/symptom.ts";
import { type Attempt, fewerSteps, plainerArguments } from "./shrink.ts";
import { leavesIn, valueAt } from "./values.ts";

export interface Suspect extends FuzzCase {
  tool: FuzzedTool;
  /** All that the connection had been sent by then. */
  history: FuzzStep[];
  isIsolated?: boolean;
  /** What seemed a hang got its answer when it was given more time. */
  wasOnlySlow?: boolean;
}

export const AFTERMATH_MS = 700;
const RECENT_STEPS = 60;

export class Replayer {
  readonly #caller: FuzzCaller;
  readonly #recipes: Recipes;
  readonly #symptomsOf: (call: FuzzCall) => Symptom[];

  constructor(caller: FuzzCaller, recipes: Recipes, symptomsOf: (call: FuzzCall) => Symptom[]) {
    this.#caller = caller;
    this.#recipes = recipes;
    this.#symptomsOf = symptomsOf;
  }

  /** Repeats and shrinks it, on the server as it is. */
  async confirm(suspect: Suspect): Promise<void> {
    const caller = this.#caller;
    if (isFatal(suspect)) return this.#confirmFatal(suspect);
    const attempt = this.#attempt(suspect, false);
    // What the script makes may collide with what is there, so the call is also tried alone.
    const last = suspect.script.at(-1) as FuzzStep;
    if (
      !(await attempt(suspect.script)) &&
      !(suspect.script.length > 1 && (await this.#attempt(suspect, false, false)([last])))
    )
      return;
    suspect.isConfirmed = true;
    if (caller.tally(suspect.tool).quickestMs < 300 || suspect.script.length === 1)
      await this.#simplify(suspect, attempt, suspect.tool.isOpenWorld ? 3 : 25);
    if (!suspect.tool.isOpenWorld) await this.#findLack(suspect);
  }

  /** The first call that is tried leaves every option out. If that is the fault, one of them ends it. */
  async #findLack(suspect: Suspect): Promise<void> {
    const { tool, script } = suspect;
    const last = script.at(-1) as FuzzStep;
    const { full } = this.#recipes.groundwork(tool);
    const omitted = tool.fields.filter(
      ({ path, isRequired }) => path.length === 1 && !isRequired && valueAt(last.args, path) === undefined,
    );
    if (
      suspect.script.length > 1 ||
      leavesIn(last.args).length > tool.fields.filter(({ isRequired }) => isRequired).length
    )
      return;
    for (const { name } of omitted.slice(0, 4)) {
      const args = { ...last.args, [name]: full[name] };
      if (!isValidFor(tool, args) || !this.#caller.mayCall(tool, args)) continue;
      const call = await this.#caller.call(tool, args);
      if (!worked(call) || this.#symptomsOf(call).length > 0) continue;
      suspect.lacks = name;
      return;
    }
  }

  async #confirmFatal(suspect: Suspect): Promise<void> {
    const caller = this.#caller;
    try {
      await caller.recover();
    } catch (error) {
      // A server that stays down can't show it again, and needn't.
      if (error instanceof ServerGone) Object.assign(suspect, { isConfirmed: true, isIsolated: true, level: "error" });
      throw error;
    }
    if (suspect.id === "hang" && suspect.level === "warning" && caller.tally(suspect.tool).succeeded === 0) {
      Object.assign(suspect, { isConfirmed: true, isIsolated: true });
      return;
    }
    await this.isolate(suspect);
    if (suspect.id !== "hang") return;
    caller.isPatient = true;
    suspect.isConfirmed = false;
    try {
      suspect.isConfirmed = (await this.#attempt(suspect, true)(suspect.script)) !== undefined;
    } finally {
      caller.isPatient = false;
    }
    suspect.wasOnlySlow = !suspect.isConfirmed;
  }

  /** Finds the fewest calls that show it on a fresh server. */
  async isolate(suspect: Suspect): Promise<void> {
    const { history, id, tool } = suspect;
    const attempt = this.#attempt(suspect, true);
    const before = history.filter((step) => step.id <= (suspect.script.at(-1)?.id ?? 0) || step.isOverlapping);
    const writes = before.filter((step, index) => step.tool.action !== "read" || index === before.length - 1);
    const scripts = tool.isOpenWorld
      ? [suspect.script]
      : [
          suspect.script,
          ...(id === "crash" ? latestWrites(before) : []),
          mergeScripts(suspect.script, before.slice(-6)),
          ...(id === "hang" ? [] : [writes]),
          before,
        ];
    let script: FuzzStep[] | undefined;
    for (const each of new Map(scripts.map((one) => [String(one.map((step) => step.id)), one])).values())
      script ??= await attempt(each);
    suspect.isIsolated = true;
    if (!script) return;
    suspect.isConfirmed = true;
    // Where earlier calls have left their data, a script would seem to do without the steps that write it.
    const sources = script.flatMap(({ links }) => links.map(({ from }) => from));
    const writers = this.#caller.keepsState ? script.slice(0, -1).filter((step) => step.tool.action !== "read") : [];
    const needed = writers.filter((step) => sources.includes(step.id) || step === writers.at(-1));
    const keeping: Attempt = async (fewer) =>
      needed.every((step) => fewer.some((each) => each.id === step.id)) ? attempt(fewer) : undefined;
    await fewerSteps(script, keeping, id === "hang" ? 5 : 24, !suspect.isDelayed && id !== "crash");
    if (isFatal(suspect)) await this.#simplify(suspect, attempt, id === "hang" ? 1 : 3);
  }

  async #simplify(suspect: Suspect, attempt: Attempt, tries: number): Promise<void> {
    const { tool, args } = suspect.script.at(-1) as FuzzStep;
    const isValid = isValidFor(tool, args);
    const isAllowed = (simpler: JsonObject): boolean =>
      isValidFor(tool, simpler) === isValid && this.#caller.mayCall(tool, simpler);
    await plainerArguments(
      suspect.script,
      suspect.script.length - 1,
      this.#recipes.usual(tool) ?? {},
      isAllowed,
      attempt,
      tries,
    );
  }

  /** Each attempt that shows the fault becomes the suspect's evidence, so a run that is cut short keeps the best. */
  #attempt(suspect: Suspect, isFresh: boolean, isEvidence = true): Attempt {
    const caller = this.#caller;
    const symptomIn = (call: FuzzCall): Symptom | undefined =>
      this.#symptomsOf(call).find(
        ({ id, gist }) =>
          id === suspect.id &&
          gist === suspect.gist &&
          (call.tool === suspect.tool || isFatal(suspect) || id === "stdout-output"),
      );
    return async (script) => {
      if (isFresh) await caller.restart();
      const calls = await caller.play(script, (call) => symptomIn(call) !== undefined);
      const during = calls.findLast(symptomIn);
      const mayComeLater = isFresh && (suspect.id === "crash" || suspect.id === "stdout-output");
      const shown = during ?? (mayComeLater ? await caller.aftermath(AFTERMATH_MS) : undefined);
      const symptom = shown && symptomIn(shown);
      if (!symptom) return undefined;
      const steps = calls.map(stepOf);
      const isDelayed = !during;
      if (isEvidence)
        Object.assign(suspect, symptom, {
          script: steps,
          tool: shown.tool,
          stderr: shown.stderr || suspect.stderr,
          isDelayed,
        });
      return steps;
    };
  }
}

/** Work that a call didn't wait for may fail during a later call. Each of these is one suspect, with what it names. */
function latestWrites(history: FuzzStep[]): FuzzStep[][] {
  const writes = history.slice(-RECENT_STEPS).filter(({ tool }) => tool.action !== "read");
  // Each choice of an enum may take its own path through the tool.
  const wayOf = ({ tool, args }: FuzzStep): string =>
    String([tool.name, ...tool.fields.map((field) => choicesOf(field).length > 0 && valueAt(args, field.path))]);
  const latest = writes.filter((step) => step === writes.findLast((other) => wayOf(other) === wayOf(step)));
  return latest
    .toReversed()
    .slice(0, 8)
    .map((step) => [...(step.needs ?? []), step]);
}
