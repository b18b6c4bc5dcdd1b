import "./ui/base.css";
import "./ui/controls.css";
import "./ui/surfaces.css";
import { QueryClientProvider } from "@tanstack/react-query";
import { createRoot } from "react-dom/client";
import { findRelay } from "./relay/relay.ts";
import { startServers } from "./servers/start-up.ts";
import { App } from "./shell/App.tsx";
import { queryClient } from "./state/query-client.ts";
import { loadWorkspace } from "./workspace/workspace.ts";

async function start(root: HTMLElement): Promise<void> {
  await Promise.all([loadWorkspace(), findRelay()]);
  startServers();
  createRoot(root).render(
    <QueryClientProvider client={queryClient}>
      <App />
    </QueryClientProvider>,
  );
}

const root = document.getElementById("root");
if (root) void start(root);
