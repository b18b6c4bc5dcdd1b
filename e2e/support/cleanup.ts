import { afterAll } from "vitest";

type Closable = { close(): unknown } | { stop(): unknown };

/** Call it at the top of a test file. What passes through the function that it returns is closed after the last test. */
export function closeAfterAll(): <Thing extends Closable>(starting: Thing | Promise<Thing>) => Promise<Thing> {
  const started: Closable[] = [];
  afterAll(() => Promise.all(started.map((thing) => ("close" in thing ? thing.close() : thing.stop()))), 60_000);
  return async (starting) => {
    const thing = await starting;
    started.push(thing);
    return thing;
  };
}
