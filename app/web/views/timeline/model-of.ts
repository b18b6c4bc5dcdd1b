import { recall } from "../../../../protocol/collections/maps.ts";
import type { WireLog } from "../../../../protocol/wire/wire-log.ts";
import { openJudge } from "../../connections/judging/judging.ts";
import { createStore } from "../../kit/state/store.ts";
import { toast } from "../../kit/ui/toasts.tsx";
import { TimelineModel } from "./model.ts";

const models = new WeakMap<WireLog, TimelineModel>();

/** A log's timeline lives as long as the log, whether or not it is on screen. */
export function modelOf(log: WireLog): TimelineModel {
  return recall(models, log, () => new TimelineModel(log, openJudge()));
}

/** For traffic that isn't MCP. Call it before the log is first shown. */
export function leaveUnjudged(log: WireLog): void {
  models.set(log, new TimelineModel(log, async () => []));
}

/** For a view that must first bring that log's timeline on screen. */
export const revealed = createStore<{ log: WireLog } | undefined>(undefined);

/** Selects the row that holds this entry, and scrolls to it. */
export function revealEntry(log: WireLog, seq: number): void {
  revealed.set({ log });
  if (!modelOf(log).reveal(seq))
    toast("That exchange is no longer in the timeline, which was cleared or is full.", "warn");
}
