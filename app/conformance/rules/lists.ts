// Lists as wholes: their pages, and how they change.

import { dig } from "../../../protocol/json/json.ts";
import { briefly } from "../../../protocol/json/problem.ts";
import { ErrorCode } from "../../../protocol/mcp/jsonrpc.ts";
import { LIST_KINDS, LISTS, type ListKind, META } from "../../../protocol/mcp/messages.ts";
import { optionName } from "../../../protocol/option-names.ts";
import { isStream, resultOf } from "../../../protocol/wire/answers.ts";
import type { WireCall } from "../../../protocol/wire/traffic.ts";
import { answerText } from "../../driver/describe.ts";
import { keysOf, listKindOf, type PagedListing, pageOf, readPagedList } from "../../driver/lists.ts";
import type { Session } from "../../driver/session.ts";
import {
  about,
  breaks,
  fail,
  gotInstead,
  lowered,
  notApplicable,
  notChecked,
  type Outcome,
  pass,
  worstOf,
} from "../outcome.ts";
import { answersTo, isMadeUp, MADE_UP } from "../reading.ts";
import { type Rule, rule } from "../rule.ts";
import type { Subject } from "../run/subject.ts";
import { breaksCall, reported } from "./grounds.ts";
import { expectCode, NOUNS, STATELESS } from "./shared.ts";

export const LIST_METHODS = LIST_KINDS.map((kind) => LISTS[kind].method);
const SAME_NAMES = reported("Claude Code", "2026-02", "baguskto/threads-mcp/issues/2");
const OTHER_NAME = "another-client";
const PAGINATION = "server/utilities/pagination";

/** Runs a probe on each list that the server declares and serves. */
function forEachList(
  probe: (server: Subject, kind: ListKind, listing: PagedListing) => Promise<Outcome> | Outcome,
): Rule["probe"] {
  return async (server: Subject): Promise<Outcome> => {
    const outcomes: Outcome[] = [];
    for (const kind of LIST_KINDS) {
      const listing = await server.listing(kind);
      if (resultOf(listing.pages[0])) outcomes.push(await probe(server, kind, listing));
    }
    return worstOf(outcomes);
  };
}

function setOf(kind: ListKind, { items }: PagedListing): string {
  return keysOf(kind, items).sort().join("\n");
}

/** The page that was sent again, if a list runs in a circle. */
function isLooping(call: WireCall, seen: Set<unknown>): boolean {
  const page = pageOf(call);
  return page?.nextCursor !== undefined && (page.nextCursor === page.cursor || seen.has(page.nextCursor));
}

const invalidCursor = rule({
  id: "pagination/invalid-cursor",
  title: "A cursor that the server never issued gets -32602",
  level: "should",
  spec: `${PAGINATION}#error-handling`,
  fix: "Answer a cursor that the server can't read with the error -32602. If it never paginates, that is every cursor.",
  faults: ["ignore-bad-cursor"],
  yieldsTo: ["jsonrpc/envelope"],
  stage: "hazardous",
  probe: forEachList(
    async (server, kind) => void (await server.request(LISTS[kind].method, { cursor: `${MADE_UP}-cursor` })),
  ),
  onAnswer: answersTo(LIST_METHODS, (call) =>
    isMadeUp(call.params?.cursor)
      ? expectCode(call, ErrorCode.invalidParams, `${call.method} with a made-up cursor`)
      : undefined,
  ),
});

const stableCursors = rule({
  id: "pagination/stable-cursors",
  title: "A cursor that the server issued works, and works again",
  level: "should",
  spec: `${PAGINATION}#implementation-guidelines`,
  fix: "Put the position into the cursor itself, so that using it neither spends it nor depends on other requests.",
  faults: ["single-use-cursors"],
  yieldsTo: ["jsonrpc/envelope"],
  probe: forEachList(async (server, kind, { pages }) => {
    const fresh = pages.length > 1 ? pageOf(await server.request(LISTS[kind].method))?.nextCursor : undefined;
    if (fresh === undefined) return undefined;
    const ask = (): Promise<WireCall> => server.request(LISTS[kind].method, { cursor: fresh });
    const [first, second] = [await ask(), await ask()];
    const [before, after] = [first, second].map(
      (call) =>
        pageOf(call) &&
        keysOf(kind, pageOf(call)?.items ?? [])
          .sort()
          .join(),
    );
    return before === undefined || after === undefined || before === after
      ? undefined
      : fail(`One cursor of ${first.method} gave two different pages.`, "the same page", "another page", second, first);
  }),
  onAnswer: answersTo(LIST_METHODS, (call, { catalog }) => {
    const cursor = call.params?.cursor;
    // After a change to the list, the catalog holds nothing of it, and the cursor may rightly have lapsed.
    if (
      typeof cursor !== "string" ||
      !catalog.isIssuedCursor(cursor) ||
      catalog.count(listKindOf(call.method) as ListKind) === 0
    )
      return undefined;
    return resultOf(call)
      ? pass
      : gotInstead(`${call.method} with the server's own cursor`, "the next page", answerText(call));
  }),
});

const listEnds = rule({
  id: "pagination/ends",
  title: "Following `nextCursor` comes to an end",
  level: "advice",
  spec: `${PAGINATION}#response-format`,
  fix: "Start each page where its cursor says, and leave `nextCursor` out of the last one.",
  faults: ["endless-pages"],
  probe: forEachList((_, kind, { pages, isWhole }) => {
    const last = pages.at(-1) as WireCall;
    const isCut = !isWhole && pageOf(last) && !isLooping(last, new Set(pages.map(({ params }) => params?.cursor)));
    return isCut
      ? fail(
          `${LISTS[kind].method} had not ended after ${pages.length} pages.`,
          "a last page",
          "yet another cursor",
          last,
        )
      : undefined;
  }),
  onAnswer: answersTo(LIST_METHODS, (call, { memory }) => {
    const walks = memory(() => new Map<string, Set<unknown>>());
    const cursor = call.params?.cursor;
    const used = (cursor === undefined ? undefined : walks.get(call.method)) ?? new Set();
    if (!pageOf(call) || used.has(cursor) || isMadeUp(cursor)) return undefined;
    walks.set(call.method, used.add(cursor));
    return isLooping(call, used)
      ? breaksCall(
          fail(
            `The pages of ${call.method} run in a circle: the cursor ${briefly(pageOf(call)?.nextCursor)} comes again.`,
            "a new cursor, or none",
            "a cursor that was used before",
          ),
          call,
        )
      : pass;
  }),
});

function uniqueRule(kinds: ListKind[], definition: Parameters<typeof rule>[0]): Rule {
  return rule({
    ...definition,
    yieldsTo: ["pagination/ends"],
    onAnswer: answersTo(
      kinds.map((kind) => LISTS[kind].method),
      (call, { catalog }) => {
        const page = pageOf(call);
        if (!page) return undefined;
        const seen = new Set<string>();
        const isContinued = page.cursor !== page.nextCursor && catalog.isNextCursor(page.kind, page.cursor);
        const repeated = keysOf(page.kind, page.items).filter(
          (key) => seen.has(key) || !seen.add(key) || (isContinued && catalog.find(page.kind, key)),
        );
        const failures = [...new Set(repeated)].map((key) =>
          about(
            fail(`${call.method} has ${briefly(key)} twice.`, "each one once", `${briefly(key)} twice`),
            NOUNS[page.kind],
            key,
          ),
        );
        const outcome = worstOf([pass, ...failures]);
        return page.kind === "tools" ? breaks(outcome, SAME_NAMES) : outcome;
      },
    ),
  });
}

const sameOrder = rule({
  id: "tools/deterministic-order",
  title: "Tools are listed in the same order each time",
  level: "should",
  revisions: STATELESS,
  spec: "server/tools#capabilities",
  fix: "Sort the tools, or keep them in a list. A changing order defeats the caches of clients and models.",
  faults: ["shuffle-tools"],
  needs: "tools",
  async probe(server) {
    const first = await server.listing("tools");
    const order = ({ items }: PagedListing): string => keysOf("tools", items).join();
    for (let round = 0; round < (first.items.length > 4 ? 2 : 6) && first.isWhole; round++) {
      const again = await server.relist("tools");
      if (setOf("tools", again) !== setOf("tools", first)) return notChecked("The tools changed during the run.");
      if (order(again) !== order(first))
        return fail(
          "The same tools were listed in two different orders.",
          "one order",
          "two orders",
          again.pages[0],
          first.pages[0],
        );
    }
    return first.isWhole ? pass : undefined;
  },
});

const sameForAll = rule({
  id: "lists/same-for-every-connection",
  title: "A list doesn't depend on the connection, or on what was asked before",
  level: "must",
  revisions: STATELESS,
  spec: "server/tools#capabilities",
  fix: "Let a list depend on the request's credentials at most. Keep no state by connection or by client.",
  faults: ["list-varies-by-client"],
  stage: "disruptive",
  async probe(server) {
    const kinds = LIST_KINDS.filter((kind) => server.declares(LISTS[kind].capability));
    async function readAll(session: Session, name?: string): Promise<PagedListing[]> {
      const options = name ? { meta: { [META.clientInfo]: { name, version: "2.0.0" } } } : {};
      const listings: PagedListing[] = [];
      for (const kind of kinds)
        listings.push(
          await readPagedList(
            kind,
            (method, params) => session.request(method, params, options),
            server.wire.options.limits,
          ),
        );
      server.adopt(session);
      return listings;
    }
    const [now, other] = [await readAll(await server.session()), await readAll(await server.open(), OTHER_NAME)];
    const at = kinds.findIndex(
      (kind, index) =>
        now[index]?.isWhole && other[index]?.isWhole && setOf(kind, now[index]) !== setOf(kind, other[index]),
    );
    const kind = kinds[at];
    if (!kind) return kinds.length > 0 ? pass : undefined;
    // A list may change with time, but then a third reader would see neither of the first two again.
    const last = await server.open();
    const third = setOf(kind, (await readAll(last))[at] as PagedListing);
    const isNamedCall = server.toolRuns.some(({ isReadOnly }) => !isReadOnly);
    const isRevisited =
      third === setOf(kind, now[at] as PagedListing) ||
      (third === setOf(kind, await server.listing(kind)) && !isNamedCall);
    if (!isRevisited) return notChecked(`The answer to ${LISTS[kind].method} kept changing.`);
    // If one connection gets both lists, it is the client's name that counts, and acting on that is a SHOULD NOT.
    const isByName =
      setOf(kind, (await readAll(last, OTHER_NAME))[at] as PagedListing) === setOf(kind, other[at] as PagedListing) &&
      third === setOf(kind, now[at] as PagedListing);
    const failure = fail(
      `${LISTS[kind].method} gave two ${isByName ? "clients with different names" : "connections"} different items.`,
      "the same items",
      "other items",
      other[at]?.pages[0],
      now[at]?.pages[0],
    );
    return isByName ? lowered(failure, "should") : failure;
  },
});

const changesAnnounced = rule({
  id: "lists/changes-announced",
  title: "A server that declares `listChanged` says when a list changes",
  level: "should",
  spec: "server/tools#list-changed-notification",
  fix: "Send the list's `list_changed` notification whenever an item comes or goes.",
  faults: ["silent-list-change"],
  unseen: () => `No list changed during the run. Name a tool that changes one with ${optionName("calls")}.`,
  async probe(server) {
    const kinds = LIST_KINDS.filter(
      (kind) => kind !== "templates" && server.declares(`${LISTS[kind].capability}.listChanged`),
    );
    if (kinds.length === 0) return notApplicable("The server doesn't declare listChanged.");
    const session = await server.session();
    const isListening = session.opening
      ? server.transport !== "http" || (session.stream && isStream(session.stream) && !session.stream.end)
      : session.heard.some(({ method }) => method?.endsWith("/acknowledged"));
    const outcomes: Outcome[] = [];
    for (const kind of isListening ? kinds : []) {
      const [before, after] = [await server.listing(kind), await server.relist(kind)];
      const isSameSession = before.pages[0]?.request.conversation === session.conversation;
      if (!isSameSession || !before.isWhole || !after.isWhole || setOf(kind, before) === setOf(kind, after)) continue;
      const method = `notifications/${LISTS[kind].capability}/list_changed`;
      const isAnnounced = await server.wire.until(
        () => session.heard.some((message) => dig(message, "method") === method),
        server.wire.patienceMs,
      );
      outcomes.push(
        isAnnounced
          ? pass
          : fail(
              `The answer to ${LISTS[kind].method} changed, and no notification said so.`,
              method,
              "none",
              after.pages[0],
              before.pages[0],
            ),
      );
    }
    return worstOf(outcomes);
  },
});

export const LIST_RULES: Rule[] = [
  uniqueRule(["tools"], {
    id: "tools/unique-names",
    title: "No two tools have one name",
    level: { "2024-11-05": "advice", "2025-11-25": "should" },
    spec: { "2024-11-05": "server/tools#tool", "2025-11-25": "server/tools#tool-names" },
    fix: "Give each tool a name of its own, and let no two pages overlap.",
    faults: ["duplicate-tool"],
    needs: "tools",
  }),
  uniqueRule(["resources", "templates", "prompts"], {
    id: "lists/unique-items",
    title: "No resource, template or prompt is listed twice",
    level: "advice",
    spec: "server/prompts#prompt",
    fix: "Give each item a name or URI of its own, and let no two pages overlap.",
    faults: ["duplicate-prompt"],
  }),
  changesAnnounced,
  invalidCursor,
  stableCursors,
  listEnds,
  sameOrder,
  sameForAll,
];
