// Each server's last check. It lives outside React, so a run goes on while another view is open.

import { recall } from "../../../../protocol/collections/maps.ts";
import type { Revision } from "../../../../protocol/mcp/revisions.ts";
import { readRecording } from "../../../../protocol/recording/recording.ts";
import { errorText } from "../../../../protocol/text/error-text.ts";
import { WireLog } from "../../../../protocol/wire/wire-log.ts";
import { lintLog } from "../../../conformance/lint.ts";
import type { Breach, Report } from "../../../conformance/report.ts";
import { type CheckReport, type Origin, presentReport } from "../../../conformance/reports/present.ts";
import { runCheck } from "../../../conformance/run/check.ts";
import type { CheckProgress } from "../../../conformance/run/options.ts";
import type { SignIn } from "../../connections/auth/sign-in.ts";
import { holdHandshakes } from "../../connections/servers/handshake-gate.ts";
import type { OpenServer } from "../../connections/servers/open-server.ts";
import { pageSecrets, watchForSecrets } from "../../kit/state/secrets.ts";
import { createStore, type Store } from "../../kit/state/store.ts";

export interface RunSettings {
  revision: Revision | "all";
  callsReadOnly: boolean;
  /** Tools that may be called although they aren't read-only. */
  alsoCalls: string[];
}

export interface ShownCheck {
  log: WireLog;
  /** While it runs, the findings so far. */
  report: CheckReport;
  /** Set while it runs. */
  stop?(): void;
  progress?: CheckProgress;
  signIn?: SignIn;
  /** Why there is no report. */
  error?: string;
}

export interface Checker {
  settings: Store<RunSettings>;
  run: Store<ShownCheck | undefined>;
}

const EMPTY: Report = { format: 1, revisions: [], results: [] };
const checkers = new WeakMap<OpenServer, Checker>();

/** A recording that was opened here. It is shown in place of the server's check until it is closed. */
export const lintedFile = createStore<(ShownCheck & { name: string }) | undefined>(undefined);

export function checkerOf(server: OpenServer): Checker {
  return recall(checkers, server, () => ({
    settings: createStore<RunSettings>({ revision: "all", callsReadOnly: true, alsoCalls: [] }),
    run: createStore<ShownCheck | undefined>(undefined),
  }));
}

export async function startCheck(server: OpenServer): Promise<void> {
  const { run, settings } = checkerOf(server);
  if (run.get()?.stop) return;
  const { revision, callsReadOnly, alsoCalls } = settings.get();
  const abort = new AbortController();
  const log = new WireLog();
  watchForSecrets(log);
  const findings: Breach[] = [];
  const update = (change: Partial<ShownCheck>): void => run.update((current) => current && { ...current, ...change });
  run.set({ log, report: presentReport(EMPTY), stop: () => abort.abort() });
  try {
    const { target, via, options, signIn } = await server.reach();
    const origin: Origin = { ...target, redactor: pageSecrets };
    update({ signIn });
    const running = runCheck(target, {
      ...{ fetch: options.fetch, spawn: options.spawn, auth: options.auth, log, revision },
      timeoutMs: server.config.get().timeoutMs,
      restrictedFetch: via !== "relay",
      noCalls: !callsReadOnly,
      calls: callsReadOnly ? alsoCalls.map((name) => ({ name })) : [],
      signal: abort.signal,
      onProgress: (progress) => update({ progress }),
      onFinding(finding) {
        findings.push(finding);
        update({ report: presentReport({ ...EMPTY, results: findings }, {}, origin) });
      },
    });
    update({ report: presentReport(await holdHandshakes(server, running), {}, origin), stop: undefined });
  } catch (error) {
    update({ error: errorText(error), stop: undefined });
  }
}

export async function lintFile(file: File): Promise<string[]> {
  const { entries, warnings } = readRecording(new Uint8Array(await file.arrayBuffer()), file.name);
  const report = lintLog(entries);
  pageSecrets.addEntries(entries);
  const log = new WireLog();
  for (const entry of entries) log.add(entry, entry.at);
  lintedFile.set({
    name: file.name,
    log,
    report: presentReport({ ...report, target: file.name }, {}, { redactor: pageSecrets }),
  });
  return warnings;
}
