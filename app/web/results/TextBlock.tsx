import { type ReactNode, useMemo, useState } from "react";
import { tryParseJson } from "../../../protocol/json.ts";
import { JsonTree } from "../json/JsonTree.tsx";
import { LongText } from "../json/LongText.tsx";
import { Segmented } from "../ui/Tabs.tsx";
import { CopyButton, DownloadButton } from "../ui/transfer.tsx";
import { Block } from "./Block.tsx";
import { fileNameOf, type Source } from "./file-name.ts";
import { canRenderMarkdown, Markdown } from "./Markdown.tsx";

type View = "text" | "tree" | "markdown";

const LABELS = { text: "Text", tree: "Tree", markdown: "Markdown" };
/** Longer JSON is parsed only when the tree is asked for. */
const MAX_EAGER_JSON = 1_000_000;
const MARKDOWN_SIGNS = /^(#{1,6} \S|```|\|.+\|$|[-*] .+\n[-*] )|\*\*\S[^*\n]*\*\*|\]\(\S/m;

export function TextBlock({ kind, text, uri, mimeType, facts = [] }: Source & { text: string }): ReactNode {
  const [chosen, setChosen] = useState<View>();
  const isParsed = /^\s*[[{]/.test(text) && (text.length <= MAX_EAGER_JSON || chosen === "tree");
  const json = useMemo(() => (isParsed ? tryParseJson(text) : undefined), [text, isParsed]);
  const rich = useMemo(
    () => richViewOf(text, mimeType, isParsed ? json !== undefined : undefined),
    [text, mimeType, isParsed, json],
  );
  const isDeferred = rich === "tree" && !isParsed;
  const view = rich && chosen !== "text" && !isDeferred ? rich : "text";
  const options = rich && [rich, "text" as const].map((id) => ({ id, label: LABELS[id] }));
  const actions = (
    <>
      {options && <Segmented label="Show as" value={view} onChange={setChosen} options={options} />}
      <CopyButton label="Copy the text" text={text} />
      {uri !== undefined && (
        <DownloadButton
          label="Download the text"
          name={fileNameOf(uri, mimeType ?? "text/plain")}
          content={() => text}
        />
      )}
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

function richViewOf(text: string, mimeType: unknown, isJson: boolean | undefined): View | undefined {
  if (isJson ?? /^\s*[[{]/.test(text)) return "tree";
  if (!canRenderMarkdown(text)) return undefined;
  const isMarkdown = typeof mimeType === "string" ? /markdown/i.test(mimeType) : MARKDOWN_SIGNS.test(text);
  return isMarkdown ? "markdown" : undefined;
}
