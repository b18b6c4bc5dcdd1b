import { fileURLToPath } from "node:url";
import react from "@vitejs/plugin-react";
import { defineConfig } from "vitest/config";

const root = fileURLToPath(new URL(".", import.meta.url));
/** The build's folder. Tests read the same setting, so two builds can be compared side by side. */
const dist = process.env.MCPSCOPE_DIST ?? `${root}dist`;

export default defineConfig({
  root: `${root}app/web`,
  base: "./",
  plugins: [react()],
  builder: {},
  environments: {
    client: { build: { outDir: `${dist}/app`, emptyOutDir: true } },
    // Starting is most of what a one-off call costs. Node loads one small CommonJS file at a fraction of what forty
    // ES modules take, so the command has a build of its own, with all that a call needs in one chunk.
    cli: {
      resolve: { noExternal: true },
      build: {
        outDir: `${dist}/cli`,
        emptyOutDir: true,
        copyPublicDir: false,
        target: "node20",
        rolldownOptions: {
          input: { mcpscope: `${root}app/cli/main.ts` },
          output: {
            format: "cjs",
            entryFileNames: "[name].cjs",
            chunkFileNames: "[name]-[hash].cjs",
            minify: { compress: true, mangle: { keepNames: true } },
            codeSplitting: { groups: [{ name: "core", test: /app[\\/]cli[\\/]call\.ts$/ }] },
          },
        },
      },
    },
    node: {
      resolve: { noExternal: true, external: ["msw", "vitest"] },
      build: {
        outDir: `${dist}/node`,
        emptyOutDir: true,
        copyPublicDir: false,
        target: "node20",
        rolldownOptions: {
          input: {
            client: `${root}app/client/index.ts`,
            "client-node": `${root}app/client/node/index.ts`,
            server: `${root}mock-server/index.ts`,
            "server-node": `${root}mock-server/hosts/node/index.ts`,
            msw: `${root}mock-server/hosts/msw.ts`,
            check: `${root}app/conformance/index.ts`,
            vitest: `${root}app/conformance/vitest.ts`,
          },
        },
      },
    },
  },
  test: {
    root,
    projects: [
      { test: { name: "unit", root, include: ["{protocol,mock-server,app}/**/*.test.{ts,tsx}"], testTimeout: 30_000 } },
      { test: { name: "e2e", root, include: ["e2e/**/*.test.ts"], exclude: ["e2e/slow/**"], testTimeout: 60_000 } },
      { test: { name: "slow", root, include: ["e2e/slow/**/*.test.ts"], testTimeout: 300_000 } },
    ],
  },
});
