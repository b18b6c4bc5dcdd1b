// Connects one client to a URL. For each number that it is sent, it makes that many calls and answers with their CPU.
const [kind, url, library] = process.argv.slice(2);
const info = { name: "bench", version: "1.0.0" };

async function connected() {
  if (kind === "sdk-v1") {
    const { Client } = await import("@modelcontextprotocol/sdk/client/index.js");
    const { StreamableHTTPClientTransport } = await import("@modelcontextprotocol/sdk/client/streamableHttp.js");
    return viaSdk(new Client(info), StreamableHTTPClientTransport);
  }
  if (kind === "sdk-v2") {
    const { Client, StreamableHTTPClientTransport } = await import("@modelcontextprotocol/client");
    return viaSdk(new Client(info, { versionNegotiation: { mode: "auto" } }), StreamableHTTPClientTransport);
  }
  const client = await (await import(library)).connect({ url }, { revision: kind });
  return (args) => client.callTool("echo", args);
}

async function viaSdk(client, Transport) {
  await client.connect(new Transport(new URL(url)));
  return (args) => client.callTool({ name: "echo", arguments: args });
}

const echo = await connected();
process.on("message", async (calls) => {
  const before = process.cpuUsage();
  for (let call = 0; call < calls; call++) {
    const message = `call ${call}`;
    if ((await echo({ message })).content[0].text !== message) throw new Error("The echo is wrong.");
  }
  const { user, system } = process.cpuUsage(before);
  process.send(user + system);
});
process.send("ready");
