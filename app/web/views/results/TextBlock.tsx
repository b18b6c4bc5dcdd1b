import { type ReactNode, useEffect, useMemo, useState } from "react";
import { tryParseJson } from "../../../../protocol/json/json.ts";
import { parseInSlices, SLICE_LENGTH } from "../../../../protocol/json/slices.ts";
import { JsonTree } from "../../kit/json/JsonTree.tsx";
import { LongText } from "../../kit/json/LongText.tsx";
import { Segmented } from "../../kit/ui/Tabs.tsx";
import { CopyButton, DownloadButton } from "../../kit/ui/transfer.tsx";
import { Block } from "./Block.tsx";
import { type FileSource, fileNameOf } from "./file-name.ts";
import { MAX_MARKDOWN_LENGTH, Markdown } from "./Markdown.tsx";

type View = "text" | "tree" | "markdown";

const LABELS = { text: "Text", tree: "Tree", markdown: "Markdown" };
const MARKDOWN_SIGNS = /^(#{1,6} \S|```|\|.+\|$|[-*] .+\n[-*] )|\*\*\S[^*\n]*\*\*|\]\(\S/m;

/** Lines that prose doesn't have: a definition, an import, a block's bracket, an assignment, a traceback, a diff. */
const CODE_SIGNS =
  /^[ \t]*((async )?(def|class|function|fn|func) \w+.*[:{]$|import [\w.{*]|from \S+ import |#!|#include|[})\]];?$|.*(\);|\{)$|[\w.]+ ?= ?\S|Traceback \(| )|^[ \t]+[\w-]+:( |$)/m;

export function TextBlock({ kind, text, uri, mimeType, facts = [] }: FileSource & { text: string }): ReactNode {
  const [chosen, setChosen] = useState<View>();
  const json = useJson(text);
  const isMarkdown = useMemo(() => looksLikeMarkdown(text, mimeType), [text, mimeType]);
  const isCode = useMemo(() => isMarkdown && !mimeType && looksLikeCode(text), [isMarkdown, text, mimeType]);
  const rich: View | undefined = json !== undefined ? "tree" : isMarkdown ? "markdown" : undefined;
  const usual = rich === "markdown" && isCode ? "text" : rich;
  const view = rich && (chosen ?? usual) !== "text" ? rich : "text";
  const options = rich && [rich, "text" as const].map((id) => ({ id, label: LABELS[id] }));
  const actions = (
    <>
      {options && <Segmented label="Show as" value={view} onChange={setChosen} options={options} />}
      <CopyButton label="Copy the text" text={text} />
      <DownloadButton
        label="Download the text"
        name={fileNameOf(uri ?? kind, mimeType ?? (json === undefined ? "text/plain" : "application/json"))}
        content={() => text}
      />
    </>
  );
  return (
    <Block kind={kind} facts={[uri, mimeType, ...facts]} actions={actions}>
      {view === "tree" && <JsonTree value={json} label="The text as JSON" />}
      {view === "markdown" && <Markdown text={text} />}
      {view === "text" && (text === "" ? <span className="muted">(empty)</span> : <LongText text={text} />)}
    </Block>
  );
}

function looksLikeMarkdown(text: string, mimeType: unknown): boolean {
  if (text.length > MAX_MARKDOWN_LENGTH) return false;
  return typeof mimeType === "string" ? /markdown/i.test(mimeType) : MARKDOWN_SIGNS.test(text);
}

/** A comment in source code reads as a heading, and rendering would eat its underscores, stars and indentation. */
function looksLikeCode(text: string): boolean {
  const outsideFences = text.split("```").filter((_, index) => index % 2 === 0);
  return CODE_SIGNS.test(outsideFences.join("\n"));
}

/** The object or array that a text holds, if any: at once for a short text, and a little later for a long one. */
function useJson(text: string): unknown {
  const mayBeJson = /^\s*[[{]/.test(text);
  const isLong = text.length > SLICE_LENGTH;
  const short = useMemo(() => (mayBeJson && !isLong ? tryParseJson(text) : undefined), [text, mayBeJson, isLong]);
  const [long, setLong] = useState<{ text: string; value: unknown }>();
  useEffect(() => {
    if (mayBeJson && isLong)
      parseInSlices(text).then(
        (value) => setLong({ text, value }),
        () => setLong(undefined),
      );
  }, [text, mayBeJson, isLong]);
  return long?.text === text ? long.value : short;
}
