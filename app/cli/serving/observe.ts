// Where `serve` and `tap` send the traffic that they see: the terminal, a recording, and the inspector.
import { openSync, writeFileSync } from "node:fs";
import { type Command, Option } from "commander";
import { startRecording } from "../../../protocol/recording.ts";
import type { Party } from "../../../protocol/traffic.ts";
import { WireLog } from "../../../protocol/wire-log.ts";
import { fileError } from "../files.ts";
import { addOptionGroup, parsePort, readLimits } from "../options.ts";
import { printNote, printWarning } from "../terminal.ts";
import { sendLog } from "./send-log.ts";

interface ObserveFlags {
  quiet?: boolean;
  record?: string;
  includeSecrets?: boolean;
  inspect?: true | number;
  open: boolean;
}

export interface Observation {
  /** What the inspector calls it. */
  title: string;
  /** Whose rules apply; left out, both sides'. */
  binds?: Party;
  /** Secrets to mask, beside those that can be told by their names. */
  secrets?: string[];
}

export function addObserveOptions(command: Command): void {
  addOptionGroup(command, "Watching the traffic:", [
    new Option("--quiet", "don't print clients, their calls and the rules that they break"),
    new Option("--record <file>", "write every byte to a recording as it passes, with secrets masked"),
    new Option("--include-secrets", "leave secrets in the recording"),
    new Option("--inspect [port]", "watch it live in the inspector").argParser(parsePort),
    new Option("--no-open", "with --inspect, only print the inspector's address"),
  ]);
}

/** Gives no log if nobody would read it, so that nothing is recorded in vain. */
export async function observe(command: Command, { title, binds, secrets }: Observation): Promise<WireLog | undefined> {
  const { quiet, record, includeSecrets, inspect, open } = command.opts<ObserveFlags>();
  if (quiet && record === undefined && inspect === undefined) return undefined;
  // Only a page that opens later needs the past.
  const log = new WireLog(inspect === undefined ? { maxLogEntries: 0 } : readLimits(command));
  if (record !== undefined) startRecording(log, writerOf(record), { secrets: includeSecrets, known: secrets });
  if (!quiet) (await import("./narrate.ts")).narrate(log, binds);
  if (inspect !== undefined) {
    const { startInspector } = await import("../inspector.ts");
    const { url } = await startInspector({
      port: inspect === true ? undefined : inspect,
      open,
      route: "#/mock/watch",
      channels: {
        traffic(channel) {
          channel.send({ title, binds });
          sendLog(log, channel);
        },
      },
    });
    printNote(`Watch the traffic at ${url}`);
  }
  return log;
}

/** Writes each entry before the next is made, so a kill loses nothing that had passed. */
function writerOf(path: string): (text: string) => void {
  let file: number | undefined;
  try {
    file = openSync(path, "w", 0o600);
  } catch (error) {
    throw fileError(path, error);
  }
  return (text) => {
    try {
      if (file !== undefined) writeFileSync(file, text);
    } catch (error) {
      // The host and its server go on without the recording.
      file = undefined;
      printWarning(`The recording ends here. ${fileError(path, error).message}`);
    }
  };
}
