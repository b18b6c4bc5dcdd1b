import { type ReactNode, useState } from "react";
import { Redactor } from "../../../protocol/redact.ts";
import { configEntry, HOSTS } from "../../client/host-config/write.ts";
import { type ServerConfig, targetOf } from "../servers/config.ts";
import { knownSecrets } from "../servers/secrets.ts";
import { Button } from "../ui/Button.tsx";
import { Dialog } from "../ui/Dialog.tsx";
import { Checkbox, SelectField } from "../ui/Field.tsx";
import { copyText } from "../ui/transfer.tsx";

export default function ConfigEntryDialog({ config, onClose }: { config: ServerConfig; onClose(): void }): ReactNode {
  const [hostId, setHostId] = useState<(typeof HOSTS)[number]["id"]>(HOSTS[0].id);
  const [includeSecrets, setIncludeSecrets] = useState(false);
  const target = targetOf(config);
  const shown = includeSecrets ? target : new Redactor(knownSecrets(config)).target(target);
  const entry = configEntry(config.name, shown, hostId);
  return (
    <Dialog
      title="Copy as a config entry"
      onClose={onClose}
      footer={
        <Button variant="primary" icon="copy" onClick={() => copyText(entry).then(onClose)}>
          Copy
        </Button>
      }
    >
      <SelectField
        label="Host"
        hint={`It goes into ${HOSTS.find(({ id }) => id === hostId)?.file}.`}
        options={HOSTS}
        value={hostId}
        onChange={(id) => setHostId(id)}
      />
      <pre className="code-block">{entry}</pre>
      <Checkbox label="Include secrets" checked={includeSecrets} onChange={setIncludeSecrets} />
    </Dialog>
  );
}
