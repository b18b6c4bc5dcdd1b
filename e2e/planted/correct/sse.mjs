import { randomUUID } from "node:crypto";
import { newPeer, parseError, receiveText } from "./dispatch.mjs";
import { hooks } from "./setup.mjs";
import { event, openEvents, respond, serve } from "./web.mjs";

const sessions = new Map();

function connect(response) {
  const path = `/messages?session=${randomUUID()}`;
  const write = (message) => response.write(event(message));
  const peer = newPeer(write);
  sessions.set(path, { peer, write });
  response.on("close", () => {
    clearInterval(peer.clock);
    sessions.delete(path);
  });
  openEvents(response);
  response.write(hooks.endpoint?.(path) ?? `event: endpoint\ndata: ${path}\n\n`);
}

serve("/sse", (request, response, body) => {
  if (request.url === "/sse") {
    return request.method === "GET" ? connect(response) : respond(response, 405, { allow: "GET" });
  }
  const session = sessions.get(request.url);
  if (!session || request.method !== "POST") return respond(response, 404);
  try {
    JSON.parse(body);
  } catch {
    throw parseError();
  }
  respond(response, 202);
  return receiveText(body, session.peer, session.write);
});
