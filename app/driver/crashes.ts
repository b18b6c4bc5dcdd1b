// Finds what made a server's process exit. The last message sent may only have completed an earlier one, or been
// next in line when an earlier one's work went wrong, so the messages are sent again to fresh processes.

import { has } from "../../protocol/mcp/revisions.ts";
import type { WireMessage } from "../../protocol/wire/traffic.ts";
import type { EntryOf } from "../../protocol/wire/wire-log.ts";
import { type Connector, wasAccepted } from "./connector.ts";
import type { Crash } from "./links.ts";
import { isMalformed, isRoutine, pingOf } from "./routine.ts";

export interface CrashCause extends Crash {
  /** What did it: one message, or several that do it only together. `sent` repeats it. */
  culprits: WireMessage[];
}

/** A reader that is stuck in a broken message may need this many more lines to give up. */
const FOLLOW_UPS = 2;

/** The likeliest cause by the log alone, among the messages that the server had not yet got past. */
export function suspectedCause(crash: Crash): CrashCause {
  const lastAnswered = crash.sent.findLastIndex(
    (message) => message.call?.request === message && message.call.response,
  );
  const sent = crash.sent.slice(Math.min(lastAnswered + 1, crash.sent.length - 1));
  const suspect = sent.find(isMalformed) ?? sent.findLast((message) => !isRoutine(message)) ?? sent.at(-1);
  return { ...crash, sent, culprits: suspect ? [suspect] : [] };
}

/**
 * The shortest end of the conversation that does it again, or else the suspected cause. It starts the server a number
 * of times that grows with the logarithm of that length. A message that fails `mayRepeat` is never sent again.
 */
export async function provenCause(
  connector: Connector,
  crash: Crash,
  mayRepeat: (message: WireMessage) => boolean,
): Promise<CrashCause> {
  const script = crash.sent.filter((message) => !isHandshake(message) && mayRepeat(message));
  const attempt = (length: number): Promise<Crash | undefined> => replay(connector, crash, script.slice(-length));
  let [tooShort, enough] = [0, 0];
  let proof: Crash | undefined;
  while (!proof && enough < script.length) {
    [tooShort, enough] = [enough, Math.min(script.length, enough * 3 + 1)];
    proof = await attempt(enough);
  }
  if (!proof) return suspectedCause(crash);
  while (enough - tooShort > 1) {
    const middle = Math.floor((tooShort + enough) / 2);
    const shorter = await attempt(middle);
    if (shorter) [proof, enough] = [shorter, middle];
    else tooShort = middle;
  }
  const [first, ...rest] = script.slice(-enough) as [WireMessage, ...WireMessage[]];
  const alone = rest.length === 0 ? proof : await replay(connector, crash, [first]);
  return { ...(alone ?? proof), culprits: alone ? [first] : [first, ...suspectedCause(proof).culprits] };
}

function isHandshake({ method }: WireMessage): boolean {
  return method === "initialize" || method === "notifications/initialized";
}

async function replay(connector: Connector, crash: Crash, script: WireMessage[]): Promise<Crash | undefined> {
  const { wire } = connector;
  const { session } = await connector.open(crash.revision);
  if (!session || (has(crash.revision, "handshake") && !wasAccepted(session.opening))) return undefined;
  if (!session.opening) await session.request(pingOf(crash.revision));
  for (const original of script) {
    if (session.hasEnded) break;
    const { call } = (await session.send(original.text)).messages[0] ?? {};
    if (call && original.call?.response && original.kind === "request") await session.awaitAnswer(call);
  }
  for (let count = 0; count < FOLLOW_UPS && !session.hasEnded; count++)
    await session.request(pingOf(crash.revision), undefined, { waitMs: wire.graceMs });
  await wire.until(() => session.hasEnded, fuseMs(crash.exit, script[0], wire.silenceMs) + wire.patienceMs / 2);
  await connector.close(session);
  const again = connector.takeCrashes().at(-1);
  return again && { ...again, sent: again.sent.filter((message) => !isHandshake(message)) };
}

/** How long the server lived on after a message, the first time. */
function fuseMs(exit: EntryOf<"process-exit">, first: WireMessage | undefined, mostMs: number): number {
  return Math.min(mostMs, exit.at - (first?.entry.at ?? exit.at));
}
