// Sends any text on the connection, well-formed or not.

import type { ReactNode } from "react";
import {
  dig,
  isObject,
  type JsonObject,
  listOf,
  objectAt,
  stringifyJson,
  tryParseJson,
} from "../../../../protocol/json/json.ts";
import { isAnswer, kindOf, RpcError } from "../../../../protocol/mcp/jsonrpc.ts";
import { methodsOf } from "../../../../protocol/schemas/methods.ts";
import { formatCount, formatDuration } from "../../../../protocol/text/format.ts";
import type { Client } from "../../../client/index.ts";
import type { RawReply } from "../../../client/raw.ts";
import { useDraft } from "../../connections/servers/drafts.ts";
import type { OpenServer } from "../../connections/servers/open-server.ts";
import { startRun } from "../../connections/servers/runs.ts";
import type { RunOutcome } from "../../connections/servers/server-state.ts";
import { CodeEditor } from "../../kit/editor/CodeEditor.tsx";
import { JsonTree } from "../../kit/json/JsonTree.tsx";
import { useStore } from "../../kit/state/store.ts";
import { Badge } from "../../kit/ui/Badge.tsx";
import { EmptyState } from "../../kit/ui/EmptyState.tsx";
import { Notice } from "../../kit/ui/Notice.tsx";
import { CopyButton } from "../../kit/ui/transfer.tsx";
import { PairsEditor } from "../connect/PairsEditor.tsx";
import { useDock } from "../layout/dock.ts";
import { Split } from "../layout/Split.tsx";
import SaveRequestButton from "../saved/SaveRequestButton.tsx";
import { RunForm } from "../workbench/RunForm.tsx";
import { RunResult } from "../workbench/RunResult.tsx";
import type { SectionProps } from "../workbench/section.ts";
import { afterSending, COMPOSER_KEY, type Composed, readComposed, withFreshId, writeComposed } from "./draft.ts";

const EXAMPLE_PARAMS: Record<string, JsonObject> = {
  "tools/call": { name: "", arguments: {} },
  "prompts/get": { name: "", arguments: {} },
  "resources/read": { uri: "" },
  "resources/subscribe": { uri: "" },
  "resources/unsubscribe": { uri: "" },
  "completion/complete": { ref: { type: "ref/prompt", name: "" }, argument: { name: "", value: "" } },
  "logging/setLevel": { level: "debug" },
  "subscriptions/listen": { notifications: { toolsListChanged: true } },
  "tasks/get": { taskId: "" },
  "tasks/result": { taskId: "" },
  "tasks/cancel": { taskId: "" },
};

export default function Composer({ server }: SectionProps): ReactNode {
  const { client, server: about } = useStore(server.connection);
  const [draft] = useDraft(server, COMPOSER_KEY);
  const composed = readComposed(draft) ?? { text: "", headers: [] };
  const { text, headers } = composed;
  const change = (part: Partial<Composed>): void => writeComposed(server, { ...composed, ...part });
  const message = tryParseJson(text);
  const kind = Array.isArray(message) ? "batch" : kindOf(message);
  const method = String(dig(message, "method"));
  const params = objectAt(message, "params");
  const run = useStore(server.runs)[COMPOSER_KEY];
  // A saved request expects this answer, so it must be the answer to what the editor holds now.
  const isCurrent = stringifyJson(run?.params) === stringifyJson({ method, params });

  function send(): void {
    const extra = Object.fromEntries(headers.filter(([name]) => name.trim() !== ""));
    // On stdio a line break ends a message. Text that isn't JSON keeps its breaks, which may be the point of it.
    const sent = about?.transport === "stdio" && message !== undefined ? text.replace(/[\r\n][\t ]*/g, "") : text;
    if (client) change({ text: afterSending(server, client, text) });
    void startRun(server, COMPOSER_KEY, {
      method: "",
      params: { method, params },
      text: [sent, ...Object.values(extra)].join("\n"),
      unlisted: true,
      send: async (connected, { signal }) => ({ ...(await connected.sendRaw(sent, { headers: extra, signal })) }),
    });
  }

  const form = (
    <RunForm
      server={server}
      itemKey={COMPOSER_KEY}
      onRun={send}
      controls={
        <>
          <span className="grow" />
          {kind === "request" && (
            <SaveRequestButton
              method={method}
              params={params}
              outcome={isCurrent ? answerIn(run?.outcome) : undefined}
            />
          )}
        </>
      }
    >
      <div className="row">
        <h2 className="grow">Send anything</h2>
        <select
          aria-label="Start from a method"
          value=""
          disabled={!client}
          onChange={({ target }) => client && change({ text: example(server, client, target.value), headers: [] })}
        >
          <option value="">Start from a method…</option>
          {about &&
            methodsOf(about.revision, "client", "request").map((method) => <option key={method}>{method}</option>)}
        </select>
      </div>
      <CodeEditor label="Message" language="json" value={text} onChange={(next) => change({ text: next })} />
      {kind === "invalid" && text.trim() !== "" && (
        <Notice tone="warn">This is not {message === undefined ? "JSON" : "JSON-RPC"}. It is sent as it is.</Notice>
      )}
      {about?.transport !== "stdio" && (
        <PairsEditor
          legend="Headers, over the connection's own. An empty value drops one."
          noun="Header"
          placeholders={["Name", "Value"]}
          value={headers}
          onChange={(next) => change({ headers: next })}
        />
      )}
    </RunForm>
  );
  const result = (
    <RunResult server={server} itemKey={COMPOSER_KEY}>
      {(answer, durationMs) => <RawAnswer answer={answer} durationMs={durationMs} />}
    </RunResult>
  );
  const direction = useDock() === "right" ? "column" : "row";
  return <Split id="request" label="Resize the result" direction={direction} size="50%" first={form} second={result} />;
}

/** The JSON-RPC answer among the messages that came back. */
function answerIn(outcome: RunOutcome | undefined): RunOutcome | undefined {
  const answer = listOf(dig(outcome, "result", "messages")).find((one) => isAnswer(kindOf(one)));
  const [result, error] = [dig(answer, "result"), dig(answer, "error")];
  if (error !== undefined) return { error: RpcError.received(error) };
  return isObject(result) ? { result } : undefined;
}

function example(server: OpenServer, client: Client, method: string): string {
  return withFreshId(server, client, client.prepare(method, EXAMPLE_PARAMS[method]).message);
}

function RawAnswer({ answer, durationMs }: { answer: JsonObject; durationMs: number }): ReactNode {
  const { status, messages } = answer as JsonObject & RawReply;
  const shown = messages.length === 1 ? messages[0] : messages;
  return (
    <section className="pane" aria-label="Result">
      <div className="toolbar">
        {status !== undefined && <Badge tone={status < 400 ? "ok" : "danger"}>HTTP {status}</Badge>}
        {messages.some((message) => kindOf(message) === "error") && <Badge tone="danger">JSON-RPC error</Badge>}
        <span className="grow muted">
          {formatCount(messages.length, "message")} · {formatDuration(durationMs)}
        </span>
        <CopyButton label="Copy the answer" text={() => stringifyJson(shown, 2)} />
      </div>
      {messages.length === 0 ? (
        <EmptyState title="No message came back">The timeline has every byte that did.</EmptyState>
      ) : (
        <div className="scroll padded">
          <JsonTree label="Answer" value={shown} />
        </div>
      )}
    </section>
  );
}
