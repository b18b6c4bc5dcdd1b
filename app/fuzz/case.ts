import type { FuzzStep } from "./call.ts";
import type { FuzzedTool } from "./inputs/tool.ts";
import type { Symptom } from "./oracles/symptom.ts";
import type { SequenceBreach } from "./sequences/stage.ts";

/** One cause, with the best evidence so far. */
export interface FuzzCase extends Symptom, Pick<SequenceBreach, "keeps" | "judged"> {
  /** Left out for what the server does before any call. */
  tool?: FuzzedTool;
  script: FuzzStep[];
  stderr: string;
  isConfirmed: boolean;
  /** It shows only a moment after the last call. */
  isDelayed?: boolean;
  /** The optional argument with which all is well. */
  lacks?: string;
}

export const isFatal = ({ id }: Symptom): boolean => id === "crash" || id === "hang";

/** The gravest and shortest first. What only follows from another is left out. */
export function distinctCases(all: FuzzCase[]): FuzzCase[] {
  const ranked = all.toSorted(
    (a, b) =>
      a.level.localeCompare(b.level) ||
      Number(a.gist === "unchecked") - Number(b.gist === "unchecked") ||
      Number(a.tool?.action === "read") - Number(b.tool?.action === "read") ||
      a.script.length - b.script.length,
  );
  return ranked.filter((each, index) => !ranked.slice(0, index).some((other) => explains(other, each)));
}

/** Whether `later` is the same fault again: as a warning, or as text that one tool spoiled and another hands on. */
function explains(first: FuzzCase, later: FuzzCase): boolean {
  if (first.tool === later.tool) {
    if (later.gist === "unchecked")
      return first.gist === "unchecked" || (first.id === later.id && first.level === "error");
    return (
      first.id === later.id && (first.gist === later.gist || (first.level === "error" && later.level === "warning"))
    );
  }
  if (first.id !== later.id || first.gist !== later.gist) return false;
  if (first.id === "stdout-output" && !first.tool) return first.message === later.message;
  return (
    later.spoiled !== undefined &&
    later.tool?.action === "read" &&
    (first.tool?.action !== "read" || first.spoiled === later.spoiled)
  );
}

/** Whether a breach would only repeat a known case. What a reader changes, its own later calls show as crosstalk. */
export function foretells({ id, tool }: FuzzCase, breach: SequenceBreach): boolean {
  return tool === breach.tool && (id === breach.id || (id === "not-read-only" && breach.id === "crosstalk"));
}
