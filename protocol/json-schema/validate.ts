import { recall } from "../collections/maps.ts";
import { dig, isObject } from "../json/json.ts";
import { briefly, type Problem, problemAt } from "../json/problem.ts";
import { Compiler } from "./compiler.ts";
import { dialectOf } from "./dialect.ts";
import { type Check, type FormatTest, type Key, Undecidable, ValidationRun } from "./run.ts";

export interface Validation {
  problems: Problem[];
  /** A sentence on why the schema gives no verdict on this value. There are no problems then. */
  unchecked?: string;
}

/** `path` is where the value sits in something larger, and goes before each problem's own. */
export type Validator = (value: unknown, path?: readonly Key[], hasFormat?: FormatTest) => Validation;

const validators = new WeakMap<object, Validator>();

/**
 * A validator for a user's schema, which must not change afterwards. It is kept for as long as the schema is.
 * `format` is an annotation unless a test for it is given, and a malformed keyword has no effect: `checkSchema` finds those.
 */
export function compileSchema(schema: unknown): Validator {
  if (!isObject(schema)) return createValidator(schema);
  return recall(validators, schema, () => createValidator(schema));
}

export function validate(schema: unknown, value: unknown, hasFormat?: FormatTest): Validation {
  return compileSchema(schema)(value, [], hasFormat);
}

function createValidator(schema: unknown): Validator {
  const dialect = dialectOf(schema);
  if (!dialect) return () => noVerdict(`its dialect ${briefly(dig(schema, "$schema"))} is not supported`);
  const check = new Compiler(schema, dialect).compile(schema);
  return (value, path, hasFormat) => validateWith(check, value, path, hasFormat);
}

export function validateWith(
  check: Check,
  value: unknown,
  path: readonly Key[] = [],
  hasFormat?: FormatTest,
): Validation {
  try {
    return apply(check, value, path, hasFormat);
  } catch (error) {
    if (error instanceof Undecidable) return noVerdict(error.message);
    throw error;
  }
}

function apply(check: Check, value: unknown, path: readonly Key[], hasFormat?: FormatTest): Validation {
  const run = new ValidationRun(value, [...path], true, hasFormat);
  check(value, run);
  // Where a pattern's outcome was a guess, the value is at fault only if it fails with the other guess too.
  const isCertain =
    run.guessed === undefined ||
    (run.faults.length > 0 && new ValidationRun(value, [], false, hasFormat).attempt(check, value).length > 0);
  if (!isCertain) return noVerdict(`its pattern ${briefly(run.guessed)} is malformed, or can't be run in linear time`);
  return { problems: run.faults.map((fault) => problemAt(fault.path, fault.complaint)) };
}

function noVerdict(reason: string): Validation {
  return { problems: [], unchecked: `The schema can't be applied: ${reason}.` };
}
