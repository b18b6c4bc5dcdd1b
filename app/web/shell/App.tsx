import { lazy, type ReactNode } from "react";
import { href, useRoute } from "../routing/route.ts";
import { ErrorBoundary } from "../ui/ErrorBoundary.tsx";
import logo from "../ui/logo.svg";
import { Toasts } from "../ui/toasts.tsx";
import "./shell.css";

const VIEWS = [
  { id: "inspect", label: "Inspect", View: () => null },
  { id: "conformance", label: "Conformance", View: lazy(() => import("../conformance/ConformanceView.tsx")) },
  { id: "mock", label: "Mock", View: lazy(() => import("../mock/MockView.tsx")) },
  { id: "learn", label: "Learn", View: lazy(() => import("../learn/LearnView.tsx")) },
] as const;

export function App(): ReactNode {
  const { path } = useRoute();
  const current = VIEWS.find((view) => view.id === path[0]) ?? VIEWS[0];
  return (
    <div className="pane">
      <header className="app-bar">
        <h1 className="row">
          <img src={logo} alt="" width="18" height="18" />
          mcpscope
        </h1>
        <nav className="app-views" aria-label="Views">
          {VIEWS.map((view) => (
            <a key={view.id} href={href([view.id])} aria-current={view === current ? "page" : undefined}>
              {view.label}
            </a>
          ))}
        </nav>
      </header>
      <main className="pane">
        <ErrorBoundary key={current.id} name={`The ${current.label} view`}>
          <current.View />
        </ErrorBoundary>
      </main>
      <Toasts />
    </div>
  );
}
