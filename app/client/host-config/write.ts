// Writes one server as a host's config file, and says what that host can't express.
import { pickBy } from "../../../protocol/collections/records.ts";
import { isObject, type JsonObject } from "../../../protocol/json/json.ts";
import type { CommandLine } from "../../../protocol/transport/stdio.ts";
import type { HttpTarget, Target } from "../options.ts";
import type { HostDialect } from "./dialects.ts";
import { joinPath, needsProject, withAbsolutePaths } from "./folders.ts";
import type { EntryKey, Host } from "./hosts.ts";
import {
  asLiteral,
  configPlaceholdersOf,
  EDITOR_VARIABLES,
  mapPlaceholders,
  mapStrings,
  type Placeholder,
} from "./placeholders.ts";
import type { ConfigInput } from "./read.ts";
import { formatConfig } from "./syntax.ts";

export interface ServerToWrite {
  name: string;
  /** With its placeholders. Secrets are written as they are given. */
  target: Target;
  inputs?: ConfigInput[];
  /** The values of `EDITOR_VARIABLES` where the server runs now, if they are known. */
  editor?: Record<string, string | undefined>;
}

export interface WrittenConfig {
  text: string;
  /** What differs in the host, or is left for the user to do, as sentences. */
  notes: string[];
}

export async function writeHostConfig(server: ServerToWrite, host: Host): Promise<WrittenConfig> {
  const notes = new Set<string>();
  const name = server.name.replace(/[^\w-]+/g, "-").replace(/^[-_]+|-+$/g, "") || "server";
  const reachable =
    "url" in server.target ? reach(server.target, host, notes) : anchor(server.target, server, host, notes);
  const dialect = ("url" in reachable && host.urlDialect) || host.dialect;
  const target = withKnownPlaceholders(reachable, server, dialect);
  const { keys = {}, rest = target } = host.namedVariables?.write(target) ?? {};
  const spelt = mapStrings(rest, (text) => spell(text, dialect, host.label, notes));
  if (
    host.hasTilde &&
    !("url" in spelt) &&
    [spelt.command, ...(spelt.args ?? [])].some((word) => /^~($|[\\/])/.test(word))
  ) {
    notes.add(`${host.label} reads a leading ~ as the home folder.`);
  }

  // Each secret that was left out must be given in some way.
  const before = configPlaceholdersOf(reachable).variables;
  const added = configPlaceholdersOf(dialect.variable ? target : { command: "", args: namesIn(keys) }).variables;
  const toSet = added.filter((variable) => !before.includes(variable));
  if (toSet.length > 0) notes.add(`Set ${toSet.join(", ")} where ${host.label} can read it.`);

  const entry = { ...entryOf(spelt, host), ...withoutEmpty(keys), ...host.extras?.(name) };
  const inputs = configPlaceholdersOf(target).inputs.map((id) =>
    promptOf(server.inputs?.find((each) => each.id === id) ?? { id, password: true }),
  );
  const file = host.wrap?.(name, entry) ?? { ...withoutEmpty({ inputs }), [host.key]: { [name]: entry } };
  return { text: await formatConfig(file, host.format), notes: [...notes] };
}

/** A transport that the host lacks goes through the usual bridge. */
function reach(target: HttpTarget, { label, types, untyped, fallsBack }: Host, notes: Set<string>): Target {
  const { url, transport, headers = {} } = target;
  if (types[transport ?? "http"] !== undefined) {
    const findsOut = fallsBack || (types.sse === types.http && !untyped);
    if (!transport && !findsOut)
      notes.add(`${label} must be told the transport, and Streamable HTTP is assumed. Connect first to find out.`);
    return target;
  }
  notes.add(
    `${label}'s file can't name ${types.http === undefined ? "a URL" : "an HTTP+SSE server"}, so this runs the mcp-remote bridge, which needs Node.`,
  );
  // The bridge fills these in itself. Some hosts mangle an argument that has a space.
  const named = Object.entries(headers).map(([header, value]) => ({
    header,
    value,
    variable: `HEADER_${variableNamed(header)}`,
  }));
  const isPlainRemote = /^http:\/\/(?!(localhost|127\.0\.0\.1)([:/?]|$))/i.test(url);
  return {
    command: "npx",
    args: [
      ...["-y", "mcp-remote", url],
      ...(isPlainRemote ? ["--allow-http"] : []),
      ...(transport ? ["--transport", `${transport}-only`] : []),
      ...named.flatMap(({ header, variable }) => ["--header", asLiteral(`${header}:\${${variable}}`)]),
    ],
    env: Object.fromEntries(named.map(({ variable, value }) => [variable, value])),
  };
}

/** The host starts in a folder of its own choosing. */
function anchor(line: CommandLine, { editor = {} }: ServerToWrite, host: Host, notes: Set<string>): CommandLine {
  const { cwd, ...rest } = line;
  const folder = joinPath(editor.cwd === undefined ? "." : asLiteral(editor.cwd), cwd ?? ".");
  const moved = withAbsolutePaths(rest, "/");
  const hasPaths = moved.command !== line.command || moved.args?.some((word, index) => word !== line.args?.[index]);
  if (cwd === undefined && !hasPaths && !needsProject(line)) return line;
  if (folder === "." || folder.startsWith("./")) {
    notes.add(
      `The command depends on its working folder, which may be another in ${host.label}. Make its paths absolute.`,
    );
    return host.hasCwd ? line : rest;
  }
  if (host.hasCwd) return { ...rest, cwd: folder };
  if (cwd !== undefined || needsProject(line)) {
    notes.add(
      `${host.label} has no setting for the working folder, so the server must not depend on starting in ${folder}.`,
    );
  }
  return withAbsolutePaths(rest, folder);
}

/** An editor's variable that the host lacks becomes its value, and an input becomes a variable. */
function withKnownPlaceholders(target: Target, { editor = {} }: ServerToWrite, dialect: HostDialect): Target {
  const change = (text: string, key?: string): string =>
    mapPlaceholders(text, ({ variable = "", input, written }) => {
      // Some hosts can pass a variable on only under its own name.
      if (input !== undefined && !dialect.hasInputs)
        return `\${${written === text && key ? key : variableNamed(input)}}`;
      const isLacking = EDITOR_VARIABLES.includes(variable) && !dialect.editorVariables?.includes(variable);
      const value = isLacking ? editor[variable] : undefined;
      return value === undefined ? written : asLiteral(value);
    });
  const changed = mapStrings(target, change);
  if ("url" in target || !target.env) return changed;
  const env = Object.entries(target.env).map(([key, value]) => [
    key,
    change(value, /^[A-Za-z_]\w*$/.test(key) ? key : undefined),
  ]);
  return { ...changed, env: Object.fromEntries(env) };
}

function spell(text: string, dialect: HostDialect, label: string, notes: Set<string>): string {
  function spellOne({ variable, fallback, input, written }: Placeholder): string {
    const isEditors = variable === undefined || EDITOR_VARIABLES.includes(variable);
    if (input !== undefined || (variable ? dialect.editorVariables?.includes(variable) : dialect.hasInputs))
      return written;
    if (isEditors || !dialect.variable) {
      if (fallback !== undefined) {
        notes.add(`${label} can't fill in ${variable}, so its default is written.`);
        return mapPlaceholders(fallback, spellOne);
      }
      const blank = `<${variable ?? written.slice(2, -1)}>`;
      notes.add(`${label} can't fill in ${blank}. Put its value there.`);
      return blank;
    }
    if (fallback === undefined) return dialect.variable(variable);
    if (dialect.hasDefaults && !fallback.includes("{")) return `\${${variable}:-${fallback}}`;
    notes.add(`${label} can't express the default of ${variable}, so set that variable.`);
    return dialect.variable(variable);
  }
  return mapPlaceholders(text, spellOne, (plain) => {
    if (dialect.read(plain) !== asLiteral(plain)) notes.add(`${label} may take a part of ${plain} for a variable.`);
    return plain;
  });
}

function entryOf(target: Target, { keys = {}, types, hasCommandList }: Host): JsonObject {
  function under(key: EntryKey, value: unknown): JsonObject {
    const [outer = key, inner] = keys[key]?.split(".") ?? [];
    return withoutEmpty({ [outer]: inner ? withoutEmpty({ [inner]: value }) : value });
  }
  if ("url" in target) {
    const type = types[target.transport ?? "http"];
    return { ...(type && { type }), ...under("url", target.url), ...under("headers", target.headers) };
  }
  const { command, args = [], env, cwd } = target;
  return {
    ...(types.stdio && { type: types.stdio }),
    ...(hasCommandList ? { command: [command, ...args] } : { ...under("command", command), args }),
    ...under("env", env),
    ...(cwd && { cwd }),
  };
}

function promptOf({ id, description, password, default: preset, options = [] }: ConfigInput): JsonObject {
  const kind =
    options.length > 0 ? { type: "pickString", options } : { type: "promptString", ...(password && { password }) };
  return { id, description: description || id, ...kind, ...(preset && { default: preset }) };
}

function variableNamed(name: string): string {
  return name
    .toUpperCase()
    .replace(/\W+/g, "_")
    .replace(/^(?=\d)/, "_");
}

/** The variables that keys of `NamedVariables` name, as placeholders. */
function namesIn(value: unknown): string[] {
  if (typeof value === "string") return [`\${${value}}`];
  return Object.values(value ?? {}).flatMap(namesIn);
}

function withoutEmpty(object: JsonObject): JsonObject {
  const isEmpty = (value: unknown): boolean =>
    value === undefined || ((isObject(value) || Array.isArray(value)) && Object.keys(value).length === 0);
  return pickBy(object, (value) => !isEmpty(value));
}
