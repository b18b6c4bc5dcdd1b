import { fork } from "node:child_process";
import { once } from "node:events";
import type { JsonObject } from "../../../protocol/json/json.ts";
import { settlesWithin } from "../../../protocol/time/waiting.ts";
import { CliError, EXIT, onExit } from "../exit.ts";
import { alreadyOpen, dial } from "./addresses.ts";
import { type Attachment, attach } from "./attach.ts";
import type { Charge } from "./calls.ts";
import { unpackError } from "./line.ts";

export const KEEPER_FLAG = "--as-keeper";
const END_PATIENCE_MS = 5000;

/** Starts a keeper, and gives it to `begin`. If that fails, the keeper is gone before this command is. */
export async function launchKeeper(charge: Charge, begin: (attachment: Attachment) => Promise<void>): Promise<void> {
  if (typeof (await dial(charge.name)) !== "string") throw alreadyOpen(charge.name);
  // It holds none of our streams, or a shell that reads them would wait for it.
  const child = fork(process.argv[1] as string, ["open", KEEPER_FLAG, charge.name], {
    detached: true,
    stdio: ["ignore", "ignore", "ignore", "ipc"],
  });
  const ended = once(child, "exit");
  let isKept = false;
  onExit(() => isKept || (child.kill() && settlesWithin(END_PATIENCE_MS, ended)));
  child.send(charge);
  const [ready] = (await Promise.race([once(child, "message"), ended.then(() => [])])) as [{ error?: JsonObject }?];
  if (!ready) throw new CliError("The background process ended as soon as it began.", EXIT.unreachable);
  if (ready.error) throw unpackError(ready.error);
  await begin(await attach(charge.name));
  isKept = true;
}
