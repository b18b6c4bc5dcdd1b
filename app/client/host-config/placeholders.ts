import { mapTexts } from "../../../protocol/json/json.ts";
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

/**
 * Every host's placeholders are read into this one spelling: `${NAME}`, `${env:NAME}` or `${NAME:-default}`;
 * `${optional:NAME}`, whose header or variable is left out if it is unset; `${input:id}`; the kinds that only a host can
 * fill; and `${$}`, a dollar that starts no placeholder.
 */
const PLACEHOLDER =
  /\$\{(?:\$|(?:env:|optional:)?(?<variable>[A-Za-z_]\w*|\/)(?::-(?<fallback>(?:[^{}]|\{\w+\})*))?|input:(?<input>[^{}]+)|[A-Za-z]+:[^{}]+)\}/g;
const DOLLAR = `\${$}`;

/** What editors supply, beside the environment. */
export const EDITOR_VARIABLES = ["workspaceFolder", "workspaceFolderBasename", "cwd", "userHome", "pathSeparator", "/"];

export type Placeholder = { written: string } & Partial<Record<"variable" | "fallback" | "input", string>>;

/** The spelling that fills in to exactly this text. */
export function asLiteral(text: string): string {
  return text.search(PLACEHOLDER) === -1 ? text : text.replaceAll("${", () => `${DOLLAR}{`);
}

/** With `changePlain`, the text between placeholders goes through that, as it is meant. */
export function mapPlaceholders(
  text: string,
  change: (placeholder: Placeholder) => string,
  changePlain?: (plain: string) => string,
): string {
  let [changed, plain, from] = ["", "", 0];
  const flush = (): string => changePlain?.(plain) ?? plain;
  for (const { 0: written, index, groups } of text.matchAll(PLACEHOLDER)) {
    plain += text.slice(from, index);
    from = index + written.length;
    if (written === DOLLAR) plain += changePlain ? "$" : written;
    else [changed, plain] = [changed + flush() + change({ written, ...groups }), ""];
  }
  plain += text.slice(from);
  return changed + flush();
}

/** The variable that `text` is, and nothing else. */
export function variableIn(text: string): string | undefined {
  const name = /^\$\{(?:env:|optional:)?([A-Za-z_]\w*)\}$/.exec(text)?.[1];
  return name && !EDITOR_VARIABLES.includes(name) ? name : undefined;
}

/** The same target with each of its values, but none of its names, put through `change`. */
export function mapStrings(target: Target, change: (text: string) => string): Target {
  if ("url" in target) {
    return { ...target, url: change(target.url), ...(target.headers && { headers: mapTexts(target.headers, change) }) };
  }
  return {
    command: change(target.command),
    ...(target.args && { args: target.args.map((word) => change(word)) }),
    ...(target.env && { env: mapTexts(target.env, change) }),
    ...(target.cwd !== undefined && { cwd: change(target.cwd) }),
  };
}

export function configPlaceholdersOf(target: Target): { variables: string[]; inputs: string[] } {
  const [variables, inputs] = [new Set<string>(), new Set<string>()];
  function collect(text: string): string {
    return mapPlaceholders(text, ({ variable, fallback, input, written }) => {
      if (variable) variables.add(variable);
      if (fallback) collect(fallback);
      if (input) inputs.add(input);
      return written;
    });
  }
  mapStrings(target, collect);
  return { variables: [...variables], inputs: [...inputs] };
}

/** Throws a `PlaceholderError` rather than leave a placeholder in. */
export function fillTarget(target: Target, values: PlaceholderValues): Target {
  const fillWith = (given: PlaceholderValues) => (text: string) => fillConfigText(text, given);
  const wanted = (record: Record<string, string>): [string, string][] =>
    Object.entries(record).filter(
      ([, text]) => !text.startsWith("${optional:") || own(values.variables, variableIn(text) ?? ""),
    );
  if ("url" in target) {
    const headers = target.headers && Object.fromEntries(wanted(target.headers));
    return mapStrings({ ...target, ...(headers && { headers }) }, fillWith(values));
  }
  if (!target.env) return mapStrings(target, fillWith(values));
  // Arguments often name a variable of the entry's own `env`, as those of the mcp-remote bridge do.
  const { env, ...rest } = target;
  const set = Object.fromEntries(wanted(env).map(([name, value]) => [name, fillConfigText(value, values)]));
  return { ...mapStrings(rest, fillWith({ ...values, variables: { ...values.variables, ...set } })), env: set };
}

/** A value that was filled in is not searched again, so it may hold anything. */
export function fillConfigText(text: string, values: PlaceholderValues): string {
  function fill({ variable, fallback, input, written }: Placeholder): string {
    if (input !== undefined) {
      const value = own(values.inputs, input);
      if (value === undefined) throw new PlaceholderError(`The input "${input}" has no value.`, { input });
      return value;
    }
    if (variable === undefined) throw new PlaceholderError(`Only the host itself can fill in ${written}.`);
    const value = own(values.variables, variable);
    if (fallback !== undefined) return value || fillConfigText(fallback, values);
    if (value === undefined) throw new PlaceholderError(`The variable ${variable} is not set.`, { variable });
    return value;
  }
  return mapPlaceholders(text, fill, (plain) => plain);
}

function own(record: Record<string, string | undefined>, key: string): string | undefined {
  return Object.hasOwn(record, key) ? record[key] : undefined;
}
