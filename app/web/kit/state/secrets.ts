// Every secret that this page has met since it was loaded. The clipboard, downloads and the workspace go through it.

import { SLICE_LENGTH } from "../../../../protocol/json/slices.ts";
import { Redactor } from "../../../../protocol/secrets/redact.ts";
import { payloadOf, type WireEntry, type WireLog } from "../../../../protocol/wire/wire-log.ts";
import { jobsFor } from "./worker-jobs.ts";

export const pageSecrets: Redactor = new Redactor();

const search = jobsFor<WireEntry>(
  () => new Worker(new URL("./secrets.worker.ts", import.meta.url), { type: "module" }),
);

/** An entry of megabytes is searched in a worker, since that would hold up the page. */
export function watchForSecrets(log: WireLog): void {
  pageSecrets.addLog(log, (entry) => {
    if (payloadOf(entry).length <= SLICE_LENGTH) return pageSecrets.addEntry(entry);
    search<string[]>(entry).then(
      (secrets) => secrets.forEach((secret) => void pageSecrets.add(secret)),
      () => pageSecrets.addEntry(entry),
    );
  });
}
