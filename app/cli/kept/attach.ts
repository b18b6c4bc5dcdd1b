// A command's side of a kept connection.
import type { Socket } from "node:net";
import { PRODUCT } from "../../../protocol/product.ts";
import { didYouMean } from "../../../protocol/text/suggest.ts";
import { settlesWithin } from "../../../protocol/time/waiting.ts";
import type { WireLog } from "../../../protocol/wire/wire-log.ts";
import { CliError, EXIT, UsageError } from "../exit.ts";
import { runSecrets } from "../secrets.ts";
import { dial, keptNames, readKeptName } from "./addresses.ts";
import type { CommandCalls, KeeperCalls, Keeping } from "./calls.ts";
import { KeptLine } from "./line.ts";

const GREETING_MS = 20_000;

export interface Attachment {
  line: KeptLine<KeeperCalls, CommandCalls>;
  keeping: Keeping;
}

/** `anyVersion` is for closing, which is how one gets rid of another release's keeper. */
export async function attach(word: string, { anyVersion = false } = {}): Promise<Attachment> {
  const name = readKeptName(word);
  const socket = await dial(name);
  if (socket === "stale") throw new CliError(lossText(name), EXIT.unreachable);
  if (socket === "unknown") {
    const hint = didYouMean(name, keptNames()) || ` It may have been idle. "mcpscope open ${name} TARGET" opens it.`;
    throw new UsageError(`No connection named @${name} is open.${hint}`);
  }
  const attachment = await greetKeeper(name, socket);
  const { version } = attachment.keeping;
  if (anyVersion || version === PRODUCT.version) return attachment;
  throw new UsageError(`@${name} was opened by mcpscope ${version}. Close it, and open it again.`);
}

export async function greetKeeper(name: string, socket: Socket): Promise<Attachment> {
  const line = new KeptLine<KeeperCalls, CommandCalls>(socket, lossText(name));
  const described = line.call("describe", undefined);
  if (!(await settlesWithin(GREETING_MS, described))) {
    throw new CliError(
      `The background process of @${name} doesn't answer. It may have been suspended.`,
      EXIT.unreachable,
    );
  }
  const keeping = await described;
  for (const secret of keeping.secrets) runSecrets.add(secret);
  return { line, keeping };
}

/** Copies the connection's traffic to `log`, where all that reads a log finds it as usual. */
export async function watchInto(log: WireLog, { line }: Attachment, withPast = false): Promise<void> {
  line.handlers.entry = (entry) => void log.add(entry, entry.at);
  await line.call("watch", withPast);
}

function lossText(name: string): string {
  return `The background process of @${name} has ended, and its connection with it. "mcpscope open ${name} TARGET" opens it again.`;
}
