import "./ui/base.css";
import "./ui/controls.css";
import "./ui/surfaces.css";
import { QueryClientProvider } from "@tanstack/react-query";
import { createRoot } from "react-dom/client";
import { App } from "./shell/App.tsx";
import { queryClient } from "./state/query-client.ts";
import { loadWorkspace } from "./workspace/workspace.ts";

async function start(root: HTMLElement): Promise<void> {
  await loadWorkspace();
  createRoot(root).render(
    <QueryClientProvider client={queryClient}>
      <App />
    </QueryClientProvider>,
  );
}

const root = document.getElementById("root");
if (root) void start(root);
