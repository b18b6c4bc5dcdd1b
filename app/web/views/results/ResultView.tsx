import { type ReactNode, useEffect, useMemo, useState } from "react";
import { dig, isObject, listOf, stringifyJson } from "../../../../protocol/json/json.ts";
import { stringifyInSlices } from "../../../../protocol/json/slices.ts";
import { ErrorCode, RpcError } from "../../../../protocol/mcp/jsonrpc.ts";
import type { Tool } from "../../../../protocol/mcp/messages.ts";
import { textsOf } from "../../../../protocol/mcp/result-text.ts";
import type { Revision } from "../../../../protocol/mcp/revisions.ts";
import { errorText } from "../../../../protocol/text/error-text.ts";
import { byteLength, clip, formatBytes, formatDuration } from "../../../../protocol/text/format.ts";
import { checkResultText, type ResultCheck, type ResultSubject } from "../../connections/judging/judging.ts";
import { LongText } from "../../kit/json/LongText.tsx";
import { textAt } from "../../kit/json/server-text.ts";
import { Badge } from "../../kit/ui/Badge.tsx";
import { Icon } from "../../kit/ui/Icon.tsx";
import { SafeLink } from "../../kit/ui/SafeLink.tsx";
import { Segmented } from "../../kit/ui/Tabs.tsx";
import { CopyButton, DownloadButton } from "../../kit/ui/transfer.tsx";
import { type Badged, blameBreaches, blameOutcome, type ShownOutcome } from "./blame.ts";
import { JsonBlock, type LinkFollower } from "./ContentBlocks.tsx";
import { FormattedResult } from "./FormattedResult.tsx";
import { TokenCount } from "./TokenCount.tsx";
import "./results.css";

interface ResultViewProps extends LinkFollower {
  method: string;
  outcome: ShownOutcome;
  durationMs?: number;
  tool?: Tool;
  /** The revision whose schema the result is held to. */
  revision?: Revision;
  label?: string;
  actions?: ReactNode;
  /** The tool's MCP Apps view. */
  app?: ReactNode;
  /** What the server logged meanwhile. It is shown if the request failed. */
  output?: ReactNode;
}

const MODES = [
  { id: "formatted", label: "Formatted" },
  { id: "raw", label: "Raw" },
] as const;

/** Larger JSON is left on one line, as it came: indenting it would take long and help nobody. */
const MAX_INDENTED_LENGTH = 2_000_000;
const MAX_COUNTED_LENGTH = 4_000_000;

export function ResultView(props: ResultViewProps): ReactNode {
  const { method, outcome, durationMs, tool, revision, label = "Result", actions, app, output, onFollowLink } = props;
  const [mode, setMode] = useState<"formatted" | "raw">("formatted");
  const isResult = "result" in outcome;
  const rpcError = !isResult && !outcome.isDeclined && outcome.error instanceof RpcError ? outcome.error : undefined;
  const received = useMemo(() => rpcError?.toJSON(), [rpcError]) ?? (isResult ? outcome.result : undefined);
  const subject = useMemo(
    () => ({ method, revision, outputSchema: tool?.outputSchema }),
    [method, revision, tool?.outputSchema],
  );
  const { json, bytes, check } = useExamination(received, isResult ? subject : undefined);
  const failure = blameOutcome(outcome);
  const breaches = check ? blameBreaches(check, subject, tool?.name) : [];
  const text = (): string => (json && json.length > MAX_INDENTED_LENGTH ? json : stringifyJson(received, 2));
  const texts = useMemo(() => (isResult ? countable(received) : []), [isResult, received]);
  const showsRaw = mode === "raw" && received !== undefined;

  return (
    <section className="result-view pane" aria-label={label}>
      <div className="toolbar">
        <span className="row grow result-facts" role="status">
          {[failure, breaches[0]].map(
            (blame) =>
              blame && (
                <Badge key={blame.label} tone={blame.tone}>
                  {blame.label}
                </Badge>
              ),
          )}
          {!failure && breaches.length === 0 && <Badge tone="ok">Success</Badge>}
          <span className="muted">
            <span className="truncate">
              {[durationMs !== undefined && formatDuration(durationMs), bytes !== undefined && formatBytes(bytes)]
                .filter(Boolean)
                .join(" · ")}
            </span>{" "}
            <TokenCount parts={texts} before="· " />
          </span>
        </span>
        {received !== undefined && (
          <>
            <Segmented label="Show as" value={mode} onChange={setMode} options={MODES} />
            <CopyButton label="Copy as JSON" text={text} />
            <DownloadButton label="Download as JSON" name="result.json" type="application/json" content={text} />
          </>
        )}
        {actions}
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <div className="scroll padded" tabIndex={0}>
        <div className="stack">
          {[failure, ...breaches].map((blame) => blame && <BlameNotice key={blame.message} {...blame} />)}
          {app && <div hidden={showsRaw}>{app}</div>}
          {showsRaw && json !== undefined && <LongText label="Raw JSON" text={text()} />}
          {!showsRaw && isResult && (
            <FormattedResult method={method} result={received} output={check?.output} onFollowLink={onFollowLink} />
          )}
          {rpcError?.code === ErrorCode.urlElicitationRequired && <PagesToVisit data={rpcError.data} />}
          {!showsRaw && rpcError?.data !== undefined && <JsonBlock kind="error data" value={rpcError.data} />}
          {failure && failure.tone !== "neutral" && output}
        </div>
      </div>
    </section>
  );
}

/** The text that a model would be given, unless it is far more than any model takes. */
function countable(result: unknown): string[] {
  const texts = isObject(result) ? textsOf(result) : [];
  return texts.reduce((sum, text) => sum + text.length, 0) > MAX_COUNTED_LENGTH ? [] : texts;
}

function BlameNotice({ tone, message, detail, fix }: Badged): ReactNode {
  return (
    <div className="notice" data-tone={tone} role="alert">
      <Icon name={tone === "danger" ? "error" : tone === "neutral" ? "info" : "warning"} />
      <div className="notice-text">
        <strong className="notice-title">{message}</strong>
        {detail && <pre className="long-text">{clip(detail, 4000)}</pre>}
        {fix && clip(fix, 4000)}
      </div>
    </div>
  );
}

function PagesToVisit({ data }: { data: unknown }): ReactNode {
  const pages = new Map(listOf(dig(data, "elicitations")).map((one) => [textAt(one, "url"), textAt(one, "message")]));
  return [...pages].slice(0, 10).map(
    ([url, message]) =>
      url && (
        <p key={url} className="wrapped">
          {clip(message ?? "", 2000)} <SafeLink href={url} />
        </p>
      ),
  );
}

interface Examination {
  of?: unknown;
  json?: string;
  bytes?: number;
  check?: ResultCheck;
}

/** Measures and checks a value after it has been drawn, since for a large one each step is a task of its own. */
function useExamination(value: unknown, subject: ResultSubject | undefined): Examination {
  const [examination, setExamination] = useState<Examination>({});
  useEffect(() => {
    if (value === undefined) return;
    let isWanted = true;
    const timer = setTimeout(async () => {
      const json = await stringifyInSlices(value);
      if (!isWanted) return;
      const measured = { of: value, json, bytes: byteLength(json) };
      setExamination(measured);
      if (!subject) return;
      const check = await checkResultText(subject, json).catch((error) => ({
        shape: [],
        output: { problems: [], unchecked: errorText(error) },
      }));
      if (isWanted) setExamination({ ...measured, check });
    });
    return () => {
      isWanted = false;
      clearTimeout(timer);
    };
  }, [value, subject]);
  return examination.of === value ? examination : {};
}
