// Walks a list in small pages, and holds that against the same list in one.
import { pickBy } from "../../../protocol/collections/records.ts";
import { canonicalJson, isObject, type JsonObject, stringifyJson } from "../../../protocol/json/json.ts";
import { clip } from "../../../protocol/text/format.ts";
import { type FuzzCall, worked } from "../call.ts";
import { argumentShapeOf, type FuzzedTool, isValidFor, type ToolField } from "../inputs/tool.ts";
import { plainVariations, vary } from "../inputs/variations.ts";
import { type Fact, factsIn } from "../learning/facts.ts";
import { asTypeOf, scoreOf } from "../learning/pool.ts";
import type { Symptom } from "../oracles/symptom.ts";
import { placesIn, withValueAt } from "../values.ts";
import { markersIn } from "../words.ts";
import { isRecorder, PAGE_SIZE, type SequenceBreach, type SequenceStage, type Trial } from "./stage.ts";

interface Pager {
  tool: FuzzedTool;
  /** What says where a page starts. */
  start: ToolField;
  size?: ToolField;
}

interface Walk {
  pages: FuzzCall[];
  end: "last page" | "never" | "unknown";
}

const MAX_PAGES = 40;
const THINGS = 7;
const NO_ITEM = /\b(pages?|cursor|next|more|total|showing|results?|offset|found|end of|no \w+)\b|:$|^\W*$/i;

export function pagingTrials(stage: SequenceStage): Trial[] {
  return stage.readers.flatMap((tool) => {
    const outer = tool.fields.filter(({ path }) => path.length === 1);
    const isNumber = (field: ToolField): boolean => argumentShapeOf(field, "integer", "number") !== undefined;
    const start = outer.find(
      (field) =>
        field.role === "cursor" ||
        (isNumber(field) && /^(offset|skip|start( index| at)?|page( number| index| no)?)$/.test(field.key)),
    );
    const size = outer.find((field) => isNumber(field) && PAGE_SIZE.test(field.key));
    if (!start) return [];
    const groundwork = stage.recipes.groundwork(tool);
    const filters = plainVariations(groundwork, 0).filter(
      (each) => each.length === 1 && each[0]?.[0] !== start && each[0]?.[0] !== size,
    );
    const plans = [
      { count: 2, filter: [] },
      ...(size
        ? [
            { count: 3, filter: [] },
            { count: 1, filter: [] },
          ]
        : []),
      ...filters.slice(0, 5).map((filter) => ({ count: 2, filter })),
    ];
    return plans.map(
      ({ count, filter }, index): Trial =>
        async () => {
          // By now the list may be too long to walk to its end.
          if (index === 0) await stage.caller.restart();
          const usual = await stage.recipes.argsFor(tool);
          const page = await stage.caller.call(tool, usual);
          const hasMore = topFacts(page).some(({ key, value }) => /cursor|next|more/.test(key) && value);
          const made =
            hasMore && !size ? [] : await stage.fill((size ? THINGS : 4 * THINGS) - itemsOf(page).length, tool);
          const args = vary(usual, groundwork.full, filter);
          if (!isValidFor(tool, args) || !stage.caller.mayCall(tool, args)) return undefined;
          const breach = await compare(stage, { tool, start, size }, args, count);
          return breach && { ...breach, calls: [...made, ...breach.calls] };
        },
    );
  });
}

async function compare(
  stage: SequenceStage,
  pager: Pager,
  usual: JsonObject,
  wanted: number,
): Promise<SequenceBreach | undefined> {
  const { tool, start, size } = pager;
  const range = size && argumentShapeOf(size, "integer", "number");
  const count = Math.max(wanted, range?.minimum.limit ?? 1);
  const sized = (value: number): JsonObject => (size ? withValueAt(usual, size.path, value) : usual);
  const found = (message: string, calls: FuzzCall[], expect: Symptom["expect"]): SequenceBreach => ({
    id: "paging",
    tool,
    message,
    calls,
    expect,
  });
  const inPages = size ? `In pages of ${count}` : "Page by page";

  const wholeArgs = sized(Math.min(range?.maximum.limit ?? 0, 100));
  const whole = await stage.caller.call(
    tool,
    start.isRequired ? wholeArgs : withValueAt(wholeArgs, start.path, undefined),
  );
  const all = itemsOf(whole);
  if (!worked(whole) || new Set(all).size < all.length) return undefined;
  const { pages, end } = await walk(stage, pager, sized(count), count, all[0]);
  const [first] = pages;
  // A list that changes by itself can't be compared, nor can pages that count something else than its items.
  if (
    !first ||
    String(itemsOf(await stage.again(whole))) !== String(all) ||
    !itemsOf(first).every((item) => all.includes(item) || !size)
  )
    return undefined;
  const last = pages.at(-1) as FuzzCall;

  const seen = new Set<string>();
  for (const [index, page] of pages.entries()) {
    const again = itemsOf(page).find((item) => seen.has(item));
    if (
      again !== undefined &&
      (page.data !== undefined ||
        String(itemsOf(page)) === String(itemsOf(first)) ||
        !pages.every((each) => itemsOf(each).includes(again)) ||
        pages.length === 2)
    ) {
      const how = end === "never" ? "never ends, and " : "";
      return found(
        `${inPages}, the list ${how}gives ${clip(again, 80)} again on page ${index + 1}.`,
        pages.slice(0, index + 1),
        { mayRefuse: true, text: { $not: patternOf(again) } },
      );
    }
    for (const item of itemsOf(page)) seen.add(item);
  }
  if (end === "never")
    return found(`${inPages}, the list never ends: an empty page still points to another.`, pages, {
      mayRefuse: true,
      text: { $not: { $matches: '(?i)(cursor|token)\\w*"?[:=] ?"?[^n"\\s]|more"?: ?true' } },
    });

  const reached = end === "last page" ? all.length : all.findLastIndex((item) => seen.has(item));
  const skipped = size ? all.slice(0, Math.max(0, reached)).findIndex((item) => !seen.has(item)) : -1;
  if (skipped >= 0) {
    const [item, page] = [all[skipped] as string, Math.floor(skipped / count)];
    const message = `${inPages}, the list skips ${clip(item, 80)}, which one large page has.`;
    const isCutShort = page >= pages.length;
    return found(message, pages.slice(0, page + 1), {
      text: isCutShort ? { $matches: '(?i)(cursor|token|next)\\w*"?[:=] ?"?[^n"\\s]|more"?: ?true' } : patternOf(item),
    });
  }
  const total = Number(topFacts(first).find(({ key }) => /^total( count| item| result)?$/.test(key))?.value);
  if (!size && end === "last page" && first.data !== undefined && seen.size < total)
    return found(`${inPages}, the list gives ${seen.size} items, and says that it has ${total}.`, pages, {
      text: { $not: { $equals: last.text } },
    });
  if (
    size &&
    first.data !== undefined &&
    itemsOf(first).length > count &&
    all.length > itemsOf(first).length &&
    itemsOf(first).length === count + 1
  )
    return found(`Asked for ${count} items, it gives ${count + 1}.`, [first], {
      text: { $not: patternOf(itemsOf(first)[count] as string) },
    });
  return undefined;
}

async function walk(
  stage: SequenceStage,
  { tool, start, size }: Pager,
  args: JsonObject,
  count: number,
  firstItem?: string,
): Promise<Walk> {
  const isPaged = start.key.startsWith("page") && start.role !== "cursor";
  const least = argumentShapeOf(start, "integer", "number")?.minimum;
  const stated =
    start.schema.annotations.default ?? (least && least.limit >= 0 ? least.limit + Number(least.exclusive) : undefined);
  const callAt = (at: unknown): Promise<FuzzCall> => stage.caller.call(tool, withValueAt(args, start.path, at));
  let at: unknown = start.role === "cursor" ? undefined : (stated ?? Number(isPaged));
  // Where the schema doesn't say whether pages count from 0 or 1, the list's first item does.
  if (
    isPaged &&
    stated === undefined &&
    !/\b(1|one)\b/.test(start.description) &&
    itemsOf(await callAt(1))[0] !== firstItem
  )
    at = 0;
  const pages: FuzzCall[] = [];
  const used = new Set<string>();
  for (let empty = 0; pages.length < MAX_PAGES; ) {
    used.add(String(at));
    const page = await callAt(at);
    if (!worked(page)) return { pages, end: "unknown" };
    const [items, facts] = [itemsOf(page), topFacts(page)];
    const more = facts.find(({ key }) => /^(has (more|next( page)?)|more)$/.test(key))?.value;
    const hasMore = more === undefined ? undefined : /^(true|yes)$/i.test(String(more));
    // Past its end, a numbered list may give its last page again.
    if (
      start.role !== "cursor" &&
      !hasMore &&
      items.length > 0 &&
      pages.length > 1 &&
      String(items) === String(itemsOf(pages.at(-1) as FuzzCall))
    )
      return { pages, end: "last page" };
    pages.push(page);
    empty = items.length === 0 ? empty + 1 : 0;
    if (hasMore === false) return { pages, end: "last page" };
    if (start.role === "cursor") {
      const cursors = facts.filter(
        (fact) =>
          scoreOf(tool, start, fact, tool) > 0 &&
          !/prev|start|before/.test(fact.key) &&
          !/^(null|none|)$/i.test(String(fact.value)),
      );
      const next =
        cursors.find(({ key }) => /next|end/.test(key)) ?? cursors.find(({ value }) => String(value) !== String(at));
      if (!next)
        return {
          pages,
          end:
            pages.length > 1 ||
            (page.data !== undefined && /cursor|token/i.test(tool.about) && !/\bid\b/i.test(start.description))
              ? "last page"
              : "unknown",
        };
      at = asTypeOf(start, next.value);
      // A feed gives a cursor to poll with when it has nothing new.
      const isFeed =
        items.length === 0 && !hasMore && (isRecorder(tool) || /poll|feed|tail|since|sync|\bnew\b/i.test(tool.about));
      if (isFeed || at === undefined) return { pages, end: "unknown" };
      if (used.has(String(at)) && items.length > 0) return { pages: [...pages, await callAt(at)], end: "never" };
      if (used.has(String(at))) return { pages, end: "never" };
    } else {
      const next = facts.find(({ key }) => key === `next ${start.key}`)?.value;
      const total = Number(facts.find(({ key }) => key === "total page")?.value);
      const isShort = items.length === 0 || (size && items.length < count && page.data === undefined);
      if ((isShort && !hasMore && !Number(next)) || (isPaged && pages.length >= total))
        return { pages, end: "last page" };
      at = Number(next) || Number(at) + (isPaged ? 1 : size ? count : items.length);
    }
    if (empty >= (start.role === "cursor" ? MAX_PAGES / 2 : 3)) return { pages, end: "never" };
  }
  return { pages, end: "unknown" };
}

/** Those about the page, and not about one of its items. */
function topFacts(page: FuzzCall): Fact[] {
  const data = isObject(page.data) ? pickBy(page.data, (value) => !Array.isArray(value)) : page.data && {};
  return factsIn({ data, text: page.text.length > 3000 ? page.text.slice(-3000) : page.text });
}

/** Each item by its id, or else as a whole. */
function itemsOf({ data, text }: FuzzCall): string[] {
  if (data === undefined)
    return text
      .split("\n")
      .filter((line) => !NO_ITEM.test(line) && !/^\s\s/.test(line))
      .map((line) => line.replace(/^\d+[.)] /, ""));
  const lists = [[[], data] as const, ...placesIn(data)].filter(
    ([path, value]) => Array.isArray(value) && path.every((key) => typeof key === "string"),
  );
  const [list = []] = lists
    .map(([, value]) => value as unknown[])
    .sort((a, b) => Number(isObject(b[0])) - Number(isObject(a[0])) || b.length - a.length);
  return list.map((item) =>
    isObject(item) && item.id !== undefined
      ? stringifyJson({
          id: item.id,
          ...(markersIn(stringifyJson(item))[0] && { with: markersIn(stringifyJson(item))[0] }),
        })
      : canonicalJson(item),
  );
}

/** Finds an item in a page's text. A marker is the same in every run, where an id may not be. */
function patternOf(item: string): { $matches: string } {
  const words = item.match(/[\p{L}\d]+/gu) ?? [];
  return {
    $matches:
      markersIn(item)[0] ??
      `\\b${words.slice(0, item.startsWith('{"id"') || !item.startsWith("{") ? 8 : 2).join("[^\\pL\\d]+")}\\b`,
  };
}
