// MCP Apps: the views that tools name, as far as a server's side goes.

import type { JsonObject } from "../../../protocol/json/json.ts";
import { dig, isObject, stringifyJson } from "../../../protocol/json/json.ts";
import { briefly } from "../../../protocol/json/problem.ts";
import { APP_MIME_TYPE, DOMAIN_KINDS, namedViewOf, viewUriOf } from "../../../protocol/mcp/apps.ts";
import { LATEST_HANDSHAKE_REVISION, revisionsWith } from "../../../protocol/mcp/revisions.ts";
import { excerpt } from "../../../protocol/text/format.ts";
import { isAnswered, resultOf } from "../../../protocol/wire/answers.ts";
import type { WireCall } from "../../../protocol/wire/traffic.ts";
import { answerText, nameOf, textOf } from "../../driver/describe.ts";
import type { Outcome } from "../outcome.ts";
import { about, breaks, fail, gotInstead, lowered, notApplicable, notChecked, pass, worstOf } from "../outcome.ts";
import { answersTo, finalResultOf, objectsIn } from "../reading.ts";
import type { Rule } from "../rule.ts";
import { rule } from "../rule.ts";
import type { Subject } from "../run/subject.ts";
import { APPS_SDK, breaksCall } from "./grounds.ts";
import { unlessInternal } from "./shared.ts";
import { eachTool, failTool } from "./tool-listings.ts";

const PAGE = "https://github.com/modelcontextprotocol/ext-apps/blob/main/specification/2026-01-26/apps.mdx";
const MAX_VIEWS = 20;
/** The first revision in which a tool has `_meta`. */
const revisions = revisionsWith("itemMeta");

interface View {
  uri: string;
  tools: string[];
  call: WireCall;
}

/** Reads each view once in a revision, as a host would. A server need not list them. */
function readViews(server: Subject): Promise<View[]> {
  return server.once(`views ${server.revision}`, async () => {
    let views = await readViewsOf(server, await server.list("tools"));
    // Before 2026-07-28 the extension is no part of the usual handshake, which some servers would refuse for it.
    if (views.length === 0 && server.revision === LATEST_HANDSHAKE_REVISION && server.declares("resources"))
      await server.asClient("apps", async () => {
        views = await readViewsOf(server, (await server.relist("tools")).items);
      });
    return views;
  });
}

async function readViewsOf(server: Subject, tools: JsonObject[]): Promise<View[]> {
  const views: View[] = [];
  for (const uri of [...new Set(tools.flatMap((tool) => viewUriOf(tool) ?? []))].slice(0, MAX_VIEWS)) {
    const names = tools.filter((tool) => viewUriOf(tool) === uri).map(({ name }) => textOf(name));
    views.push({ uri, tools: names, call: await server.request("resources/read", { uri }, { mayIgnore: true }) });
  }
  return views;
}

/** Judges the contents of each view that is read. */
function eachView(judge: (contents: JsonObject, name: string) => Outcome): Pick<Rule, "stage" | "probe" | "onAnswer"> {
  return {
    stage: "disruptive",
    probe: async (server) => void (await readViews(server)),
    onAnswer: answersTo("resources/read", (call, { catalog }) => {
      const uri = textOf(call.params?.uri);
      // Other conventions use the scheme too, so only what a tool names as its view is one.
      if (!uri.startsWith("ui://") || !catalog.items("tools").some((tool) => viewUriOf(tool) === uri)) return undefined;
      const [contents] = objectsIn(finalResultOf(call)?.contents);
      return contents && judge(contents, `The view ${briefly(uri)}`);
    }),
  };
}

export const APP_RULES: Rule[] = [
  rule({
    id: "apps/tool-metadata",
    title: "A tool's `_meta.ui` has a `ui://` address, a list as `visibility`, and nothing that belongs to the view",
    level: "must",
    revisions,
    spec: `${PAGE}#resource-discovery`,
    fix: 'Write `_meta.ui` like `{ "resourceUri": "ui://shop/cart.html", "visibility": ["model", "app"] }`.',
    faults: ["view-at-https"],
    needs: "tools",
    onAnswer: eachTool((tool) => {
      const [named, ui] = [namedViewOf(tool), dig(tool, "_meta", "ui")];
      if (named !== undefined && !viewUriOf(tool))
        return breaks(failTool(tool, `names the view ${briefly(named)}`, "a ui:// address"), APPS_SDK);
      const visibility = dig(ui, "visibility") ?? [];
      if (!Array.isArray(visibility) || visibility.some((each) => each !== "model" && each !== "app"))
        return failTool(
          tool,
          `has the visibility ${excerpt(stringifyJson(visibility))}`,
          'a list of "model" and "app"',
        );
      const misplaced = ["csp", "permissions"].find((key) => dig(ui, key) !== undefined);
      if (!misplaced) return pass;
      const failure = failTool(tool, `has ${misplaced} in its _meta.ui, where hosts ignore it`, "that on the view");
      return lowered({ ...failure, fix: "Move it to `_meta.ui` of the view's contents." }, "advice");
    }),
  }),
  rule({
    id: "apps/view-exists",
    title: "The view that a tool names can be read",
    level: "must",
    revisions,
    spec: `${PAGE}#behavior`,
    fix: "Register a resource under that very address, or correct the tool's `_meta.ui.resourceUri`.",
    faults: ["missing-view"],
    needs: "tools",
    yieldsTo: ["resources/read-result", "capabilities/honoured", "jsonrpc/envelope"],
    stage: "disruptive",
    async probe(server) {
      const outcomes = (await readViews(server)).flatMap(({ uri, tools, call }) => {
        const contents = resultOf(call)?.contents;
        if (resultOf(call) && !(Array.isArray(contents) && contents.length === 0)) return pass;
        const actual = resultOf(call) ? "no contents" : answerText(call);
        if (!isAnswered(call)) return notChecked(`${nameOf(call)} got ${actual}.`);
        return tools.map((name) => {
          const failure = gotInstead(
            `The tool ${briefly(name)} names the view ${briefly(uri)}, and reading that`,
            "its HTML",
            actual,
            call,
          );
          return about(breaksCall(unlessInternal(call, failure), call), "tool", name);
        });
      });
      return outcomes.length > 0 ? worstOf(outcomes) : notApplicable("No tool names a view.");
    },
  }),
  rule({
    id: "apps/view-type",
    title: `A view is of the type \`${APP_MIME_TYPE}\``,
    level: "must",
    revisions,
    spec: `${PAGE}#content-requirements`,
    fix: `Give the contents that \`resources/read\` returns the \`mimeType\` \`${APP_MIME_TYPE}\`.`,
    faults: ["view-as-plain-html"],
    needs: "tools",
    ...eachView(({ mimeType }, name) => {
      if (textOf(mimeType).replaceAll(" ", "") === APP_MIME_TYPE) return pass;
      const actual = mimeType === undefined ? "no mimeType" : `the type ${briefly(mimeType)}`;
      return fail(`${name} has ${actual}, so hosts need not show it.`, APP_MIME_TYPE, actual);
    }),
  }),
  rule({
    id: "apps/view-csp",
    title: "A view's `csp` has lists of origins, under the names that hosts read",
    level: "advice",
    revisions,
    spec: `${PAGE}#ui-resource-format`,
    fix: `List origins under ${DOMAIN_KINDS.map((key) => `\`${key}\``).join(", ")}. Hosts block all else.`,
    faults: ["csp-in-snake-case"],
    needs: "tools",
    ...eachView((contents, name) => {
      const csp = dig(contents, "_meta", "ui", "csp") ?? {};
      if (!isObject(csp)) return fail(`${name} has ${briefly(csp)} as its csp.`, "an object", briefly(csp));
      const isList = (value: unknown): boolean =>
        Array.isArray(value) && value.every((each) => typeof each === "string");
      const bad = Object.keys(csp).find((key) => !DOMAIN_KINDS.some((kind) => kind === key) || !isList(csp[key]));
      if (bad === undefined) return pass;
      const actual = DOMAIN_KINDS.some((kind) => kind === bad)
        ? `${bad} is no list of origins`
        : `${briefly(bad)} means nothing to hosts`;
      return fail(`${name} has a csp in which ${actual}.`, "lists of origins", actual);
    }),
  }),
];
