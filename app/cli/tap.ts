import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { type Command, Option } from "commander";
import { dig } from "../../protocol/json.ts";
import { DEFAULT_LIMITS } from "../../protocol/limits.ts";
import { secretsOf } from "../../protocol/redact.ts";
import { WireLog } from "../../protocol/wire-log.ts";
import type { HttpTarget } from "../client/options.ts";
import { onExit, UsageError, untilStopped } from "./exit.ts";
import { readNodeFetch } from "./network.ts";
import { addExamples, addLimitOptions, portOption, readLimits } from "./options.ts";
import { addTargetOptions } from "./server-options.ts";
import { addObserveOptions, type Observer, observerOf } from "./serving/observe.ts";
import { parseOrigin } from "./serving/origin.ts";
import { createHttpTap } from "./tapping/http.ts";
import { tapStdio } from "./tapping/stdio.ts";
import { readTarget, refuseOperands } from "./target.ts";
import { print, printNote, printWarning } from "./terminal.ts";

interface TapFlags {
  port: number;
  stdio?: boolean;
  allowOrigin?: string[];
  quiet?: boolean;
}

/** The host and the server settle these between them. */
const NOT_FOR_A_TAP = ["--transport", "--revision", "--timeout", "--max-json-depth", "--max-pages"];

export function define(command: Command): void {
  command
    .usage("[options] URL | -- COMMAND [ARG…]")
    .argument("[url]", "the server; a host then connects to the address that is printed")
    .addOption(portOption(8081))
    .addOption(
      new Option("--stdio", "wrap a stdio server; the default for a command").conflicts(["port", "allowOrigin"]),
    )
    .addOption(
      new Option("--allow-origin <origin>", "let pages of this origin through; repeatable").argParser(parseOrigin),
    );
  addObserveOptions(command);
  addTargetOptions(command);
  addLimitOptions(command, ["maxBodyBytes", "maxLogEntries", "maxLogBytes"]);
  for (const option of command.options) if (NOT_FOR_A_TAP.includes(option.long ?? "")) option.hideHelp();
  addExamples(command, [
    "mcpscope tap http://127.0.0.1:3000/mcp --inspect",
    "mcpscope tap --record session.jsonl -- node server.js",
  ]);
  command.action(() => tap(command));
}

async function tap(command: Command): Promise<void> {
  const isGiven = (name: string): boolean => command.getOptionValueSource(name) === "cli";
  const idle = command.options.find(
    (option) => NOT_FOR_A_TAP.includes(option.long ?? "") && isGiven(option.attributeName()),
  );
  if (idle) throw new UsageError(`${idle.long} has no effect on a tap, which passes on whatever the host sends.`);
  const { target, name, operands } = await readTarget(command);
  refuseOperands(operands);
  if ("url" in target ? isGiven("stdio") : isGiven("port")) {
    throw new UsageError(
      "A tap passes bytes unchanged, so it speaks as its server does: --port for a URL, --stdio for a command.",
    );
  }
  const title = `a tap on ${name ?? ("url" in target ? new URL(target.url).host : target.command)}`;
  const { log = new WireLog({ maxLogEntries: 0 }), start } = await observerOf(command, {
    title,
    secrets: secretsOf(target),
  });
  if ("url" in target) return tapHttp(command, target, { log, start });
  await start();
  process.exitCode = await tapStdio(target, log, readLimits(command).maxMessageBytes);
}

async function tapHttp(command: Command, target: HttpTarget, { log, start }: Required<Observer>): Promise<void> {
  const { port, allowOrigin = [], quiet } = command.opts<TapFlags>();
  const { origin, pathname, search } = new URL(target.url);
  const server = createHttpTap({
    target,
    log,
    fetch: readNodeFetch(command),
    allowedOrigins: allowOrigin,
    maxBodyBytes: DEFAULT_LIMITS.maxBodyBytes,
    ...readLimits(command),
  });
  await once(server.listen(port, "127.0.0.1"), "listening").catch((error: unknown) => {
    if (dig(error, "code") !== "EADDRINUSE") throw error;
    throw new UsageError(`Port ${port} is in use. Pick another with --port; 0 takes a free one.`);
  });
  onExit(() => {
    server.closeAllConnections();
    return new Promise((resolve) => server.close(resolve));
  });
  log.subscribe((entry) => {
    if (entry.kind !== "sse-frame" || entry.event !== "endpoint" || !URL.canParse(entry.data ?? "")) return;
    printWarning("The server named its endpoint by a full address, so the host's messages won't pass through the tap.");
  });
  await start();
  const stopped = untilStopped();
  print(`http://127.0.0.1:${(server.address() as AddressInfo).port}${pathname}${search}`);
  if (!quiet) printNote(`Give that address to the host. All that it sends goes on to ${origin}. Ctrl-C stops the tap.`);
  await stopped;
}
