// Judges traffic and results away from the main thread: one large message can take seconds to check.
import { recall } from "../../../../protocol/collections/maps.ts";
import { tryParseJson } from "../../../../protocol/json/json.ts";
import { isCheckNote } from "../../../conformance/check-note.ts";
import { Judge } from "../../../conformance/judge.ts";
import { answerJobs } from "../../kit/state/worker-jobs.ts";
import { checkCallResult } from "./check-result.ts";
import type { Job } from "./judging.ts";

const judges = new Map<number, Judge>();

function perform(job: Job): unknown {
  if (job.kind === "result") return checkCallResult(job, tryParseJson(job.json));
  if (job.kind === "forget") return judges.delete(job.log);
  // A check breaks the rules for clients on purpose.
  const binds = job.entries.some(isCheckNote) ? "server" : undefined;
  const judge = recall(judges, job.log, () => new Judge({ isLive: true, binds }));
  return job.entries
    .flatMap((entry) => judge.read(entry))
    .filter(({ verdict }) => verdict !== "browser") // A page isn't shown the CORS headers that it was sent.
    .map((breach) => ({ ...breach, evidence: [], setup: [] })); // The page has the entries already.
}

answerJobs(perform);
