// What the caller of `mcpscope mcp` may reach. It is a model, and may have been told anything by a server's output.

import { realpathSync, statSync } from "node:fs";
import { isAbsolute, relative, resolve, sep } from "node:path";
import { recall } from "../../../protocol/collections/maps.ts";
import { oneOf } from "../../../protocol/json/problem.ts";
import { decodeText } from "../../../protocol/text/decode.ts";
import { parseAddress } from "../../client/address.ts";
import type { Target } from "../../client/options.ts";
import { UsageError } from "../exit.ts";
import { fileError, parseBytes } from "../files/files.ts";
import type { ServerFlags } from "../flags/server-options.ts";
import { type Kept, keep } from "../kept/keep.ts";
import { runSecrets } from "../secrets.ts";

export interface Reached extends Kept {
  name: string;
  target: Target;
  /** What its first start said. */
  greeting: string;
}

const MAX_ADDED_SERVERS = 20;

export class AgentReach {
  /** An entry of a config file that can't be used has the reason in its place. */
  readonly #named: Map<string, Target | Error>;
  readonly #added = new Map<string, Target>();
  readonly #flags: ServerFlags;
  readonly #kept = new Map<string, Promise<Kept>>();
  readonly #greetings = new Map<string, Promise<string>>();

  constructor(named: Map<string, Target | Error>, flags: ServerFlags) {
    this.#named = named;
    this.#flags = flags;
  }

  get names(): string[] {
    return [...this.#named.keys(), ...this.#added.keys()];
  }

  /** The caller has seen to it that the user allows this. Returns the server's name. */
  add({ url, command }: { url?: string; command?: string[] }): string {
    const [program, ...args] = command ?? [];
    const address = url === undefined ? undefined : parseAddress(url);
    const target = address ? { url: address } : program && url === undefined && { command: program, args };
    if (!target || (url !== undefined && command))
      throw new UsageError("Give an http or https URL, or else a command.");
    const known = [...this.#added].find(([, each]) => JSON.stringify(each) === JSON.stringify(target));
    if (known) return known[0];
    if (this.#added.size >= MAX_ADDED_SERVERS)
      throw new UsageError(`At most ${MAX_ADDED_SERVERS} servers can be added.`);
    let name = `added-${this.#added.size + 1}`;
    while (this.names.includes(name)) name += "x";
    runSecrets.addTarget(target);
    this.#added.set(name, target);
    return name;
  }

  /** Connects on first use. A first start that failed is tried again, since no state can be lost by that. */
  async server(wanted: string | undefined): Promise<Reached> {
    const found = await this.unstarted(wanted);
    const greeting = this.#greetings.get(found.name);
    return { ...found, greeting: await (greeting ?? this.#start(found.name, found)) };
  }

  async restart(wanted: string | undefined): Promise<string> {
    const found = await this.unstarted(wanted);
    return this.#greetings.has(found.name) ? (await found.connection.start()).text : this.#start(found.name, found);
  }

  async unstarted(wanted: string | undefined): Promise<Omit<Reached, "greeting">> {
    const [name, target] = this.#pick(wanted);
    // The user's credentials and certificates are for the servers that the user named.
    const { revision, timeout } = this.#flags;
    const flags = this.#named.has(name) ? this.#flags : { serverCommand: [], revision, timeout };
    const kept = recall(this.#kept, name, () => keep(flags, target, 'The tool "restart" starts it again.'));
    return { ...(await kept), name, target };
  }

  #start(name: string, { connection }: Kept): Promise<string> {
    const greeting = connection.start().then(({ text }) => text);
    this.#greetings.set(name, greeting);
    greeting.catch(() => this.#greetings.delete(name));
    return greeting;
  }

  #pick(wanted: string | undefined): [string, Target] {
    const { names } = this;
    const name = wanted ?? (names.length === 1 ? names[0] : undefined);
    const target = name === undefined ? undefined : (this.#named.get(name) ?? this.#added.get(name));
    if (target instanceof Error) throw target;
    if (name !== undefined && target) return [name, target];
    if (names.length === 0)
      throw new UsageError("There is no server yet. The user names them when starting mcpscope mcp.");
    throw new UsageError(`"server" must be ${oneOf(names.map((each) => `"${each}"`))}. No other can be reached.`);
  }
}

/** Reads a file under the working folder, by whatever links. Of any other path it doesn't even tell whether it exists. */
export function parseOwnFile<Parsed>(path: string, parse: (text: string) => Parsed): Parsed {
  const root = realpathSync(".");
  function requireInside(full: string): string {
    const way = relative(root, full);
    if (way.split(sep)[0] !== ".." && !isAbsolute(way)) return full;
    throw new UsageError(`Only files under ${root} can be read.`);
  }
  try {
    if (path.includes("\0")) throw new UsageError("A path can't hold a NUL character.");
    const real = requireInside(realpathSync(requireInside(resolve(root, path))));
    // A pipe would block every other call.
    if (!statSync(real).isFile()) throw new UsageError(`"${path}" is not a file.`);
    return parseBytes(real, (bytes) => parse(decodeText(bytes)));
  } catch (error) {
    throw fileError(path, error);
  }
}
