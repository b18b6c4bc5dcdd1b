import { parseInSlices, SLICE_LENGTH } from "../../../../protocol/json/slices.ts";
import { errorText } from "../../../../protocol/text/error-text.ts";
import { payloadOf, type WireEntry, type WireLog } from "../../../../protocol/wire/wire-log.ts";
import type { Breach } from "../../../conformance/report.ts";
import { bySeverity, isHarmful } from "../../../conformance/reports/gate.ts";
import { watchForSecrets } from "../../kit/state/secrets.ts";
import { createStore } from "../../kit/state/store.ts";
import { isFlagged } from "./flags.ts";
import { type FilterId, foldRepeats, keepsRow, type Line, Search } from "./lines.ts";
import type { OpenedRecording } from "./pick-recording.ts";
import { type Row, Rows } from "./rows.ts";

/** What the user has chosen. */
export interface TimelineSettings {
  filter: FilterId;
  query: string;
  /** While paused: the `seq` of the last entry to list. */
  pausedAt?: number;
  unfolded: ReadonlySet<number>;
  /** The ids of rules that flag nothing. */
  muted: readonly string[];
  selected?: Row;
  comparedWith?: Row;
  showsDiagram?: boolean;
  /** A file that is shown in place of the live traffic. */
  opened?: OpenedRecording;
}

export interface TimelineSnapshot extends TimelineSettings {
  lines: Line[];
  /** The rows behind those lines. */
  shown: readonly Row[];
  /** Rows in all, those that pass the filter, and those that the pause holds back. */
  total: number;
  matching: number;
  held: number;
  flagged: number;
  /** One of those rows shows what would fail a check. */
  hasHarm: boolean;
  dropped: number;
  /** The time of the last entry. */
  now: number;
  isSearching: boolean;
  judgeProblem?: string;
}

/** Work is cut into slices about this long, so that a burst never holds up the page. */
const SLICE_MS = 12;
const MIN_DRAW_GAP_MS = 80;
const MAX_JUDGED_ENTRIES = 2000;
const MAX_JUDGED_LENGTH = 4_000_000;
const MAX_FLAGS_IN_ROW = 50;

let lastId = 0;

/** Follows a log, and tells the view at most once a frame. */
export class TimelineModel {
  readonly id = ++lastId;
  readonly log: WireLog;
  readonly rows = new Rows();
  readonly #changes = createStore(0);
  readonly #judge: (entries: WireEntry[]) => Promise<Breach[]>;
  #settings: TimelineSettings = { filter: "all", query: "", unfolded: new Set(), muted: [] };
  #search = new Search("");
  #snapshot: TimelineSnapshot | undefined;
  #last: WireEntry | undefined;
  #firstSeq = 1;
  #judgedTo = 0;
  #judgeProblem: string | undefined;
  #isReading = false;
  #isParsing = false;
  #isJudging = false;
  #isFrameDue = false;
  #publishedAt = 0;

  constructor(log: WireLog, judge: (entries: WireEntry[]) => Promise<Breach[]>) {
    this.log = log;
    this.#judge = judge;
    watchForSecrets(log);
    log.subscribe(() => this.#readSoon());
    this.#readSoon();
  }

  readonly subscribe = this.#changes.subscribe;

  readonly get = (): TimelineSnapshot => {
    this.#snapshot ??= this.#takeSnapshot();
    return this.#snapshot;
  };

  change(changes: Partial<TimelineSettings>): void {
    if (changes.query !== undefined) this.#search = new Search(changes.query);
    this.#settings = { ...this.#settings, ...changes };
    if (changes.muted) for (const row of this.rows.list) this.#showFlags(row);
    this.#publish();
  }

  togglePause(): void {
    this.change({ pausedAt: this.#settings.pausedAt === undefined ? (this.#last?.seq ?? 0) : undefined });
  }

  toggleFold(id: number): void {
    const unfolded = new Set(this.#settings.unfolded);
    if (!unfolded.delete(id)) unfolded.add(id);
    this.change({ unfolded });
  }

  /** False if the entry is no longer there. */
  reveal(seq: number): boolean {
    this.#read(Number.POSITIVE_INFINITY);
    const selected = this.rows.at(seq);
    if (!selected) return false;
    this.change({ selected, filter: "all", query: "", pausedAt: undefined, showsDiagram: false, opened: undefined });
    const isAbove = ({ fold }: Line): boolean => fold !== undefined && fold.id <= selected.first.seq;
    const { fold, row } = this.get().lines.findLast(isAbove) ?? {};
    if (fold && row && !fold.isOpen && row.first.seq > selected.first.seq) this.toggleFold(fold.id);
    return true;
  }

  clear(): void {
    this.log.clear();
    this.#read(0);
    this.change({ selected: undefined, comparedWith: undefined, unfolded: new Set() });
  }

  #readSoon(): void {
    if (this.#isReading) return;
    this.#isReading = true;
    setTimeout(() => {
      this.#isReading = false;
      // A hidden tab gets a timer once a second at best, and has nobody to keep waiting.
      this.#read(document.hidden ? SLICE_MS * 10 : SLICE_MS);
      this.#publishNextFrame();
      void this.#judgeAll();
    });
  }

  #read(budgetMs: number): void {
    const deadline = performance.now() + budgetMs;
    for (const entry of this.#isParsing ? [] : this.log.entries(this.#last?.seq)) {
      const text = entry.kind === "sse-frame" ? entry.data : "text" in entry ? entry.text : undefined;
      if (text && text.length > SLICE_LENGTH) {
        void this.#readLarge(entry, text);
        break;
      }
      this.rows.read(entry);
      this.#last = entry;
      if (performance.now() > deadline) {
        this.#readSoon();
        break;
      }
    }
    if (this.log.firstSeq === this.#firstSeq) return;
    this.#firstSeq = this.log.firstSeq;
    this.rows.dropBefore(this.#firstSeq);
  }

  async #readLarge(entry: WireEntry, text: string): Promise<void> {
    this.#isParsing = true;
    const parsed = await parseInSlices(text).catch(() => undefined);
    this.#isParsing = false;
    this.rows.read(entry, parsed);
    // The log may have been cleared meanwhile.
    if (entry.seq < this.#firstSeq) this.rows.dropBefore(this.#firstSeq);
    this.#last = entry;
    this.#readSoon();
  }

  /** One batch at a time, and only entries that have their rows. */
  async #judgeAll(): Promise<void> {
    if (this.#isJudging || this.#judgeProblem !== undefined) return;
    this.#isJudging = true;
    try {
      for (let batch = this.#nextBatch(); batch.length > 0; batch = this.#nextBatch()) {
        for (const flag of await this.#judge(batch)) this.#addFlag(flag);
      }
    } catch (error) {
      this.#judgeProblem = errorText(error);
      this.#publishNextFrame();
    }
    this.#isJudging = false;
  }

  #nextBatch(): WireEntry[] {
    const batch: WireEntry[] = [];
    let length = 0;
    for (const entry of this.log.entries(this.#judgedTo)) {
      if (entry.seq > (this.#last?.seq ?? 0) || batch.length === MAX_JUDGED_ENTRIES || length > MAX_JUDGED_LENGTH)
        break;
      length += payloadOf(entry).length;
      batch.push(entry);
      this.#judgedTo = entry.seq;
    }
    return batch;
  }

  #addFlag(flag: Breach): void {
    const row = this.rows.at(flag.seq);
    if (!row) return;
    row.allFlags = [...(row.allFlags ?? []), flag].sort(bySeverity).slice(0, MAX_FLAGS_IN_ROW);
    this.#showFlags(row);
    this.#publishNextFrame();
  }

  #showFlags(row: Row): void {
    const flags = row.allFlags?.filter(({ rule }) => !this.#settings.muted.includes(rule));
    row.flags = flags?.length ? flags : undefined;
  }

  #takeSnapshot(): TimelineSnapshot {
    const { filter, query, pausedAt = Number.POSITIVE_INFINITY, unfolded } = this.#settings;
    let deadline: number | undefined;
    // The clock starts at the first row that needs reading, so every pass gets further than the last.
    function mayRead(): boolean {
      deadline ??= performance.now() + SLICE_MS * 2;
      return !counts.isSearching && performance.now() < deadline;
    }
    const shown: Row[] = [];
    const counts = { total: this.rows.list.length, held: 0, flagged: 0, hasHarm: false, isSearching: false };
    for (const row of this.rows.list) {
      if (row.flags?.some(isFlagged)) counts.flagged++;
      if (row.flags?.some(isHarmful)) counts.hasHarm = true;
      if (row.first.seq > pausedAt) counts.held++;
      else if (keepsRow(filter, row)) {
        const matches = this.#search.matches(row, mayRead);
        if (matches) shown.push(row);
        counts.isSearching ||= matches === undefined;
      }
    }
    if (counts.isSearching) this.#publishNextFrame();
    return {
      ...this.#settings,
      ...counts,
      lines: foldRepeats(shown, unfolded, filter === "all" && query === ""),
      shown,
      matching: shown.length,
      dropped: this.log.dropped,
      now: this.#last?.at ?? 0,
      judgeProblem: this.#judgeProblem,
    };
  }

  #publishNextFrame(): void {
    if (this.#isFrameDue) return;
    this.#isFrameDue = true;
    // In a burst, drawing at every frame would take the time that reading needs.
    const rest = this.#publishedAt + MIN_DRAW_GAP_MS - performance.now();
    const draw = (): void => {
      this.#isFrameDue = false;
      this.#publish();
    };
    setTimeout(() => requestAnimationFrame(draw), rest);
  }

  #publish(): void {
    this.#snapshot = undefined;
    this.#publishedAt = performance.now();
    this.#changes.update((count) => count + 1);
  }
}
