import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer, type RequestListener } from "node:http";
import { createServer as createTlsServer, type ServerOptions } from "node:https";
import type { AddressInfo, Socket } from "node:net";
import { join } from "node:path";
import { getMimeType } from "hono/utils/mime";

export interface TestServer {
  origin: string;
  port: number;
  close(): Promise<void>;
}

export async function serveHttp(
  listener: RequestListener,
  { host = "127.0.0.1", tls }: { host?: "127.0.0.1" | "::1"; tls?: ServerOptions } = {},
): Promise<TestServer> {
  const server = tls ? createTlsServer(tls, listener) : createServer(listener);
  // `closeAllConnections` misses a socket that is still in its TLS handshake, and `close` would wait for it.
  const sockets = new Set<Socket>();
  server.on("connection", (socket: Socket) => sockets.add(socket.once("close", () => sockets.delete(socket))));
  await once(server.listen(0, host), "listening");
  const { port } = server.address() as AddressInfo;
  return {
    origin: `${tls ? "https" : "http"}://${host === "::1" ? "[::1]" : host}:${port}`,
    port,
    close() {
      for (const socket of sockets) socket.destroy();
      return new Promise((resolve) => server.close(() => resolve()));
    },
  };
}

/** A port that was ours a moment ago, and that nothing listens on now. */
export async function closedPort(): Promise<number> {
  const server = await serveHttp(() => {});
  await server.close();
  return server.port;
}

/** A static host with no back end, such as GitHub Pages. `basePath` begins and ends with a slash. */
export async function serveStatic(folder: string, basePath = "/"): Promise<TestServer & { url: string }> {
  const server = await serveHttp((request, response) => {
    const { pathname } = new URL(request.url ?? "/", "http://localhost");
    if (!pathname.startsWith(basePath)) return void response.writeHead(404).end();
    const file = join(folder, pathname.slice(basePath.length) || "index.html");
    readFile(file).then(
      (bytes) => response.writeHead(200, { "Content-Type": getMimeType(file) ?? "text/plain" }).end(bytes),
      () => response.writeHead(404).end(),
    );
  });
  return { ...server, url: server.origin + basePath };
}
