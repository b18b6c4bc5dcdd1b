import { Redactor } from "../../../../protocol/secrets/redact.ts";
import type { WireEntry } from "../../../../protocol/wire/wire-log.ts";
import { answerJobs } from "./worker-jobs.ts";

answerJobs((entry: WireEntry) => {
  const redactor = new Redactor();
  redactor.addEntry(entry);
  return redactor.handOver();
});
