import type { ReactNode } from "react";
import { dig, type JsonObject, objectAt } from "../../../../protocol/json/json.ts";
import { viewUriOf } from "../../../../protocol/mcp/apps.ts";
import type { Tool } from "../../../../protocol/mcp/messages.ts";
import { goTo } from "../../connections/servers/address.ts";
import type { OpenServer } from "../../connections/servers/open-server.ts";
import type { RequestRun } from "../../connections/servers/server-state.ts";
import { useStore } from "../../kit/state/store.ts";
import { IconButton } from "../../kit/ui/Button.tsx";
import { EmptyState } from "../../kit/ui/EmptyState.tsx";
import { ErrorBoundary } from "../../kit/ui/ErrorBoundary.tsx";
import { AppFrame } from "../apps/AppFrame.tsx";
import { ResultView } from "../results/ResultView.tsx";
import { revealEntry } from "../timeline/model-of.ts";
import { ServerOutput } from "../timeline/ServerOutput.tsx";
import { Running } from "./Running.tsx";

export interface RunResultProps {
  server: OpenServer;
  itemKey: string;
  tool?: Tool;
  /** Shows an answer that is not a method's result. */
  children?(answer: JsonObject, durationMs: number): ReactNode;
}

export function RunResult({ server, itemKey, tool, children }: RunResultProps): ReactNode {
  const run = useStore(server.runs)[itemKey];
  // The question's card would cover the bar, so it shows it instead.
  const isAsking = useStore(server.questions).length > 0;
  if (!run) return <EmptyState title="No result yet">Press Run. The form stays as it is.</EmptyState>;
  // A tool's view starts with the call, and shows its own loading state.
  const shown = run.outcome || viewUriOf(tool) ? run : run.previous;
  return (
    <>
      {!run.outcome && !isAsking && <Running run={run} />}
      <div className="pane run-result" aria-busy={shown !== run}>
        <ErrorBoundary name="The result" resetKey={shown?.id}>
          {children && shown?.outcome && "result" in shown.outcome
            ? children(shown.outcome.result, shown.durationMs ?? 0)
            : shown && <Outcome server={server} run={shown} tool={tool} />}
        </ErrorBoundary>
      </div>
    </>
  );
}

function Outcome({ server, run, tool }: { server: OpenServer; run: RequestRun; tool?: Tool }): ReactNode {
  const connection = useStore(server.connection);
  const { id, method, params, outcome, durationMs, seq } = run;
  const { client } = connection;
  const input = objectAt(params.arguments);
  const app = client && tool && viewUriOf(tool) && (
    <AppFrame runId={id} client={client} log={server.log} tool={tool} input={input} outcome={outcome} />
  );
  if (!outcome) return <div className="scroll padded">{app}</div>;
  return (
    <ResultView
      method={method}
      outcome={outcome}
      durationMs={durationMs}
      tool={tool}
      revision={connection.server?.revision}
      output={
        seq !== undefined &&
        // The error of a server that died quotes its stderr already.
        !dig(outcome, "error", "details", "exit") && (
          <ServerOutput log={server.log} seq={seq} durationMs={durationMs ?? 0} />
        )
      }
      onFollowLink={(uri) => goTo(server, "resources", uri)}
      actions={
        seq !== undefined && (
          <IconButton icon="arrow-right" label="Show in the timeline" onClick={() => revealEntry(server.log, seq)} />
        )
      }
      app={app}
    />
  );
}
