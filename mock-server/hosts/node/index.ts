export * from "../../index.ts";
export { type Listener, type ListenOptions, listen } from "./listen.ts";
export { serveStdio } from "./stdio.ts";
