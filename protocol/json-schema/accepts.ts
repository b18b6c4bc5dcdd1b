// What the normal form leaves to the validator and to RE2.
import { recall } from "../collections/maps.ts";
import { Compiler } from "./compiler.ts";
import { dialectOf } from "./dialect.ts";
import type { Alternative, NormalSchema } from "./normal-form.ts";
import { compilePattern, type Matcher } from "./pattern.ts";
import { validateWith } from "./validate.ts";

type Document = NormalSchema["document"];

const compilers = new WeakMap<Document, Compiler>();
const matchers = new WeakMap<Document, Map<string, Matcher | undefined>>();

/** The validator's verdict on a value, for any part of a schema. `undefined` where it has none. */
export function accepts({ document, written }: NormalSchema, value: unknown): boolean | undefined {
  const compiler = recall(
    compilers,
    document,
    () => new Compiler(document.root, dialectOf(document.root) ?? "2020-12"),
  );
  const { problems, unchecked } = validateWith((each, run) => {
    for (const schema of written) compiler.compile(schema)(each, run);
  }, value);
  return unchecked ? undefined : problems.length === 0;
}

/** The schema of a property, with `patternProperties` applied. `guess` stands for a pattern that can't be run. */
export function propertyOf(alternative: Alternative, name: string, guess = true): NormalSchema {
  const known = recall(matchers, alternative.document, () => new Map<string, Matcher | undefined>());
  return alternative.property(name, (pattern) => {
    if (!known.has(pattern)) known.set(pattern, compilePattern(pattern));
    return known.get(pattern)?.(name) ?? guess;
  });
}
