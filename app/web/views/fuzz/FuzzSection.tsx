import type { ReactNode } from "react";
import { isReadOnly } from "../../../../protocol/mcp/messages.ts";
import { formatCount } from "../../../../protocol/text/format.ts";
import { useList } from "../../connections/servers/lists.ts";
import { useStore } from "../../kit/state/store.ts";
import { Button } from "../../kit/ui/Button.tsx";
import { EmptyState } from "../../kit/ui/EmptyState.tsx";
import { Checkbox } from "../../kit/ui/Field.tsx";
import { Notice } from "../../kit/ui/Notice.tsx";
import { SignInPrompt } from "../auth/SignInPrompt.tsx";
import type { SectionProps } from "../workbench/section.ts";
import { FuzzResults } from "./FuzzResults.tsx";
import { changeFuzzing, fuzzingOf, startFuzzing } from "./fuzzing.ts";
import "./fuzz.css";

export default function FuzzSection({ server }: SectionProps): ReactNode {
  const fuzzing = useStore(fuzzingOf(server));
  const { stop, progress, report, error, signIn } = fuzzing;
  const listed = useList(server, "tools").data?.items ?? [];
  const writers = listed.filter((tool) => !isReadOnly(tool)).map(({ name }) => name);
  const chosen = writers.filter((name) => fuzzing.tools.includes(name));
  const choose = (tools: string[]): void => changeFuzzing(server, { tools });
  const numberBox = (label: string, key: "seed" | "seconds", placeholder: string): ReactNode => (
    <label className="row">
      {label}
      <input
        className="fuzz-number"
        inputMode="numeric"
        placeholder={placeholder}
        value={fuzzing[key]}
        onChange={({ target }) => changeFuzzing(server, { [key]: target.value.replace(/\D/g, "").slice(0, 6) })}
      />
    </label>
  );
  return (
    <>
      <div className="toolbar wrap">
        <Button
          variant={stop ? undefined : "primary"}
          icon={stop ? "stop" : "play"}
          onClick={stop ?? (() => startFuzzing(server, chosen))}
        >
          {stop ? "Stop" : "Start fuzzing"}
        </Button>
        {numberBox("Seed", "seed", "any")}
        {numberBox("Seconds", "seconds", "auto")}
        {stop && (
          <span className="muted truncate">
            {progress ? `${progress.stage}: ${formatCount(progress.calls, "call")}` : "Connecting…"}
          </span>
        )}
      </div>
      {stop && signIn && <SignInPrompt signIn={signIn} />}
      <div className="scroll stack fuzz">
        {writers.length > 0 && (
          <details>
            <summary>{`Also call: ${chosen.length} of ${formatCount(writers.length, "tool")} that may write`}</summary>
            <p className="muted">
              Each is called hundreds of times, also on data that is there. Use a test deployment.
            </p>
            <div className="row wrap">
              <Checkbox
                label="All"
                checked={chosen.length === writers.length}
                onChange={(on) => choose(on ? writers : [])}
              />
              {writers.map((name) => (
                <Checkbox
                  key={name}
                  label={<code>{name}</code>}
                  checked={chosen.includes(name)}
                  onChange={(on) => choose(on ? [...chosen, name] : chosen.filter((other) => other !== name))}
                />
              ))}
            </div>
          </details>
        )}
        {error && (
          <Notice tone="danger" title="The fuzzer couldn't run">
            <span className="wrapped">{error}</span>
          </Notice>
        )}
        {report && <FuzzResults server={server} report={report} />}
        {!report && !error && !stop && (
          <EmptyState title="Find bugs in this server's tools">
            Press Start fuzzing. It opens a connection of its own, and calls only the tools that are marked read-only,
            unless you allow more.
          </EmptyState>
        )}
      </div>
    </>
  );
}
