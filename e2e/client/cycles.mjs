// Connects and disconnects a thousand times, and prints what the process holds early on and at the end.
import { readdirSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

const [library, targetJson, revision] = process.argv.slice(2);
const { connect } = await import(library);
const target = JSON.parse(targetJson);

async function afterCycles(count) {
  for (let cycle = 0; cycle < count; cycle++) {
    const client = await connect(target, { revision });
    if (target.url) await client.callTool("echo", { message: "hello" });
    await client.close();
  }
  // Handles that are closing are counted until the next turn of the event loop.
  await sleep(100);
  globalThis.gc();
  return {
    resources: process.getActiveResourcesInfo().filter((kind) => /Timeout|TCP|Process/.test(kind)),
    descriptors: readdirSync("/dev/fd").length,
    heapBytes: process.memoryUsage().heapUsed,
  };
}

console.log(JSON.stringify({ early: await afterCycles(200), late: await afterCycles(800) }));
