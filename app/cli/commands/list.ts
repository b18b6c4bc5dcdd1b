import type { Command } from "commander";
import { LIST_KINDS } from "../../../protocol/mcp/messages.ts";
import { didYouMean } from "../../../protocol/text/suggest.ts";
import { listItems, summarizeItem } from "../../operations/list-items.ts";
import { connectTo } from "../connecting/connect.ts";
import { UsageError } from "../exit.ts";
import { addExamples } from "../flags/options.ts";
import { addServerOptions, type ServerFlags } from "../flags/server-options.ts";
import { readTarget, refuseOperands } from "../flags/target.ts";
import { runSecrets } from "../secrets.ts";
import { printAnswer } from "../terminal/results.ts";
import { printNote, printTable } from "../terminal/terminal.ts";

export function define(command: Command): void {
  command.usage(`[URL | @NAME] ${LIST_KINDS.join("|")} [options] [-- COMMAND ARG…]`).allowExcessArguments();
  addServerOptions(command);
  addExamples(command, [
    "mcpscope list http://127.0.0.1:8080/mcp tools",
    "mcpscope list prompts --format json -- node server.js",
    "mcpscope list resources --config .mcp.json --server shop",
  ]);
  command.action(() => list(command.opts(), command.args));
}

async function list(flags: ServerFlags, words: string[]): Promise<void> {
  const { target, operands } = await readTarget(flags, words);
  const [word = "", ...extra] = operands;
  const kind = LIST_KINDS.find((each) => each === word);
  if (!kind) throw new UsageError(`Say what to list: ${LIST_KINDS.join(", ")}.${word && didYouMean(word, LIST_KINDS)}`);
  refuseOperands(extra);

  const client = await connectTo(flags, target);
  await printAnswer(flags, listItems(client, kind, runSecrets, printNote), (items) => {
    if (items.length === 0) printNote(`The server has no ${kind}.`);
    printTable(items.map((item) => summarizeItem(kind, item)));
  });
}
