import type { Command } from "commander";
import { formatSnapshot, LIST_KINDS } from "../regression/snapshot.ts";
import { writeTextFile } from "./files.ts";
import { addExamples } from "./options.ts";
import { addServerOptions } from "./server-options.ts";
import { readSides } from "./sides.ts";
import { print, printNote } from "./terminal.ts";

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
    for (const snapshot of await readSides(command, 1)) {
      if (output === undefined) return print(formatSnapshot(snapshot).trimEnd());
      writeTextFile(output, formatSnapshot(snapshot));
      const counts = LIST_KINDS.map((kind) => `${kind}: ${snapshot[kind]?.length ?? "unknown"}`);
      printNote(`Wrote ${output} (${counts.join(", ")}).`);
    }
  });
}
