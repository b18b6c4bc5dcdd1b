import { expect, test } from "vitest";
import { createServer } from "../server.ts";
import { createHandler } from "../transports/http/handler.ts";
import { findFault } from "./registry.ts";
import { Switchboard } from "./switchboard.ts";

test.each(["latency", "redirect-to-slash"])("with %s on, an endless body is refused at the limit", async (id) => {
  const server = createServer({ name: "small", version: "1" }, { limits: { maxBodyBytes: 10_000 } });
  const board = new Switchboard(server);
  board.add(findFault(id));
  let sentBytes = 0;
  const body = new ReadableStream({
    pull(controller) {
      sentBytes += 1000;
      if (sentBytes > 1_000_000) controller.error(new Error("The body was read far past the limit."));
      else controller.enqueue(new Uint8Array(1000).fill(32));
    },
  });
  const headers = { "Content-Type": "application/json", Accept: "application/json, text/event-stream" };
  const request = new Request("http://localhost/mcp", { method: "POST", headers, body, duplex: "half" });

  const response = await board.wrapHandler(createHandler(server))(request);

  expect(response.status).toBe(413);
  expect(await response.text()).toContain("maxBodyBytes");
  expect(sentBytes).toBeLessThan(20_000);
});
