import type { Report } from "../report.ts";

/** The options of a check can't be followed. */
export class CheckUsageError extends Error {
  override readonly name = "CheckUsageError";
}

/** Ends one probe without a verdict. */
export class Unchecked extends Error {}

/** Ends the run early, with a report. */
export class Stop extends Error {
  readonly reason: NonNullable<Report["stopped"]>["reason"];

  constructor(reason: Stop["reason"], message: string) {
    super(message);
    this.reason = reason;
  }
}
