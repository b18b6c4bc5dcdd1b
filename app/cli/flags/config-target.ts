import { homedir } from "node:os";
import { resolve } from "node:path";
import { parse as parseEnv } from "dotenv";
import { mapValues } from "../../../protocol/collections/records.ts";
import { oneOf } from "../../../protocol/json/problem.ts";
import { didYouMean } from "../../../protocol/text/suggest.ts";
import { parseAddress } from "../../client/address.ts";
import {
  asLiteral,
  configPlaceholdersOf,
  fillConfigText,
  fillTarget,
  PlaceholderError,
} from "../../client/host-config/placeholders.ts";
import {
  type ConfigInput,
  type ConfigServer,
  type HostConfig,
  MAX_CONFIG_BYTES,
  readHostConfig,
} from "../../client/host-config/read.ts";
import type { Target } from "../../client/options.ts";
import { UsageError } from "../exit.ts";
import { fileError, readTextFile } from "../files/files.ts";
import { runSecrets } from "../secrets.ts";
import { ask, canAsk } from "../terminal/prompt.ts";
import { printNote } from "../terminal/terminal.ts";
import { checkHeader } from "./headers.ts";
import { readVariables } from "./variables.ts";

export async function readConfigFile(path: string): Promise<HostConfig> {
  const text = readTextFile(path, MAX_CONFIG_BYTES);
  try {
    return await readHostConfig(text, path, { path: resolve(path), home: homedir() });
  } catch (error) {
    throw fileError(path, error);
  }
}

/** For the page, which can't read files: each `envFile` that needs no answer from the user is put into its `env`. */
export function withEnvFiles({ servers, inputs }: HostConfig): HostConfig {
  function merged(server: ConfigServer): ConfigServer {
    if ("problem" in server || "url" in server.target || !server.envFile) return server;
    const { envFile, target, project, ...rest } = server;
    try {
      const variables = readVariables(configPlaceholdersOf({ command: envFile }).variables, project);
      const fromFile = readEnvFile(resolve(project ?? ".", fillConfigText(envFile, { variables, inputs: {} })));
      runSecrets.addSettings(fromFile);
      const env = mapValues(fromFile, asLiteral);
      return { ...rest, project, target: { ...target, env: { ...env, ...target.env } } };
    } catch {
      // The import then says that the file was not read.
      return server;
    }
  }
  return { servers: servers.map(merged), inputs };
}

/** One server of a host's config file, with its placeholders filled in. */
export async function readConfigTarget(
  path: string,
  wanted: string | undefined,
  givenInputs: Record<string, string>,
): Promise<{ target: Target; name: string }> {
  const config = await readConfigFile(path);
  const server = pick(path, config.servers, wanted);
  if ("problem" in server) throw new UsageError(server.problem);
  const { name, envFile = "", project, notes = [] } = server;
  for (const note of notes) printNote(`${path}: ${note}`);

  const needed = [server.target, { command: envFile }].map(configPlaceholdersOf);
  const variables = readVariables(
    needed.flatMap((each) => each.variables),
    project,
  );
  const inputs = new Map(Object.entries(givenInputs));
  for (const id of needed.flatMap((each) => each.inputs)) {
    const input: ConfigInput = config.inputs.find((each) => each.id === id) ?? { id };
    if (!inputs.has(id)) inputs.set(id, await askFor(input, `${path}: The server "${name}"`));
    if (input.password) runSecrets.add(inputs.get(id));
  }
  const values = { variables, inputs: Object.fromEntries(inputs) };
  runSecrets.addFillings({ ...variables, ...values.inputs });

  try {
    const fromFile = envFile ? readEnvFile(resolve(project ?? ".", fillConfigText(envFile, values))) : {};
    runSecrets.addSettings(fromFile);
    runSecrets.addFillings(
      Object.fromEntries(needed.flatMap((each) => each.variables).map((key) => [key, fromFile[key]])),
    );
    const target = fillTarget(server.target, { ...values, variables: { ...fromFile, ...variables } });
    if ("url" in target) {
      const url = parseAddress(target.url);
      // Quoted as written, since what was filled in may be a secret.
      const written = "url" in server.target && server.target.url;
      if (!url) throw new UsageError(`${path}: The address of "${name}", ${written}, is not an http or https URL.`);
      for (const [header, value] of Object.entries(target.headers ?? {})) checkHeader(header, value);
      return { name, target: { ...target, url } };
    }
    const cwd = project === undefined ? target.cwd : resolve(project, target.cwd ?? ".");
    return { name, target: { ...target, env: { ...fromFile, ...target.env }, ...(cwd !== undefined && { cwd }) } };
  } catch (error) {
    if (!(error instanceof PlaceholderError)) throw error;
    throw new UsageError(`${path}: ${error.message} The server "${name}" needs it.`);
  }
}

function pick(path: string, servers: ConfigServer[], wanted: string | undefined): ConfigServer {
  const names = servers.map(({ name }) => name);
  const choices = oneOf(names.map((name) => `"${name}"`));
  if (wanted !== undefined) {
    const server = servers.find(({ name }) => name === wanted);
    if (server) return server;
    throw new UsageError(`${path} has no server "${wanted}".${didYouMean(wanted, names) || ` Pick ${choices}.`}`);
  }
  const [only] = servers;
  if (only && servers.length === 1) return only;
  throw new UsageError(`${path} has ${servers.length} servers. Pick one with --server: ${choices}.`);
}

function readEnvFile(path: string): Record<string, string> {
  return parseEnv(readTextFile(path, MAX_CONFIG_BYTES));
}

async function askFor(input: ConfigInput, subject: string): Promise<string> {
  const { id, description, options } = input;
  if (!canAsk()) {
    if (input.default !== undefined) return input.default;
    const about = description ? ` (${description})` : "";
    throw new UsageError(`${subject} needs the input "${id}"${about}. Give it with --input ${id}=VALUE.`);
  }
  const hints = [options && `(${oneOf(options)})`, input.default && !input.password && `[${input.default}]`];
  const answer = await ask(`${[description ?? id, ...hints].filter(Boolean).join(" ")}:`, { secret: input.password });
  return answer || (input.default ?? "");
}
