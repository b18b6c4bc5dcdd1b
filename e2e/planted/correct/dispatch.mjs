import { featureMethods } from "./features.mjs";
import { admit, lifecycleMethods, stamp } from "./lifecycle.mjs";
import { does, hooks, isObject, Refusal, revision } from "./setup.mjs";
import { taskMethods } from "./tasks.mjs";
import { toolMethods } from "./tools.mjs";

const METHODS = new Map(Object.entries({ ...lifecycleMethods, ...featureMethods, ...toolMethods, ...taskMethods }));
const copy = (value) => JSON.parse(JSON.stringify(value));
const isId = (id) => typeof id === "string" || Number.isInteger(id);

export const isRequest = (message) => isObject(message) && "method" in message && "id" in message;
export const isBatch = (body) => Array.isArray(body) && body.length > 0 && revision === "2025-03-26" && does("batch");
export const parseError = () => new Refusal("parse", -32700, "Parse error", { status: 400 });

/** One client's state. `write` carries the messages that belong to no request. */
export function newPeer(write) {
  return { push: through(write, {}), running: new Map(), asked: new Map(), tasks: new Map(), lastId: 0 };
}

function through(write, call) {
  return (original, status) => {
    const message = copy(original);
    const replaced = hooks.send?.(message, call);
    for (const each of Array.isArray(replaced) ? replaced : [message]) write(each, status);
  };
}

function isWellFormed(message) {
  if (!isObject(message) || (message.jsonrpc !== "2.0" && does("jsonrpc"))) return false;
  if (!("method" in message)) return "result" in message || "error" in message;
  if ("params" in message && !isObject(message.params)) return false;
  return typeof message.method === "string" && (!("id" in message) || isId(message.id));
}

async function resultOf(call, guard) {
  const { method } = call.request;
  try {
    guard?.(call.request);
    admit(call);
    const handler = METHODS.get(method);
    if (!handler) throw new Refusal("method", -32601, "Method not found", { status: revision > "2026" ? 404 : 200 });
    const result = copy(stamp(method, (await hooks.before?.[method]?.(call)) ?? (await handler(call))));
    hooks.after?.[method]?.(result, call);
    return result;
  } catch (error) {
    const result = hooks.instead?.[error.reason];
    if (result) return stamp(method, result);
    throw error;
  }
}

async function answer(request, peer, write, guard) {
  const call = { request, params: request.params ?? {}, peer };
  const send = through(write, call);
  let silent = false;
  call.cancelled = new Promise((resolve) => {
    peer.running.set(request.id, () => {
      silent = true;
      resolve();
    });
  });
  call.send = (message, status) => silent || send({ jsonrpc: "2.0", ...message }, status);
  call.notify = (method, params) => call.send({ method, params });
  call.ask = (question) =>
    new Promise((resolve) => {
      const id = `server-${++peer.lastId}`;
      peer.asked.set(id, resolve);
      call.send({ id, ...question });
    });
  try {
    call.send({ id: request.id, result: await resultOf(call, guard) });
  } catch (error) {
    if (!(error instanceof Refusal)) console.error(error);
    const refusal = error instanceof Refusal ? error : new Refusal("internal", -32603, "Internal error");
    call.send(refusal.toResponse(request.id), refusal.status);
  }
  peer.running.delete(request.id);
}

/** Handles one message, and resolves when nothing more will be written for it. */
export async function receive(message, peer, write, guard) {
  if (!isWellFormed(message)) {
    const refusal = new Refusal("invalid", -32600, "Invalid request", { status: 400 });
    write(refusal.toResponse(isId(message?.id) ? message.id : undefined), refusal.status);
  } else if (isRequest(message)) {
    await answer(message, peer, write, guard);
  } else if (!("method" in message)) {
    peer.asked.get(message.id)?.(message);
  } else {
    hooks.before?.[message.method]?.({ params: message.params, peer });
    if (message.method === "notifications/cancelled" && does("cancel")) peer.running.get(message.params?.requestId)?.();
    if (!does("silence") && !/initialized|cancelled/.test(message.method)) {
      write(new Refusal("method", -32601, "Method not found").toResponse());
    }
  }
}

/** For the transports with one channel for everything. */
export async function receiveText(line, peer, write) {
  let body;
  try {
    body = JSON.parse(line);
  } catch {
    return write(parseError().toResponse());
  }
  if (!isBatch(body)) return receive(body, peer, write);
  const responses = [];
  const collect = (message) => ("method" in message ? write(message) : responses.push(message));
  await Promise.all(body.map((message) => receive(message, peer, collect)));
  if (responses.length > 0) write(responses);
}
