import { expect, it } from "vitest";
import { assume } from "../../../mock-server/faults/asking.ts";
import { violation } from "../../../mock-server/faults/edits.ts";
import { Switchboard } from "../../../mock-server/faults/switchboard.ts";
import { createServer } from "../../../mock-server/server.ts";
import { inMemorySpawn } from "../../../mock-server/transports/spawn.ts";
import { failuresOf } from "../matrix.support.ts";
import { runCheck } from "../run/check.ts";

it("finds a prompt that samples unasked over stdio, where an earlier probe has replaced the process", async () => {
  const question = { messages: [{ role: "user", content: { type: "text", text: "Hello?" } }], maxTokens: 10 };
  const server = createServer({ name: "asker", version: "1" }).prompt(
    "consult",
    { description: "Asks a model." },
    async (_, call) => (await call.sample(question)).model,
  );
  const faults = new Switchboard(server);
  faults.add(
    violation(
      "assume-sampling",
      "Takes every client to have sampling.",
      assume(() => ({ sampling: {} })),
    ),
  );
  const spawn = faults.wrapSpawn(inMemorySpawn(server));
  const report = await runCheck({ command: "asker" }, { spawn, revision: "2025-11-25" });
  expect(failuresOf(report)).toEqual(["input/client-capability"]);
});
