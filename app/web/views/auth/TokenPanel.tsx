import type { ReactNode } from "react";
import { errorText } from "../../../../protocol/text/error-text.ts";
import type { TokenInfo } from "../../../client/oauth/saved.ts";
import type { SignIn } from "../../connections/auth/sign-in.ts";
import { JsonTree } from "../../kit/json/JsonTree.tsx";
import { useNow } from "../../kit/state/use-now.ts";
import { Badge } from "../../kit/ui/Badge.tsx";
import { Button } from "../../kit/ui/Button.tsx";
import { toast } from "../../kit/ui/toasts.tsx";

export function TokenPanel({ token, actions }: { token: Partial<TokenInfo>; actions: SignIn["actions"] }): ReactNode {
  const { issuer, resource, clientId, scope, expiresAt, canRefresh, claims } = token;
  const facts = Object.entries({ Issuer: issuer, Resource: resource, Client: clientId, Scope: scope });
  const report = (error: unknown): void => toast(errorText(error), "danger");
  return (
    <section className="stack" aria-label="Token">
      <div className="row wrap">
        <h3 className="heading">Token</h3>
        <Expiry key={expiresAt} expiresAt={expiresAt} />
        <span className="grow" />
        {actions && canRefresh && (
          <Button icon="refresh" onClick={() => actions.refresh().catch(report)}>
            Refresh now
          </Button>
        )}
        {actions && <Button onClick={() => actions.signOut().catch(report)}>Sign out</Button>}
      </div>
      <dl className="auth-facts">
        {facts.map(([name, value]) => value !== undefined && <Fact key={name} name={name} value={value || "none"} />)}
        {expiresAt !== undefined && <Fact name="Expires" value={new Date(expiresAt).toLocaleString()} />}
        <Fact
          name={expiresAt === undefined ? "If it expires" : "After that"}
          value={canRefresh ? "refreshed by the next request" : "a new one is needed"}
        />
      </dl>
      <h3 className="heading">Claims, not verified</h3>
      {claims ? (
        <JsonTree value={claims} label="Claims" />
      ) : (
        <p className="muted">The token is not a JWT, so only its issuer can read it.</p>
      )}
    </section>
  );
}

export function Fact({ name, value }: { name: string; value: string }): ReactNode {
  return (
    <>
      <dt>{name}</dt>
      <dd>{value}</dd>
    </>
  );
}

function Expiry({ expiresAt }: { expiresAt?: number }): ReactNode {
  const now = useNow();
  if (expiresAt === undefined) return <Badge>No stated expiry</Badge>;
  const seconds = Math.ceil((expiresAt - now) / 1000);
  if (seconds <= 0) return <Badge tone="warn">Expired</Badge>;
  const [minutes, hours] = [Math.floor(seconds / 60), Math.floor(seconds / 3600)];
  return (
    <Badge tone="ok">Expires in {hours > 1 ? `${hours} h` : minutes > 1 ? `${minutes} min` : `${seconds} s`}</Badge>
  );
}
