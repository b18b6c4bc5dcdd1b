// Each server's last run of the fuzzer. It lives outside React, so a run goes on while a finding is open in its form.
import { recall } from "../../../../protocol/collections/maps.ts";
import { errorText } from "../../../../protocol/text/error-text.ts";
import { WireLog } from "../../../../protocol/wire/wire-log.ts";
import type { FuzzProgress } from "../../../fuzz/options.ts";
import { presentFuzz } from "../../../fuzz/report/present.ts";
import type { FuzzReport } from "../../../fuzz/report/report.ts";
import type { SignIn } from "../../connections/auth/sign-in.ts";
import type { OpenServer } from "../../connections/servers/open-server.ts";
import { pageSecrets, watchForSecrets } from "../../kit/state/secrets.ts";
import { createStore, type Store } from "../../kit/state/store.ts";

export interface Fuzzing {
  /** Tools that may be called although they aren't read-only. */
  tools: string[];
  seed: string;
  seconds: string;
  /** Set while it runs. */
  stop?(): void;
  progress?: FuzzProgress;
  signIn?: SignIn;
  report?: FuzzReport;
  /** Why there is no report. */
  error?: string;
}

const PROGRESS_MS = 200;
const fuzzings = new WeakMap<OpenServer, Store<Fuzzing>>();

export function fuzzingOf(server: OpenServer): Store<Fuzzing> {
  return recall(fuzzings, server, () => createStore<Fuzzing>({ tools: [], seed: "", seconds: "" }));
}

export function changeFuzzing(server: OpenServer, change: Partial<Fuzzing>): void {
  fuzzingOf(server).update((current) => ({ ...current, ...change }));
}

export async function startFuzzing(server: OpenServer, tools: string[]): Promise<void> {
  const { seed, seconds, stop } = fuzzingOf(server).get();
  if (stop) return;
  const abort = new AbortController();
  const log = new WireLog({ maxLogEntries: 0 });
  watchForSecrets(log);
  changeFuzzing(server, { stop: () => abort.abort(), progress: undefined, report: undefined, error: undefined });
  let progress: FuzzProgress | undefined;
  const timer = setInterval(() => changeFuzzing(server, { progress }), PROGRESS_MS);
  try {
    const [{ target, via, options, signIn }, { runFuzz }] = await Promise.all([
      server.reach(),
      import("../../../fuzz/run.ts"),
    ]);
    changeFuzzing(server, { signIn });
    const report = await runFuzz(target, {
      ...{ fetch: options.fetch, spawn: options.spawn, auth: options.auth, log, tools },
      revision: server.connection.get().server?.revision,
      timeoutMs: server.config.get().timeoutMs,
      seed: seed ? Number(seed) : undefined,
      maxTimeMs: Number(seconds) * 1000 || undefined,
      signal: abort.signal,
      onProgress(latest) {
        progress = latest;
      },
    });
    changeFuzzing(server, { report: presentFuzz(report, pageSecrets, via === "page" ? undefined : target) });
  } catch (error) {
    if (!abort.signal.aborted) changeFuzzing(server, { error: errorText(error) });
  } finally {
    clearInterval(timer);
    changeFuzzing(server, { stop: undefined });
  }
}
