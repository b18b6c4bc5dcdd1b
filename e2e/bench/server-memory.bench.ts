import type { Row } from "./measure.ts";
import { Load, repeat } from "./server/load.ts";
import { SERVERS, startMeasured } from "./server/measured.ts";

/** Opened first, so that compiled code and a grown heap are not counted against the sessions. */
const WARM_UP = 1000;
const SESSIONS = 4000;

/** Resident kB for each idle session with an open stream, after a collection. */
async function perSession(args: string[]): Promise<number> {
  const server = await startMeasured(args);
  const load = new Load(server.url);
  const open = async (): Promise<unknown> => (await load.openStream(await load.openSession())).resume();
  try {
    await repeat(WARM_UP, open);
    const before = await server.usage("memory");
    await repeat(SESSIONS, open);
    return ((await server.usage("memory")).rss - before.rss) / SESSIONS / 1024;
  } finally {
    await server.stop();
    load.close();
  }
}

export default async function serverMemory(): Promise<Row[]> {
  const bare = await perSession(SERVERS.bare);
  const ours = await perSession(SERVERS.quiet);
  const watching = await perSession(SERVERS.watching);
  const sdk = await perSession(SERVERS.sdkV1);
  return [
    {
      measure: "Resident memory per idle session with an open stream: serve --quiet ÷ bare node:http",
      ours: ours / bare,
      baseline: `bare ${bare.toFixed(1)} kB, ours ${ours.toFixed(1)} kB (${watching.toFixed(1)} kB while it judges and prints each call)`,
      peer: { name: "SDK v1", value: sdk / bare },
      goal: { atMost: 2.2 },
    },
  ];
}
