// Reads the files in which hosts list their servers. These are other programs' files, so unknown keys are no fault.
import { mapValues } from "../../../protocol/collections/records.ts";
import { DataFileError } from "../../../protocol/data-file/error.ts";
import { type ParsedText, SyntaxFault } from "../../../protocol/data-file/syntax.ts";
import { dig, isObject, type JsonObject } from "../../../protocol/json/json.ts";
import { oneOf } from "../../../protocol/json/problem.ts";
import { DEFAULT_LIMITS } from "../../../protocol/limits.ts";
import { decodeText } from "../../../protocol/text/decode.ts";
import { didYouMean } from "../../../protocol/text/suggest.ts";
import { type Entry, EntryFault, isMeantAsEntry, looksLikeEntry, readEntry } from "./entry.ts";
import { type ConfigPlace, inProject, isFileOf, projectOf } from "./folders.ts";
import { ANY_HOST, type ConfigFormat, HOSTS, type Host } from "./hosts.ts";
import { formatOf, parseConfig } from "./syntax.ts";

export type ConfigServer = { name: string } & (
  | (Entry & { /** The folder of the project that it belongs to. */ project?: string })
  | /** This entry can't be used, though the others can. */ { problem: string }
);

/** A value that VS Code asks the user for. */
export interface ConfigInput {
  id: string;
  description?: string;
  password?: boolean;
  default?: string;
  options?: string[];
}

export interface HostConfig {
  servers: ConfigServer[];
  inputs: ConfigInput[];
}

export const MAX_CONFIG_BYTES = DEFAULT_LIMITS.maxMessageBytes;

const SECTIONS = HOSTS.flatMap(({ sections = [] }) => sections);

interface FoundEntry {
  key: string;
  path: string[];
  host: Host;
  /** Tells it from an earlier one of the same name. */
  scope: string;
  project?: string;
}

/** Throws a `DataFileError` unless the file describes at least one server. */
export async function readHostConfig(
  source: string | Uint8Array,
  fileName = "config",
  place?: ConfigPlace,
): Promise<HostConfig> {
  let text = "";
  let parsed: ParsedText;
  let format: ConfigFormat;
  try {
    if (source.length > MAX_CONFIG_BYTES) throw new Error(`The file is over the limit of ${MAX_CONFIG_BYTES} bytes.`);
    text = typeof source === "string" ? source.replace(/^\uFEFF/, "") : decodeText(source);
    text = text.replace(/\r(?!\n)/g, "\n");
    format = formatOf(text, fileName);
    parsed = await parseConfig(text, format);
  } catch (error) {
    const mark = error instanceof SyntaxFault ? error.mark : { message: (error as Error).message, from: 0, to: 0 };
    throw new DataFileError(fileName, text, [mark]);
  }

  const root = parsed.value;
  const servers = new Map<string, ConfigServer>();
  const filesProject = place && projectOf(place);
  let faults = 0;
  for (const { key, path, host, scope, project = filesProject } of findEntries(root, format, place?.path ?? fileName)) {
    const name = servers.has(key) ? `${key} (${scope})` : key;
    try {
      const entry = readEntry(valueAt(parsed, path), host);
      servers.set(name, {
        name,
        ...entry,
        ...(project && { project, target: inProject(entry.target, project, host) }),
      });
    } catch (error) {
      if (!(error instanceof EntryFault)) throw error;
      const message = `The server "${key}" ${error.message}`;
      // Finding a line reads the file up to there, which a file of nothing but faults must not do each time.
      const span = faults++ < 100 && parsed.locate([...path, ...error.path], "value");
      const problem = span ? new DataFileError(fileName, text, [{ message, ...span }]).message : message;
      servers.set(name, { name, problem });
    }
  }
  if (servers.size === 0)
    throw new DataFileError(fileName, text, [{ message: whyEmpty(root, format), from: 0, to: 0 }]);
  return {
    servers: [...servers.values()],
    inputs: SECTIONS.flatMap((path) => readInputs(dig(root, ...path, "inputs"))),
  };
}

/** YAML's `1.10` and `007` are arguments as they are written, not numbers. */
function valueAt({ value, spellingOf }: ParsedText, path: string[]): unknown {
  const entry = path.reduce((holder, key) => (holder as JsonObject)[key], value);
  if (!spellingOf || !isObject(entry)) return entry;
  const spelt = (holder: object): unknown => {
    const pairs = Object.entries(holder).map(([key, item]) => [
      key,
      typeof item === "number" ? (spellingOf(holder, key) ?? item) : item,
    ]);
    return Array.isArray(holder) ? pairs.map(([, item]) => item) : Object.fromEntries(pairs);
  };
  return mapValues(entry, (item) => (typeof item === "object" && item ? spelt(item) : item));
}

/** A file's host is told by its path, or else by a key that no other host has. */
function findEntries(root: unknown, format: ConfigFormat, path: string): FoundEntry[] {
  const hosts = HOSTS.filter((host) => (host.format ?? "json") === format);
  const byPath = hosts.find((host) => isFileOf(host, path));
  const isList = Array.isArray(dig(root, "mcpServers")) && format === "yaml";
  const common =
    byPath?.key === ANY_HOST.key ? byPath : (isList && hosts.find(({ key }) => key === ANY_HOST.key)) || ANY_HOST;
  const found = [common, ...hosts.filter(({ key }) => key !== ANY_HOST.key)].flatMap((host) =>
    (host.sections ?? [[]]).flatMap((section) => entriesAt(root, [...section, host.key], host)),
  );
  // Claude Code keeps a list for each project in ~/.claude.json.
  const inProjects = keysOf(dig(root, "projects")).flatMap((project) =>
    entriesAt(root, ["projects", project, "mcpServers"], common).map((each) => ({ ...each, scope: project, project })),
  );
  if (found.length + inProjects.length > 0) return [...found, ...inProjects];
  // What people copy out of a README: one entry, or entries with nothing around them.
  if (looksLikeEntry(root)) return [{ key: "server", path: [], host: common, scope: "" }];
  return entriesAt(root, [], { ...common, hasBuiltIns: true });
}

function entriesAt(root: unknown, path: string[], host: Host): FoundEntry[] {
  const holder = dig(root, ...path);
  const all: [key: string, step: string, entry: unknown][] =
    Array.isArray(holder) && host.wrap
      ? holder.map((entry, index) => [String(dig(entry, "name") ?? index + 1), String(index), entry])
      : keysOf(holder).map((key) => [key, key, dig(holder, key)]);
  return all
    .filter(([, , entry]) => !host.hasBuiltIns || isMeantAsEntry(entry))
    .map(([key, step]) => ({
      key,
      path: [...path, step],
      host,
      scope: Array.isArray(holder) ? String(Number(step) + 1) : path.join("."),
    }));
}

/** Strict JSON has no comments, so people write them as keys. */
function keysOf(value: unknown): string[] {
  return isObject(value) ? Object.keys(value).filter((key) => !/^(\/\/|[$_]comment)/.test(key)) : [];
}

function whyEmpty(root: unknown, format: ConfigFormat): string {
  if (root === undefined || root === null) return "The file is empty.";
  const keys = [...new Set(HOSTS.filter((host) => (host.format ?? "json") === format).map(({ key }) => key))];
  const key = keys.find((each) => dig(root, each) !== undefined);
  if (key) return isObject(dig(root, key)) ? `"${key}" has no server in it.` : `"${key}" must map names to servers.`;
  const misspelt = keysOf(root).find((each) => didYouMean(each, keys));
  const hint = misspelt ? ` It has "${misspelt}".${didYouMean(misspelt, keys)}` : "";
  return `The file has no ${oneOf(keys.map((each) => `"${each}"`))}.${hint}`;
}

function readInputs(inputs: unknown): ConfigInput[] {
  const hasId = (input: unknown): input is JsonObject => typeof dig(input, "id") === "string";
  return (Array.isArray(inputs) ? inputs.filter(hasId) : []).map((input) => ({
    id: String(input.id),
    ...(typeof input.description === "string" && { description: input.description }),
    ...(input.password === true && { password: true }),
    ...(typeof input.default === "string" && { default: input.default }),
    ...(Array.isArray(input.options) && { options: input.options.map((each) => String(dig(each, "value") ?? each)) }),
  }));
}
