import { PRODUCT } from "../../protocol/product.ts";
import type { ServerOptions } from "../options.ts";
import { createServer, type Server } from "../server.ts";
import { addAsking } from "./examples/asking.ts";
import { addBasics } from "./examples/basics.ts";
import { addChanging } from "./examples/changing.ts";
import { addLongCalls } from "./examples/long-calls.ts";
import { addWeather } from "./examples/weather.ts";
import { addContentFixtures } from "./fixtures/content.ts";
import { addInputFixtures } from "./fixtures/input.ts";
import { addProtocolFixtures } from "./fixtures/protocol.ts";
import { addTaskFixtures } from "./fixtures/tasks.ts";
import { LOGO_ICON } from "./media.ts";

export interface ReferenceOptions extends ServerOptions {
  /** Whether to add what the official conformance suite expects of a server, after the examples. Default: true. */
  fixtures?: boolean;
}

const INSTRUCTIONS =
  "A tour of the Model Context Protocol: each tool, resource and prompt shows one feature. Start with the echo tool.";

/** The specification in running form. It uses nothing but the public builder. */
export function createReferenceServer({ fixtures = true, ...options }: ReferenceOptions = {}): Server {
  const info = {
    ...PRODUCT,
    name: `${PRODUCT.name}-reference`,
    title: "mcpscope reference server",
    icons: [LOGO_ICON],
  };
  // Short pages of resources, so that there is pagination to see.
  const server = createServer(info, { ...options, pageSize: options.pageSize ?? { resources: 3 } });
  server.instructions(INSTRUCTIONS);
  for (const add of [addBasics, addWeather, addLongCalls, addAsking, addChanging]) add(server);
  if (fixtures) {
    for (const add of [addContentFixtures, addInputFixtures, addProtocolFixtures, addTaskFixtures]) add(server);
  }
  return server;
}
