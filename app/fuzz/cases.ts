// Gathers what the calls of a run show: one case for each cause.

import { type FuzzCall, mergeScripts, worked } from "./call.ts";
import type { FuzzCaller } from "./caller.ts";
import { distinctCases, type FuzzCase, foretells, isFatal } from "./case.ts";
import type { FuzzedTool } from "./inputs/tool.ts";
import type { Recipes } from "./learning/recipes.ts";
import { mayHaveDebris } from "./oracles/debris.ts";
import { symptomsOf } from "./oracles/judge.ts";
import type { Symptom } from "./oracles/symptom.ts";
import { Replayer, type Suspect } from "./replayer.ts";
import type { SequenceBreach, Trial } from "./sequences/stage.ts";

const MAX_PER_KIND = 3;
const MAX_FATAL_CALLS = 4;
export class Cases {
  readonly #caller: FuzzCaller;
  readonly #replayer: Replayer;
  readonly #suspects = new Set<Suspect>();
  readonly #others: FuzzCase[] = [];
  readonly #waiting: Suspect[] = [];
  readonly #clean = new Map<FuzzedTool, string[]>();
  readonly #fatalCalls = new Map<FuzzedTool, number>();
  #isReplaying = false;

  constructor(caller: FuzzCaller, recipes: Recipes) {
    this.#caller = caller;
    this.#replayer = new Replayer(caller, recipes, (call) => this.#symptomsOf(call));
  }

  get all(): FuzzCase[] {
    const all: FuzzCase[] = [...this.#others, ...this.#suspects].map((each) =>
      each.isConfirmed ? each : { ...each, level: "warning" },
    );
    return distinctCases(all);
  }

  get count(): number {
    return this.#others.length + this.#suspects.size;
  }

  add(found: FuzzCase): void {
    this.#others.push(found);
  }

  /** Judges every call of the run. */
  notice(call: FuzzCall): void {
    if (this.#isReplaying) return;
    const { tool } = call;
    const symptoms = this.#symptomsOf(call);
    if (worked(call) && !mayHaveDebris(call.text)) {
      const clean = this.#clean.get(tool) ?? [];
      this.#clean.set(tool, [...clean.slice(0, 3), ...clean.slice(3).slice(-3), call.text.slice(0, 2000)]);
    }
    for (const symptom of symptoms) {
      const known = [...this.#suspects];
      const late = known.find((each) => each.isDelayed && each.id === symptom.id && each.gist === symptom.gist);
      if (isFatal(symptom)) this.#countFatal(late?.tool ?? tool);
      const alike = known.filter((each) => each.tool === tool && each.id === symptom.id);
      if (
        late ||
        alike.length >= MAX_PER_KIND ||
        alike.some(({ gist, level }) => gist === symptom.gist && (level === "error" || symptom.level === level))
      )
        continue;
      const suspect = {
        ...symptom,
        tool,
        script: call.script,
        stderr: call.stderr,
        history: [...this.#caller.history],
        isConfirmed: false,
      };
      this.#suspects.add(suspect);
      this.#waiting.push(suspect);
    }
  }

  /** Repeats and shrinks what is new, on the server as it is. */
  async confirm(): Promise<void> {
    for (let suspect = this.#waiting[0]; suspect; suspect = this.#waiting[0]) {
      const current = suspect;
      await this.#replaying(() => this.#replayer.confirm(current));
      if (current.wasOnlySlow) this.#suspects.delete(current);
      this.#waiting.shift();
    }
  }

  /** Finds the fewest calls that show each fault on a fresh server. */
  async isolate(): Promise<void> {
    await this.confirm();
    const open = [...this.#suspects].filter(({ isIsolated }) => !isIsolated);
    for (const suspect of open.sort((a, b) => a.level.localeCompare(b.level)))
      await this.#replaying(() => this.#replayer.isolate(suspect));
  }

  /** A breach counts if it happens three times, the last of them on a fresh server. */
  async try(trial: Trial): Promise<void> {
    const first = await trial();
    await this.confirm();
    if (!first || this.#others.some((known) => foretells(known, first))) return;
    await this.#caller.budget.inFull(async () => {
      const second = await trial();
      if (second?.id !== first.id) return;
      const found = caseOf(second);
      this.#others.push(found);
      await this.#caller.restart();
      // What a fresh server doesn't show may need the data that the first had gathered.
      const third = (await trial()) ?? (await trial());
      if (third?.id === first.id) Object.assign(found, caseOf(third), { isConfirmed: true });
    });
  }

  #symptomsOf(call: FuzzCall): Symptom[] {
    return symptomsOf(call, this.#caller.tally(call.tool), this.#clean.get(call.tool)?.join("\n") ?? "");
  }

  /** Each costs a restart, and the other tools need the time. */
  #countFatal(tool: FuzzedTool): void {
    const count = (this.#fatalCalls.get(tool) ?? 0) + 1;
    this.#fatalCalls.set(tool, count);
    if (count >= MAX_FATAL_CALLS) this.#caller.tally(tool).restsUntil = Infinity;
  }

  async #replaying(work: () => Promise<void>): Promise<void> {
    this.#isReplaying = true;
    try {
      await this.#caller.budget.inFull(work);
    } finally {
      this.#isReplaying = false;
    }
  }
}

function caseOf({ calls, level = "error", ...breach }: SequenceBreach): FuzzCase {
  const script = mergeScripts(...calls.map((call) => call.script));
  return { ...breach, level, gist: "", script, stderr: calls.at(-1)?.stderr ?? "", isConfirmed: false };
}
