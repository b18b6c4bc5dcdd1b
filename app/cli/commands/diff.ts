import type { Command } from "commander";
import type { Sheet } from "../../../protocol/findings/sheet.ts";
import { canonicalJson } from "../../../protocol/json/json.ts";
import type { ListKind } from "../../../protocol/mcp/messages.ts";
import { LIST_KINDS } from "../../../protocol/mcp/messages.ts";
import { diffSnapshots } from "../../diff/diff.ts";
import { sheetOfDiff } from "../../diff/sheet.ts";
import { readSides } from "../connecting/sides.ts";
import { EXIT, UsageError } from "../exit.ts";
import { addExamples } from "../flags/options.ts";
import { addOutputOptions, report } from "../flags/output-options.ts";
import { addServerOptions } from "../flags/server-options.ts";
import { runSecrets } from "../secrets.ts";

export function define(command: Command): void {
  command
    .usage("[options] BEFORE AFTER")
    .argument("[before]", "a snapshot, a recording or a server's URL")
    .argument("[after]", 'the same, or a server named by "-- COMMAND" or --config')
    .option("--strict", "exit 1 on any change, a changed description too")
    .option("--only <lists>", `compare just these, separated by commas: ${LIST_KINDS.join(", ")}`);
  addOutputOptions(command);
  addServerOptions(command);
  addExamples(command, [
    "mcpscope diff server.snapshot.json -- node server.js",
    "mcpscope diff https://example.com/mcp http://127.0.0.1:3000/mcp",
    "mcpscope diff monday.jsonl tuesday.jsonl --only tools -o changes.md",
  ]);
  command.action(() => report(command, () => run(command), { breaking: 0, changes: [], notCompared: LIST_KINDS }));
}

async function run(command: Command): Promise<Sheet | undefined> {
  const { strict, only } = command.opts<{ strict?: boolean; only?: string }>();
  const lists = only?.split(",").map(listNamed);
  const [before, after] = await readSides(command.opts(), command.args, 2);
  if (!before || !after) return undefined;
  // Masked first, since the sheet cuts a description into words.
  const diff = runSecrets.value(diffSnapshots(before, after, lists && [...new Set(lists)]));
  const title = `Changes from ${command.args[0]} to ${command.args[1] ?? "the server"}`;
  if (diff.changes.some(({ breaking }) => breaking || strict)) process.exitCode = EXIT.failed;
  else if (diff.notCompared.length > 0) process.exitCode = EXIT.usage;
  const sheet = sheetOfDiff(diff, title, strict);
  const rest = (lists ?? LIST_KINDS).filter((list) => !diff.notCompared.includes(list));
  if (diff.notCompared.length > 0 && rest.length > 0) sheet.notes = [`To compare just the rest, add --only ${rest}.`];
  const tools = (side: typeof before): string => canonicalJson([side.tools, side.instructions ?? ""]);
  // The tokenizer is slow to load, so it waits for a change.
  if (!before.tools || !after.tools || tools(before) === tools(after)) return sheet;
  return (await import("../../operations/token-cost.ts")).withTokenChange(sheet, before, after);
}

function listNamed(name: string): ListKind {
  const list = LIST_KINDS.find((each) => each === name.trim());
  if (!list) throw new UsageError(`--only takes ${LIST_KINDS.join(", ")}, not "${name}".`);
  return list;
}
