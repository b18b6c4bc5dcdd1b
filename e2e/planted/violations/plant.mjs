/** `where` is "REVISION TRANSPORT LEVEL PAGE". The hooks are described in ../correct/setup.mjs. */
export function plant(id, where, sentence, hooks) {
  const [revision, transport, level, page] = where.split(" ");
  return { id, revision, transport, level, page, sentence, hooks };
}

export const after = (method, edit) => ({ after: { [method]: edit } });
export const before = (method, run) => ({ before: { [method]: run } });
export const drop = (object, key) => void Reflect.deleteProperty(object, key);
export const set = (object, values) => void Object.assign(object ?? {}, values);

/** Edits the result of one tool, where it succeeds. */
export const onTool = (name, edit) =>
  after("tools/call", (result, call) => call.params.name === name && !result.isError && edit(result, call));

/** Edits the outgoing requests or notifications of one method. */
export const onSent = (method, edit) => ({
  send: (message, call) => (message.method === method ? edit(message, call) : undefined),
});

export const onError = (code, edit) => ({
  send: (message) => (message.error?.code === code ? edit(message) : undefined),
});

export const notification = (method, params) => ({ jsonrpc: "2.0", method: `notifications/${method}`, params });
