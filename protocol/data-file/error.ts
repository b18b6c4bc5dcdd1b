/** Something wrong with a stretch of a file's text, given as offsets. */
export interface Mark {
  message: string;
  from: number;
  to: number;
}

/** `line` and `column` count from 1. */
export interface FileProblem extends Mark {
  line: number;
  column: number;
}

export const MAX_PROBLEMS = 10;

/** A YAML or JSON file that can't be used. The message has a line per problem, as `file:line:column: cause`. */
export class DataFileError extends Error {
  override readonly name = "DataFileError";
  readonly problems: FileProblem[];

  constructor(fileName: string, text: string, marks: Mark[]) {
    const problems = marks
      .slice(0, MAX_PROBLEMS)
      .toSorted((a, b) => a.from - b.from)
      .map((mark) => ({ ...mark, ...positionOf(text, mark.from) }));
    const lines = problems.map(({ line, column, message }) => `${fileName}:${line}:${column}: ${message}`);
    if (marks.length > problems.length) lines.push(`… and ${marks.length - problems.length} more.`);
    super(lines.join("\n"));
    this.problems = problems;
  }
}

function positionOf(text: string, offset: number): { line: number; column: number } {
  const lines = text.slice(0, offset).split("\n");
  return { line: lines.length, column: (lines.at(-1)?.length ?? 0) + 1 };
}
