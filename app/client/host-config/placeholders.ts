import type { Target } from "../options.ts";

export interface PlaceholderValues {
  variables: Record<string, string | undefined>;
  inputs: Record<string, string | undefined>;
}

export class PlaceholderError extends Error {
  override readonly name = "PlaceholderError";
  readonly variable?: string;
  readonly input?: string;

  constructor(message: string, missing: { variable?: string; input?: string } = {}) {
    super(message);
    this.variable = missing.variable;
    this.input = missing.input;
  }
}

/** `${NAME}`, `${env:NAME}` or `${NAME:-default}`; `${input:id}`; and the kinds that only an editor can fill. */
const PLACEHOLDER =
  /\$\{(?:(?:env:)?(?<variable>[A-Za-z_]\w*|\/)(?::-(?<fallback>(?:[^{}]|\{\w+\})*))?|input:(?<input>[^{}]+)|[A-Za-z]+:[^{}]+)\}/g;

type Placeholder = Partial<Record<"variable" | "fallback" | "input", string>>;

/** The same target with each of its values, but none of its names, put through `change`. */
export function mapStrings(target: Target, change: (text: string) => string): Target {
  const mapValues = (record: Record<string, string>): Record<string, string> =>
    Object.fromEntries(Object.entries(record).map(([name, value]) => [name, change(value)]));
  if ("url" in target) {
    return { ...target, url: change(target.url), ...(target.headers && { headers: mapValues(target.headers) }) };
  }
  return {
    command: change(target.command),
    ...(target.args && { args: target.args.map((word) => change(word)) }),
    ...(target.env && { env: mapValues(target.env) }),
    ...(target.cwd !== undefined && { cwd: change(target.cwd) }),
  };
}

export function placeholdersOf(target: Target): { variables: string[]; inputs: string[] } {
  const [variables, inputs] = [new Set<string>(), new Set<string>()];
  function collect(text: string): string {
    for (const { groups } of text.matchAll(PLACEHOLDER)) {
      const { variable, fallback, input } = groups as Placeholder;
      if (variable) variables.add(variable);
      if (fallback) collect(fallback);
      if (input) inputs.add(input);
    }
    return text;
  }
  mapStrings(target, collect);
  return { variables: [...variables], inputs: [...inputs] };
}

/** Throws a `PlaceholderError` rather than leave a placeholder in. */
export function fillTarget(target: Target, values: PlaceholderValues): Target {
  const fillWith = (given: PlaceholderValues) => (text: string) => fillText(text, given);
  if ("url" in target || !target.env) return mapStrings(target, fillWith(values));
  // Arguments often name a variable of the entry's own `env`, as those of the mcp-remote bridge do.
  const { env, ...rest } = target;
  const own = Object.fromEntries(Object.entries(env).map(([name, value]) => [name, fillText(value, values)]));
  return { ...mapStrings(rest, fillWith({ ...values, variables: { ...values.variables, ...own } })), env: own };
}

/** A value that was filled in is not searched again, so it may hold anything. */
export function fillText(text: string, values: PlaceholderValues): string {
  return text.replace(PLACEHOLDER, (written, ...rest) => {
    const { variable, fallback, input } = rest.at(-1) as Placeholder;
    if (input !== undefined) {
      const value = own(values.inputs, input);
      if (value === undefined) throw new PlaceholderError(`The input "${input}" has no value.`, { input });
      return value;
    }
    if (variable === undefined) throw new PlaceholderError(`Only the host itself can fill in ${written}.`);
    const value = own(values.variables, variable);
    if (fallback !== undefined) return value || fillText(fallback, values);
    if (value === undefined) throw new PlaceholderError(`The variable ${variable} is not set.`, { variable });
    return value;
  });
}

function own(record: Record<string, string | undefined>, key: string): string | undefined {
  return Object.hasOwn(record, key) ? record[key] : undefined;
}
