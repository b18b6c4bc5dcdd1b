// Lines for a POSIX shell that repeat what a log shows. Whatever a peer sent stays one quoted word.

import { exportable, redactorOf, type SecretOptions } from "../secrets/redact.ts";
import { HEADER, headerValue, isHeaderName } from "../transport/http.ts";
import type { CommandLine } from "../transport/stdio.ts";
import type { EntryOf, WireEntry } from "../wire/wire-log.ts";

type Request = EntryOf<"http-request">;
/** A log doesn't hold a process's environment or folder. */
type RepeatOptions = SecretOptions & Pick<CommandLine, "env" | "cwd">;

/** curl works these out itself. */
const AUTOMATIC_HEADERS = /^(content-length|connection|accept-encoding)$/i;
const INVISIBLE = /[\p{Cc}\p{Bidi_Control}]/u;

function shellQuote(word: string): string {
  if (/^[\w@%+:,./-][\w@%+:,./=-]*$/.test(word)) return word;
  if (!INVISIBLE.test(word)) return `'${word.replaceAll("'", "'\\''")}'`;
  // Printed as they are, control characters would act on the terminal. bash and zsh read these escapes.
  const inHex = (character: string): string =>
    Array.from(new TextEncoder().encode(character), (byte) => `\\x${byte.toString(16).padStart(2, "0")}`).join("");
  return `$'${word.replace(new RegExp(`${INVISIBLE.source}|['\\\\]`, "gu"), inHex)}'`;
}

export function shellCommand(words: string[]): string {
  return words.map(shellQuote).join(" ");
}

export function curlLine(request: Request, options: SecretOptions = {}): string {
  return `curl -i ${curlArguments(exportable([request], options)[0] as Request)}`;
}

/** Pipes lines into a server, and keeps stdin open for a moment so that it has time to answer. */
export function stdioLine(commandLine: CommandLine, lines: string[], options: SecretOptions = {}): string {
  const redactor = redactorOf(options);
  const { command, args = [], env = {}, cwd } = redactor?.target(commandLine) ?? commandLine;
  const variables = Object.entries(env).map(([name, value]) => `${name}=${value}`);
  const program = shellCommand([...(variables.length > 0 ? ["env", ...variables] : []), command, ...args]);
  const run = cwd ? `(cd -- ${shellQuote(cwd)} && ${program})` : program;
  if (lines.length === 0) return `sleep 1 | ${run}`;
  return `(printf '%s\\n' ${shellCommand(lines.map((line) => redactor?.text(line) ?? line))}; sleep 1) | ${run}`;
}

/**
 * A short script that sends the same requests again. The session or stream that they used is long gone, so where the
 * entries show it being opened, the script opens a new one and uses that.
 */
export function repeatLines(entries: readonly WireEntry[], options: RepeatOptions = {}): string[] {
  const shown = exportable(
    [...new Set(entries)].toSorted((a, b) => a.seq - b.seq),
    options,
  );
  return [...httpLines(shown), ...processLines(shown, options)];
}

function httpLines(entries: readonly WireEntry[]): string[] {
  const requests = entries.filter((entry) => entry.kind === "http-request");
  const variables = new Map<string, string>();
  const lines: string[] = [];
  const closing: string[] = [];
  for (const [index, request] of requests.entries()) {
    const own = entries.filter((entry) => "exchange" in entry && entry.exchange === request.exchange);
    const later = requests.slice(index + 1);
    const curl = curlArguments(request, variables);
    const session = headerValue(own.find((entry) => entry.kind === "http-response")?.headers ?? [], HEADER.sessionId);
    const endpoint = own.filter((entry) => entry.kind === "sse-frame").find(({ event }) => event === "endpoint")?.data;
    const posted = endpoint && later.find(({ url }) => url.endsWith(endpoint))?.url;

    if (
      session &&
      !variables.has(session) &&
      later.some(({ headers }) => headerValue(headers, HEADER.sessionId) === session)
    ) {
      const name = variables.size === 0 ? "session" : `session${variables.size + 1}`;
      variables.set(session, name);
      lines.push(`${name}=$(curl -s -o /dev/null -w '%header{mcp-session-id}' ${curl})`);
    } else if (posted) {
      variables.set(posted, "endpoint");
      const base = shellQuote(posted.slice(0, -endpoint.length));
      lines.push(`stream=$(mktemp); curl -s -m 3 ${curl} > "$stream" & sleep 1`);
      lines.push(`endpoint=${base}$(sed -n 's/^data: *//p' "$stream" | head -n 1 | tr -d '\\r')`);
      closing.push('wait; cat "$stream"');
    } else lines.push(`curl -i ${curl}`);
  }
  return [...lines, ...closing];
}

function processLines(entries: readonly WireEntry[], { env, cwd, ...options }: RepeatOptions): string[] {
  return entries
    .filter((entry) => entry.kind === "process-start")
    .map(({ process, command, args }) => {
      const sent = entries.flatMap((entry) =>
        entry.kind === "stdio" && entry.process === process && entry.stream === "stdin" ? [entry.text] : [],
      );
      return stdioLine({ command, args, env, cwd }, sent, options);
    });
}

/** `variables` names the shell variable that stands for a session id or an address. */
function curlArguments({ method, url, headers, body }: Request, variables = new Map<string, string>()): string {
  const words = method === "GET" && !body ? ["-N"] : method === "POST" && body ? [] : ["-X", shellQuote(method)];
  if (/[[\]{}]/.test(url)) words.push("--globoff");
  if (url.startsWith("-")) words.push("--url");
  words.push(variables.has(url) ? `"$${variables.get(url)}"` : shellQuote(url));
  for (const [name, value] of headers) {
    if (AUTOMATIC_HEADERS.test(name) || !isHeaderName(name)) continue;
    const variable = name.toLowerCase() === HEADER.sessionId.toLowerCase() && variables.get(value);
    words.push(
      "-H",
      variable ? `"${name}: $${variable}"` : shellQuote(value === "" ? `${name};` : `${name}: ${value}`),
    );
  }
  // An empty value keeps curl from adding a header of its own.
  for (const name of body ? ["Accept", "Content-Type"] : ["Accept"]) {
    if (headerValue(headers, name) === undefined) words.push("-H", `${name}:`);
  }
  if (body) words.push("--data-raw", shellQuote(body));
  return words.join(" ");
}
