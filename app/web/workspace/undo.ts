// The way back from whatever replaces or deletes work: a copy of the records as they were, itself a record.
import { mapValues } from "../../../protocol/collections/records.ts";
import { dig, objectAt, stringifyJson } from "../../../protocol/json/json.ts";
import { pageSecrets } from "../kit/state/secrets.ts";
import { toast } from "../kit/ui/toasts.tsx";
import type { Records } from "./migrations.ts";
import { savedText } from "./read.ts";
import { guarded, guardRecords, recordsUnder, storedAs, writeRecords } from "./workspace.ts";

const PREFIX = "undo/";

export const MAX_UNDO_STEPS = 50;

export interface UndoStep {
  at: number;
  /** What was done, such as "Forgot shop". */
  label: string;
  /** `null` where there was no record. */
  before: Records;
}

/** Newest first. */
export const undoSteps = storedAs<UndoStep[]>({
  owns: (key) => key.startsWith(PREFIX),
  read: () =>
    Object.values(recordsUnder(PREFIX))
      .map(readStep)
      .sort((a, b) => b.at - a.at),
  write: (steps) => Object.fromEntries(steps.map((step) => [PREFIX + step.at, step])),
});

guardRecords(PREFIX, (_, saved) => {
  const { at, label, before } = readStep(saved);
  const kept = Object.entries(before).map(([key, value]) => [key, guarded(key, value, true)]);
  return {
    at,
    label: pageSecrets.finished(label),
    before: Object.fromEntries(kept.filter(([, value]) => value !== undefined)),
  };
});

function readStep(saved: unknown): UndoStep {
  return { at: Number(dig(saved, "at")), label: savedText(dig(saved, "label")), before: objectAt(saved, "before") };
}

/** Runs `act`, and offers to undo what it changed in the workspace. */
export function undoable(label: string, act: () => unknown): void {
  const step = record(label, act);
  if (step) toast(`${label}.`, "info", { label: "Undo", run: () => undo(step) });
}

/** What this replaces in turn becomes a step too, so work that was done since isn't lost either. */
export function undo({ at, label, before }: UndoStep): void {
  if (!undoSteps.get().some((step) => step.at === at)) return;
  undoSteps.update((steps) => steps.filter((step) => step.at !== at));
  const undone = label.startsWith("Undone: ") ? label.slice("Undone: ".length) : `Undone: ${label}`;
  record(undone, () => writeRecords(mapValues(before, (value) => value ?? undefined)));
  toast(`${undone}.`, "ok");
}

function record(label: string, act: () => unknown): UndoStep | undefined {
  const before = recordsUnder("");
  act();
  const after = recordsUnder("");
  const changed = Object.keys({ ...before, ...after }).filter(
    (key) => before[key] !== after[key] && stringifyJson(before[key]) !== stringifyJson(after[key]),
  );
  if (changed.length === 0) return undefined;
  const at = Math.max(Date.now(), (undoSteps.get()[0]?.at ?? 0) + 1);
  const step = { at, label, before: Object.fromEntries(changed.map((key) => [key, before[key] ?? null])) };
  undoSteps.update((steps) => [step, ...steps].slice(0, MAX_UNDO_STEPS));
  return step;
}

/** Whether an undo would write a record under this prefix. */
export function mayComeBack(prefix: string): boolean {
  return undoSteps.get().some(({ before }) => Object.keys(before).some((key) => key.startsWith(prefix)));
}
