/** An MCP App: a page that its host runs in a frame, and that speaks JSON-RPC to the host by `postMessage`. */
export const FORECAST_VIEW = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<title>Forecast</title>
<style>
  :root { color-scheme: light dark; }
  body { margin: 0; padding: 12px; font: 14px system-ui, sans-serif; }
  h1 { margin: 0 0 8px; font-size: 16px; }
  ol { display: flex; gap: 12px; align-items: end; margin: 0 0 12px; padding: 0; list-style: none; }
  li { min-width: 56px; text-align: center; white-space: pre-line; }
  li div { margin-bottom: 4px; border-radius: 4px; background: #2563eb; }
</style>
<h1>Waiting for the forecast</h1>
<ol></ol>
<button disabled>One more day</button>
<script>
  const [heading, list, button] = ["h1", "ol", "button"].map((tag) => document.querySelector(tag));
  const waiting = new Map();
  let lastId = 0;
  let shown;

  const send = (message) => parent.postMessage({ jsonrpc: "2.0", ...message }, "*");
  const request = (method, params) =>
    new Promise((resolve) => {
      waiting.set(++lastId, resolve);
      send({ id: lastId, method, params });
    });

  function show(result) {
    shown = result?.structuredContent;
    heading.textContent = shown ? "Forecast for " + shown.city : "There is no forecast";
    button.disabled = !shown || shown.days.length >= 7;
    list.replaceChildren();
    for (const { day, celsius, sky } of shown?.days ?? []) {
      const item = list.appendChild(document.createElement("li"));
      item.appendChild(document.createElement("div")).style.height = (celsius + 6) * 3 + "px";
      item.append(celsius + " °C\\n" + sky + "\\nDay " + day);
    }
    send({ method: "ui/notifications/size-changed", params: { height: document.body.offsetHeight } });
  }

  function applyTheme(context) {
    if (context?.theme) document.documentElement.style.colorScheme = context.theme;
  }

  addEventListener("message", ({ source, data }) => {
    if (source !== parent) return;
    if (data.method === "ui/notifications/tool-result") show(data.params);
    else if (data.method === "ui/notifications/host-context-changed") applyTheme(data.params);
    else if (!data.method) waiting.get(data.id)?.(data.result);
    else if ("id" in data) send({ id: data.id, result: {} });
  });

  button.onclick = async () =>
    show(await request("tools/call", { name: "forecast", arguments: { city: shown.city, days: shown.days.length + 1 } }));

  const appInfo = { name: "forecast-view", version: "1.0.0" };
  request("ui/initialize", { appInfo, appCapabilities: {}, protocolVersion: "2026-01-26" }).then((host) => {
    applyTheme(host?.hostContext);
    send({ method: "ui/notifications/initialized", params: {} });
  });
</script>
</html>
`;
