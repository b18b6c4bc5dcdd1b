import type { Command } from "commander";
import { LIST_KINDS } from "../../../protocol/mcp/messages.ts";
import { formatSnapshot } from "../../diff/snapshot.ts";
import { readSides } from "../connecting/sides.ts";
import { writeOutput } from "../files/output.ts";
import { addExamples } from "../flags/options.ts";
import { addServerOptions } from "../flags/server-options.ts";
import { print, printNote } from "../terminal/terminal.ts";

export function define(command: Command): void {
  command
    .argument("[source]", "a server's URL, or a recording")
    .option("-o, --output <file>", "write it here instead of to stdout");
  addServerOptions(command);
  addExamples(command, [
    "mcpscope snapshot -o server.snapshot.json -- node server.js",
    "mcpscope diff server.snapshot.json -- node server.js",
  ]);
  command.action(async (_source, { output }: { output?: string }) => {
    for (const snapshot of await readSides(command.opts(), command.args, 1)) {
      if (output === undefined) return print(formatSnapshot(snapshot).trimEnd());
      writeOutput(output, "snapshot", formatSnapshot(snapshot));
      const counts = LIST_KINDS.map((kind) => `${kind}: ${snapshot[kind]?.length ?? "unknown"}`);
      printNote(`Wrote ${output} (${counts.join(", ")}).`);
    }
  });
}
