import { lazy, type ReactNode, Suspense } from "react";
import { LongText } from "../json/LongText.tsx";
import "./results.css";

const RenderedMarkdown = lazy(() => import("./RenderedMarkdown.tsx"));

/** Parsing Markdown costs far more than showing text, and more than linearly in marks that nest. */
const MAX_LENGTH = 20_000;
const MAX_MARKS_IN_PARAGRAPH = 400;

export function canRenderMarkdown(text: string): boolean {
  if (text.length > MAX_LENGTH || /^[ \t>*+\-\d.)]{120}/m.test(text.replace(/-{3,}/g, ""))) return false;
  return text.split("\n\n").every((paragraph) => (paragraph.match(/[*_[\]~]/g)?.length ?? 0) <= MAX_MARKS_IN_PARAGRAPH);
}

/** Markdown from anyone: markup stays text, only `http(s)` links open, and a remote image waits for a click. */
export function Markdown({ text }: { text: string }): ReactNode {
  const plain = (
    <div className="markdown-source">
      <LongText text={text} />
    </div>
  );
  // Most descriptions are a plain sentence, and need no parser.
  if (!/[\n*_`#[<|~\\]|:\/\//.test(text) || !canRenderMarkdown(text)) return plain;
  return (
    <Suspense fallback={plain}>
      <RenderedMarkdown text={text} />
    </Suspense>
  );
}
