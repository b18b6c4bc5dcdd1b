import { openSync, writeFileSync } from "node:fs";
import type { HeaderList } from "../../protocol/http.ts";
import { startRecording } from "../../protocol/recording.ts";
import { Redactor, secretsOf } from "../../protocol/redact.ts";
import type { WireEntry, WireLog } from "../../protocol/wire-log.ts";
import type { Target } from "../client/options.ts";
import { EXIT } from "./exit.ts";
import { fileError } from "./files.ts";
import type { ConnectionFlags } from "./server-options.ts";
import { printNote } from "./terminal.ts";

export function writeLog({ record, verbose, includeSecrets }: ConnectionFlags, log: WireLog, target: Target): void {
  const known = secretsOf(target);
  if (record !== undefined) recordTo(record, log, { secrets: includeSecrets, known });
  if (!verbose) return;
  const redactor = new Redactor(known);
  log.subscribe((entry) => {
    const lines = linesOf(includeSecrets ? entry : redactor.entry(entry));
    if (lines.length > 0) printNote(lines.join("\n"));
  });
}

/** Each entry is written as it comes, so the recording survives a crash. The file closes with the process. */
function recordTo(path: string, log: WireLog, options: { secrets?: boolean; known: string[] }): void {
  let file: number | undefined;
  try {
    file = openSync(path, "w", options.secrets ? 0o600 : 0o666);
  } catch (error) {
    throw fileError(path, error);
  }
  function write(text: string): void {
    try {
      if (file !== undefined) writeFileSync(file, text);
    } catch (error) {
      file = undefined;
      printNote(`The recording stops here. ${fileError(path, error).message}`);
      process.exitCode = EXIT.usage;
    }
  }
  startRecording(log, write, options);
}

/** As `curl --verbose` marks them: ">" is sent, "<" is received, and "*" is a remark. */
function linesOf(entry: WireEntry): string[] {
  const marked = (mark: string, text = ""): string[] =>
    text === ""
      ? []
      : text
          .trimEnd()
          .split(/\r?\n/)
          .map((line) => `${mark} ${line}`);
  const headers = (list: HeaderList): string => list.map((header) => `\n${header.join(": ")}`).join("");
  switch (entry.kind) {
    case "http-request":
      return marked(">", `${entry.method} ${entry.url}${headers(entry.headers)}\n${entry.body ?? ""}`);
    case "http-response":
      return marked("<", `${entry.status} ${entry.statusText}${headers(entry.headers)}`);
    case "http-body":
      return marked("<", entry.text);
    case "sse-frame":
      return marked("<", entry.raw);
    case "http-end":
      return marked("*", entry.error);
    case "process-start":
      return marked("*", `Started ${[entry.command, ...entry.args].join(" ")}`);
    case "stdio":
      return marked({ stdin: ">", stdout: "<", stderr: "!" }[entry.stream], entry.text);
    case "process-exit":
      return marked("*", entry.error ?? `The process ended with ${entry.signal ?? `code ${entry.code}`}`);
    case "note":
      return marked("*", entry.text);
    default:
      return [];
  }
}
