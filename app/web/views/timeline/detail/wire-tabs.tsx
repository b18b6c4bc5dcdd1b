// The parts of the detail that show what crossed the wire, untouched.

import type { ReactNode } from "react";
import { recall } from "../../../../../protocol/collections/maps.ts";
import { stringifyJson } from "../../../../../protocol/json/json.ts";
import { byteLength, formatBytes, formatDuration } from "../../../../../protocol/text/format.ts";
import type { HeaderList } from "../../../../../protocol/transport/http.ts";
import type { HttpExchange } from "../../../../../protocol/wire/traffic.ts";
import { type EntryOf, payloadOf, type WireEntry } from "../../../../../protocol/wire/wire-log.ts";
import { LongText } from "../../../kit/json/LongText.tsx";
import type { Row } from "../rows.ts";
import { useLastRows } from "./last-rows.tsx";
import { requestHead, responseHead } from "./parts.ts";
import { Section } from "./Section.tsx";

export function HeaderTables({ http: { request, response, end } }: { http: HttpExchange }): ReactNode {
  return (
    <>
      <Section title="Request headers" copy={requestHead(request)}>
        <Facts facts={[[request.method, request.url], ...request.headers]} />
      </Section>
      <Section title="Response headers" copy={response && responseHead(response)}>
        {response && <Facts facts={[["Status", `${response.status} ${response.statusText}`], ...response.headers]} />}
        {!response && <p className="muted">{end ? `None came: ${end.error ?? end.outcome}` : "Waiting…"}</p>}
      </Section>
    </>
  );
}

function Facts({ facts }: { facts: HeaderList }): ReactNode {
  return (
    <dl className="detail-facts">
      {facts.map(([name, value], position) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: a header may come twice
        <div key={position}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

export function RawBodies({ row }: { row: Row }): ReactNode {
  const [shown, earlier] = useLastRows(row.entries.filter((entry) => rawTextOf(entry) !== ""));
  if (shown.length === 0) return <p className="detail-section muted">There is no body.</p>;
  return (
    <>
      {earlier}
      {shown.map((entry) => (
        <Raw key={entry.seq} title={rawTitleOf(entry)} entry={entry} since={row.first.at} />
      ))}
    </>
  );
}

export function Frames({ row, frames }: { row: Row; frames: EntryOf<"sse-frame">[] }): ReactNode {
  const [shown, earlier] = useLastRows(frames);
  const end = row.http?.end;
  return (
    <>
      {earlier}
      {shown.map((frame) => (
        <Raw key={frame.seq} title={frameTitleOf(frame)} entry={frame} since={row.first.at} />
      ))}
      {end?.unfinished && <Raw title="Unfinished frame" entry={end} since={row.first.at} />}
      {row.http && !end && <p className="detail-section muted">The stream is open. Frames appear as they arrive.</p>}
      {end?.error && <p className="detail-section muted">The stream broke off: {end.error}</p>}
    </>
  );
}

function Raw({ title, entry, since }: { title: string; entry: WireEntry; since: number }): ReactNode {
  const text = rawTextOf(entry);
  const notes = [
    entry.at > since && `+${formatDuration(entry.at - since)}`,
    formatBytes(sizeOf(entry, text)),
    entry.kind === "sse-frame" &&
      entry.chunks &&
      entry.chunks[1] > entry.chunks[0] &&
      `in ${entry.chunks[1] - entry.chunks[0] + 1} reads`,
    entry.kind === "stdio" && entry.unterminated && "no newline",
  ];
  return (
    <Section title={title} note={notes.filter(Boolean).join(" · ")} copy={text}>
      <LongText text={text} />
    </Section>
  );
}

const sizes = new WeakMap<WireEntry, number>();

function sizeOf(entry: WireEntry, text: string): number {
  return recall(sizes, entry, () => byteLength(text));
}

function rawTextOf(entry: WireEntry): string {
  if (entry.kind === "http-end") return entry.unfinished ?? "";
  if (entry.kind === "http-request" || entry.kind === "http-response" || "text" in entry || "raw" in entry)
    return payloadOf(entry);
  const { seq: _seq, at: _at, ...event } = entry;
  return stringifyJson(event, 2);
}

function rawTitleOf(entry: WireEntry): string {
  if (entry.kind === "http-request") return "Request body";
  if (entry.kind === "http-body") return "Response body";
  if (entry.kind === "http-end") return "Unfinished frame";
  if (entry.kind === "sse-frame") return "SSE frame";
  if (entry.kind === "app-message") return `From the ${entry.from}`;
  return entry.kind === "stdio" ? entry.stream : entry.kind.replaceAll("-", " ");
}

function frameTitleOf({ event, data, comments, id, retry }: EntryOf<"sse-frame">): string {
  if (data) return (event || "message").slice(0, 60);
  if (id !== undefined) return "id only";
  if (retry !== undefined) return "retry";
  return comments ? "comment" : "empty";
}
