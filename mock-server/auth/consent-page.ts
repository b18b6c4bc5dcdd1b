import { html } from "hono/html";
import { TEST_USER } from "./terms.ts";

/** What the user is asked. With `Accept: application/json` it is sent as it is, for a client that has no browser. */
export interface ConsentQuestion {
  client: string;
  redirectUri: string;
  resource: string;
  scopes: { name: string; meaning: string }[];
}

type Markup = ReturnType<typeof html>;

export function consentPage({ client, redirectUri, resource, scopes }: ConsentQuestion): Promise<Response> {
  const items = scopes.map(({ name, meaning }) => html`<li><code>${name}</code>: ${meaning}</li>`);
  return page(
    200,
    "Allow access?",
    html`<p><strong>${client}</strong> wants to use <code>${resource}</code> as <strong>${TEST_USER}</strong>.</p>
      <ul>${items}</ul>
      <p>You will be sent back to <code>${redirectUri}</code>.</p>
      <form method="post">
        <button name="decision" value="allow" autofocus>Allow</button>
        <button name="decision" value="deny">Deny</button>
      </form>`,
  );
}

/** For a request whose client or redirect URI can't be trusted, and which therefore isn't sent back. */
export function errorPage(problem: string): Promise<Response> {
  return page(400, "This sign-in can't go on", html`<p>${problem}</p>`);
}

async function page(status: number, title: string, content: Markup): Promise<Response> {
  const text = await html`<!doctype html>
<html lang="en">
  <meta charset="utf-8">
  <meta name="viewport" content="width=device-width, initial-scale=1">
  <title>${title}</title>
  <style>
    :root { color-scheme: light dark; font: 15px/1.5 system-ui, sans-serif }
    main { max-width: 30em; margin: 3em auto; padding: 0 1em; overflow-wrap: anywhere }
    button { font: inherit; padding: 0.3em 1.4em; margin-right: 0.5em }
  </style>
  <main>
    <h1>${title}</h1>
    ${content}
    <p><small>This is mcpscope's authorization server for tests. It has no passwords.</small></p>
  </main>
</html>`;
  const headers = {
    "Content-Type": "text/html; charset=utf-8",
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'",
    "Cache-Control": "no-store",
  };
  return new Response(String(text), { status, headers });
}
