import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { isReadOnly } from "../../../../protocol/mcp/messages.ts";
import { errorText } from "../../../../protocol/text/error-text.ts";
import type { OpenServer } from "../../connections/servers/open-server.ts";
import { type Store, useStore } from "../../kit/state/store.ts";
import { Button } from "../../kit/ui/Button.tsx";
import { Dialog } from "../../kit/ui/Dialog.tsx";
import { Checkbox } from "../../kit/ui/Field.tsx";
import type { RunSettings } from "./runs.ts";

interface CallsDialogProps {
  server: OpenServer;
  settings: Store<RunSettings>;
  onClose(): void;
}

export function CallsDialog({ server, settings, onClose }: CallsDialogProps): ReactNode {
  const { callsReadOnly, alsoCalls } = useStore(settings);
  const { client } = useStore(server.connection);
  const tools = useQuery({
    queryKey: ["conformance", server.id, "tools"],
    queryFn: () => client?.listTools() ?? [],
    enabled: client !== undefined,
    staleTime: 0,
  });
  const listed = (tools.data ?? []).filter((tool) => !isReadOnly(tool)).map(({ name }) => String(name));
  const names = [...new Set([...listed, ...alsoCalls])];
  const change = (changed: Partial<RunSettings>): void => settings.update((current) => ({ ...current, ...changed }));
  return (
    <Dialog
      title="Tools that the check may call"
      onClose={onClose}
      footer={
        <Button variant="primary" onClick={onClose}>
          Done
        </Button>
      }
    >
      <div className="stack">
        <Checkbox
          label="Call the tools annotated as read-only"
          checked={callsReadOnly}
          onChange={(checked) => change({ callsReadOnly: checked })}
        />
        <p className="muted">
          {!client && "Connect to this server in the Inspect view to choose among its other tools."}
          {tools.error && errorText(tools.error)}
          {client &&
            names.length > 0 &&
            "These may change things. Each that you tick is called with arguments made from its schema."}
        </p>
        {names.map((name) => (
          <Checkbox
            key={name}
            label={<code>{name}</code>}
            disabled={!callsReadOnly}
            checked={callsReadOnly && alsoCalls.includes(name)}
            onChange={(checked) =>
              change({ alsoCalls: checked ? [...alsoCalls, name] : alsoCalls.filter((other) => other !== name) })
            }
          />
        ))}
      </div>
    </Dialog>
  );
}
