// Makes every call of a run: within its budget, at a pace that the server allows, and with each answer learnt from.
import { recall } from "../../protocol/collections/maps.ts";
import { type JsonObject, mapTexts, stringifyJson } from "../../protocol/json/json.ts";
import { errorText } from "../../protocol/text/error-text.ts";
import type { ServerLine } from "../driver/server-line.ts";
import { type Budget, Spent } from "./budget.ts";
import { type FuzzCall, type FuzzStep, mergeScripts, replyOf, stepOf, type ToolReply, worked } from "./call.ts";
import { isSafe } from "./inputs/safety.ts";
import { type FuzzedTool, fieldAt, isValidFor } from "./inputs/tool.ts";
import { factsIn } from "./learning/facts.ts";
import { asTypeOf, ValuePool } from "./learning/pool.ts";
import { ToolTally } from "./tally.ts";
import { valueAt, withValueAt } from "./values.ts";
import { markerOf, markersIn, replaceMarkers } from "./words.ts";

/** The server went down, and didn't come back. */
export class ServerGone extends Error {}

type Request = Pick<FuzzStep, "tool" | "args">;

const MAX_HISTORY = 400;
const GENTLE_CALLS = 25;
const GENTLE_PAUSE_MS = 200;
/** A tool that has been quick is suspected after this long. Only the whole time-out convicts it. */
const SUSPICION_MS = 1500;
const MAX_BACK_OFF_MS = 2500;

export class FuzzCaller {
  readonly pool = new ValuePool();
  readonly line: ServerLine;
  readonly budget: Budget;
  readonly timeoutMs: number;
  /** The latest steps of this connection. */
  history: FuzzStep[] = [];
  /** The writes of the requests file. They are made again after each restart. */
  prelude: FuzzStep[] = [];
  /** Steps that the next calls follow up, and so need before them. */
  context: FuzzStep[] = [];
  /** Waits out the whole time-out. */
  isPatient = false;
  /** A marker has outlived a restart, so no script can be tried on a fresh server. */
  keepsState = false;
  onCall: (call: FuzzCall) => void = () => {};
  readonly #tallies = new Map<FuzzedTool, ToolTally>();
  #lastId = 0;
  #markers: number;
  #firstMarker = "";
  #needsRestart = false;
  #paceMs = 0;

  constructor(line: ServerLine, budget: Budget, seed: number, timeoutMs = 10_000) {
    this.line = line;
    this.budget = budget;
    this.timeoutMs = timeoutMs;
    this.#markers = (seed % 400) * 1000;
  }

  tally(tool: FuzzedTool): ToolTally {
    return recall(this.#tallies, tool, () => new ToolTally());
  }

  marker(): string {
    return markerOf(this.#markers++);
  }

  /** Changes each marker for a new one, the same each time it meets it. */
  renewer(): <Value>(value: Value) => Value {
    const renewed = new Map<string, string>();
    const renew = (old: string): string => renewed.get(old) ?? (renewed.set(old, this.marker()).get(old) as string);
    return (value) => mapTexts(value, (text) => replaceMarkers(text, renew));
  }

  mayCall(tool: FuzzedTool, args: JsonObject = {}): boolean {
    const { calls, restsUntil } = this.tally(tool);
    if ((tool.isOpenWorld && calls >= GENTLE_CALLS) || restsUntil > performance.now()) return false;
    return isSafe(tool, args, this.pool);
  }

  /** Gives a server that has had no call yet. */
  async restart(): Promise<void> {
    if (this.history.length === 0 && !this.#needsRestart) return;
    this.budget.require();
    const { line } = this;
    const startedAt = performance.now();
    await line
      .open(Math.min(line.isProcess ? 60_000 : this.timeoutMs, this.budget.longestWaitMs))
      .catch((error: unknown) => {
        this.budget.require();
        throw new ServerGone(errorText(error));
      });
    this.budget.excuse(performance.now() - startedAt);
    line.takeOutput();
    this.#needsRestart = false;
    this.#firstMarker = markerOf(this.#markers);
    this.history = [];
    this.pool.forgetWrites();
    await this.play(this.prelude);
    this.history = [];
  }

  /** Restarts a server that died or hung. */
  async recover(): Promise<void> {
    if (this.#needsRestart) await this.restart();
  }

  async call(tool: FuzzedTool, args: JsonObject): Promise<FuzzCall> {
    for (let pauseMs = 250; ; pauseMs *= 2) {
      const [call] = (await this.together([{ tool, args }])) as [FuzzCall];
      if (call.outcome !== "limited") return call;
      const [, count, unit = "s"] = /(?:in|after) (\d+(?:\.\d+)?) ?(ms|milli|m|s)?/i.exec(call.text) ?? [];
      const waitMs = Math.max(
        pauseMs,
        Number(count ?? 0) * (/^m[si]l?/i.test(unit) ? 1 : /^m/i.test(unit) ? 60_000 : 1000),
      );
      this.#paceMs = Math.min(this.#paceMs * 2 + 10, GENTLE_PAUSE_MS);
      if (waitMs > Math.min(MAX_BACK_OFF_MS, this.budget.leftMs)) {
        this.tally(tool).restsUntil = performance.now() + waitMs;
        return call;
      }
      await this.pause(waitMs);
      this.tally(tool).spentMs += waitMs;
    }
  }

  /** Sends them all before any is answered. */
  async together(requests: Request[]): Promise<FuzzCall[]> {
    await this.recover();
    const paceMs = requests.some(({ tool }) => tool.isOpenWorld) ? GENTLE_PAUSE_MS : this.#paceMs;
    if (paceMs > 0) await this.pause(paceMs);
    const sent = await Promise.allSettled(requests.map((request, index) => this.#send(request, index > 0)));
    return sent.map((each) => {
      if (each.status === "rejected") throw each.reason;
      return each.value;
    });
  }

  async pause(ms: number): Promise<void> {
    await this.line.linger(Math.min(ms, this.budget.longestWaitMs)).catch(() => {});
  }

  /** Waits for what the latest call may still do. Gives that call again if the server died or printed. */
  async aftermath(ms: number): Promise<FuzzCall | undefined> {
    const last = this.history.at(-1);
    if (!last || this.#needsRestart || !this.line.isProcess) return undefined;
    await this.pause(ms);
    this.budget.excuse(ms);
    const { loss } = this.line;
    const output = this.line.takeOutput();
    if (!loss && output.stray === undefined) return undefined;
    this.#needsRestart = Boolean(loss);
    const reply: ToolReply = loss ? replyOf(last.tool, { error: loss }) : { outcome: "refused", text: "" };
    const call = { ...last, ...reply, ...output, script: [last], durationMs: ms };
    this.onCall(call);
    return call;
  }

  /** Makes a script's calls again, with new markers, and with what each result gives in place of what it gave. */
  async play(script: FuzzStep[], until: (call: FuzzCall) => boolean = () => false): Promise<FuzzCall[]> {
    const renew = this.renewer();
    const calls: FuzzCall[] = [];
    for (let start = 0; start < script.length; ) {
      const count = script.slice(start + 1).findIndex(({ isOverlapping }) => !isOverlapping);
      const steps = script.slice(start, count < 0 ? undefined : start + 1 + count);
      const requests = steps.map((step) => ({ tool: step.tool, args: resolve(step, renew(step.args), calls) }));
      const [only] = requests as [Request];
      const made = requests.length > 1 ? await this.together(requests) : [await this.call(only.tool, only.args)];
      calls.push(...made.map((call, index) => ({ ...call, ...steps[index], args: call.args })));
      if (made.some(until) || this.#needsRestart) break;
      start += steps.length;
    }
    return calls;
  }

  /** Makes anew what a script's last step names, and gives that step's arguments. */
  async prepare(script: FuzzStep[]): Promise<JsonObject> {
    const renewed = this.renewer()(script.map(({ args }) => args));
    const calls: FuzzCall[] = [];
    for (const [index, step] of script.entries()) {
      const args = resolve(step, renewed[index] as JsonObject, calls);
      if (index === script.length - 1) return args;
      calls.push({ ...(await this.call(step.tool, args)), id: step.id });
    }
    return {};
  }

  /** Takes note of a call, also of one that was made elsewhere. */
  record(
    { tool, args }: Request,
    reply: ToolReply,
    more: Partial<FuzzCall>,
    script = this.#begin({ tool, args }),
  ): FuzzCall {
    const call = {
      ...(script.at(-1) as FuzzStep),
      ...reply,
      ...this.line.takeOutput(),
      script,
      durationMs: 0,
      ...more,
    };
    const isValid = isValidFor(tool, args);
    this.tally(tool).count(call, isValid);
    const isOld = (marker: string): boolean =>
      marker < this.#firstMarker && !this.history.some((step) => stringifyJson(step.args).includes(marker));
    if (this.history.length < 50) this.keepsState ||= markersIn(call.text.slice(0, 2000)).some(isOld);
    if (/silent|died|oversized/.test(call.outcome)) this.#needsRestart = true;
    else if (isValid) this.pool.learn(call);
    this.onCall(call);
    return call;
  }

  #begin({ tool, args }: Request, isOverlapping = false): FuzzStep[] {
    const step = { id: ++this.#lastId, tool, args, links: [], isOverlapping };
    const script = mergeScripts(this.context, this.pool.scriptOf(step));
    this.budget.calls++;
    const needs = script.slice(0, -1).map(stepOf);
    if (this.history.push({ ...stepOf(script.at(-1) as FuzzStep), needs }) > MAX_HISTORY) this.history.shift();
    return script;
  }

  async #send(request: Request, isOverlapping: boolean): Promise<FuzzCall> {
    const { budget, line } = this;
    budget.require();
    const script = this.#begin(request, isOverlapping);
    const { succeeded, slowestMs } = this.tally(request.tool);
    const suspicionMs = succeeded > 0 && !this.isPatient ? Math.max(SUSPICION_MS, slowestMs * 5) : Infinity;
    const wantedMs = Math.min(this.timeoutMs, suspicionMs);
    const waitMs = Math.min(wantedMs, budget.longestWaitMs);
    let hasProgress = false;
    const performed = await line.call(request.tool.name, request.args, waitMs, () => {
      hasProgress = true;
    });
    const reply = replyOf(request.tool, line.loss && "error" in performed ? { error: line.loss } : performed);
    const isSilent = reply.outcome === "silent";
    if (isSilent) budget.excuse(performed.durationMs);
    if (isSilent && waitMs < wantedMs) throw new Spent();
    if ("error" in performed && budget.isStopped) throw new Spent();
    const isBlocking = isSilent && !(await line.isAnswering());
    // Over HTTP, a dropped connection is no proof that the server is down.
    if (reply.outcome === "died" && !line.isProcess && (await line.isAnswering())) reply.outcome = "broken";
    // The trace of an exception may reach stderr just after the answer.
    if (
      reply.outcome === "refused" &&
      line.isProcess &&
      /^[^:]*(internal|executing tool|calling tool)[^:]*$/i.test(reply.text)
    )
      await this.pause(10);
    return this.record(request, reply, { durationMs: performed.durationMs, hasProgress, isBlocking }, script);
  }
}

/** A link whose source is gone, or gave nothing this time, leaves the value as it was. */
function resolve({ tool, links, args: before }: FuzzStep, args: JsonObject, earlier: FuzzCall[]): JsonObject {
  return links.reduce((filled, { at, from, key, nth }) => {
    const [source, field] = [earlier.find(({ id }) => id === from), fieldAt(tool, at)];
    const fact = source && worked(source) ? factsIn(source).filter((each) => each.key === key)[nth] : undefined;
    const value = fact && field && valueAt(before, at) !== undefined ? asTypeOf(field, fact.value) : undefined;
    return value === undefined ? filled : withValueAt(filled, at, value);
  }, args);
}
