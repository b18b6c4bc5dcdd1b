import { type ChildProcess, spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import spawn from "cross-spawn";
import { settlesWithin } from "../../../protocol/time/waiting.ts";
import type { CommandLine, ProcessEvents, ProcessExit, ServerProcess } from "../../../protocol/transport/stdio.ts";

/** How long a server gets to exit once its stdin is closed, and again after SIGTERM. */
const GRACE_MS = 1000;
const isWindows = process.platform === "win32";
const running = new Set<ChildProcess>();

export function killTree({ pid }: ChildProcess, signal: NodeJS.Signals): void {
  if (pid === undefined) return;
  try {
    if (isWindows) spawnSync("taskkill", ["/pid", String(pid), "/t", "/f"], { windowsHide: true });
    else process.kill(-pid, signal);
  } catch {
    // All of them have ended already.
  }
}

function killAll(): void {
  for (const child of running) killTree(child, "SIGKILL");
}

export function neverStarted(error: NodeJS.ErrnoException, { cwd }: CommandLine): ProcessExit {
  // The system reports a missing working folder as if the command were missing.
  if (cwd !== undefined && !existsSync(cwd)) {
    return { code: null, signal: null, error: `The folder ${cwd} doesn't exist`, errorCode: "ENOTDIR" };
  }
  return { code: null, signal: null, error: error.message, errorCode: error.code };
}

/** Starts a server as the leader of its own process group, so that whatever it starts can be ended with it. */
export function spawnProcess(commandLine: CommandLine, events: ProcessEvents): ServerProcess & { pid?: number } {
  const { command, args = [], env, cwd } = commandLine;
  let child: ChildProcess;
  try {
    child = spawn(command, args, { cwd, env: { ...process.env, ...env }, detached: !isWindows, windowsHide: true });
  } catch (error) {
    const reported = Promise.resolve().then(() => events.exit(neverStarted(error as Error, commandLine)));
    return { write() {}, closeInput() {}, stop: () => reported };
  }

  if (running.size === 0) process.on("exit", killAll);
  running.add(child);
  child.stdout?.on("data", (chunk: Uint8Array) => events.stdout(chunk));
  child.stderr?.on("data", (chunk: Uint8Array) => events.stderr(chunk));
  // A write to a server that has died fails; its exit says why.
  child.stdin?.on("error", () => {});

  const outputEnded = new Promise((resolve) => child.on("close", resolve));
  const exited = new Promise<ProcessExit>((resolve) => {
    child.on("error", (error) => resolve(neverStarted(error, commandLine)));
    child.on("exit", (code, signal) => resolve({ code, signal }));
  }).then(async (exit) => {
    // Its children may live on and hold the pipes open. On Windows its id may be another process's by now.
    if (!isWindows) killTree(child, "SIGTERM");
    await settlesWithin(GRACE_MS, outputEnded);
    if (!isWindows) killTree(child, "SIGKILL");
    for (const stream of child.stdio) stream?.destroy();
    running.delete(child);
    if (running.size === 0) process.off("exit", killAll);
    events.exit(exit);
  });

  return {
    pid: child.pid,
    write: (text) => void child.stdin?.write(text),
    closeInput: () => void child.stdin?.end(),
    async stop() {
      child.stdin?.end();
      for (const signal of ["SIGTERM", "SIGKILL"] as const) {
        if (await settlesWithin(GRACE_MS, exited)) return;
        killTree(child, signal);
      }
      await exited;
    },
  };
}
