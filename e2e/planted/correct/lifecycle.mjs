import { CLOCK } from "./features.mjs";
import { does, isObject, meta, modern, Refusal, refuse, revision, since } from "./setup.mjs";
import { HAS_TASKS } from "./tasks.mjs";
import { LEVELS } from "./tools.mjs";

const SERVER_INFO = { name: "planted", version: "1.0.0" };
const CAPABILITIES = {
  tools: { listChanged: true },
  prompts: {},
  resources: { subscribe: true },
  logging: {},
  ...(since("2025-03-26") && { completions: {} }),
  ...(HAS_TASKS && { tasks: { list: {}, cancel: {}, requests: { tools: { call: {} } } } }),
};

function initialize({ params, peer }) {
  if (typeof params.protocolVersion !== "string" || !isObject(params.capabilities) || !isObject(params.clientInfo)) {
    refuse("initialize", "initialize needs protocolVersion, capabilities and clientInfo");
  }
  peer.capabilities = params.capabilities;
  return { protocolVersion: revision, capabilities: CAPABILITIES, serverInfo: SERVER_INFO };
}

function setLevel({ params, peer }) {
  if (!LEVELS.includes(params.level)) refuse("level", "Unknown level");
  peer.level = params.level;
  return {};
}

function listen({ request, params, notify, cancelled }) {
  if (!isObject(params.notifications)) refuse("filter", "notifications must be an object");
  const { toolsListChanged, resourceSubscriptions } = params.notifications;
  const _meta = { [meta("subscriptionId")]: request.id };
  const notifications = { toolsListChanged: toolsListChanged || undefined, resourceSubscriptions };
  notify("notifications/subscriptions/acknowledged", { _meta, notifications });
  const clock = setInterval(() => {
    if (resourceSubscriptions?.includes?.(CLOCK)) notify("notifications/resources/updated", { _meta, uri: CLOCK });
  }, 200);
  return cancelled.then(() => {
    clearInterval(clock);
    return { _meta };
  });
}

export const lifecycleMethods = modern
  ? {
      "server/discover": () => ({ supportedVersions: [revision], capabilities: CAPABILITIES }),
      "subscriptions/listen": listen,
    }
  : { initialize, ping: () => ({}), "logging/setLevel": setLevel };

/** Refuses a request that lacks its context: a handshake, or from 2026-07-28 its own `_meta`. */
export function admit({ request: { method }, params, peer }) {
  if (!modern) {
    if (peer.capabilities || method === "initialize" || method === "ping") return;
    throw new Refusal("early", -32600, "Send initialize first");
  }
  if (method === "initialize") {
    const data = { supported: [revision], requested: String(params.protocolVersion) };
    throw new Refusal("handshake", -32022, `This server speaks only ${revision}`, { data, status: 400 });
  }
  const requested = params._meta?.[meta("protocolVersion")];
  if (typeof requested !== "string") {
    if (does("meta version")) refuse("meta", "_meta lacks the protocol version", { status: 400 });
  } else if (requested !== revision && does("version")) {
    const data = { supported: [revision], requested };
    throw new Refusal("version", -32022, "Unsupported protocol version", { data, status: 400 });
  }
  if (!isObject(params._meta?.[meta("clientCapabilities")]) && does("meta capabilities")) {
    refuse("meta", "_meta lacks the client's capabilities", { status: 400 });
  }
  const level = params._meta?.[meta("logLevel")];
  if (level !== undefined && !LEVELS.includes(level) && does("known level")) refuse("level", "Unknown level");
}

/** Adds what 2026-07-28 asks of every result. */
export function stamp(method, result) {
  if (!modern) return result;
  const hints = /\/(list|read|discover)$/.test(method) && { ttlMs: 0, cacheScope: "public" };
  return { resultType: "complete", ...hints, ...result, _meta: { [meta("serverInfo")]: SERVER_INFO, ...result._meta } };
}
