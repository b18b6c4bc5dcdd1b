import { once } from "node:events";
import { connect } from "node:net";
import { expect, test } from "vitest";
import { makeCertificate } from "./certificates.ts";
import { serveHttp } from "./http.ts";

test("closing a test server ends a connection whose TLS handshake is unfinished", async () => {
  const server = await serveHttp(() => {}, { tls: await makeCertificate() });
  const silent = connect(server.port, "127.0.0.1");
  await once(silent, "connect");
  // Connections are accepted in order, so a refused second one shows that the first has arrived.
  await expect(fetch(server.origin)).rejects.toThrow();
  await Promise.all([server.close(), once(silent, "close")]);
  expect(silent.destroyed).toBe(true);
});
