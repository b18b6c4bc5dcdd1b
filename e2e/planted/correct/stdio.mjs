import { createInterface } from "node:readline";
import { newPeer, receiveText } from "./dispatch.mjs";
import { does, hooks } from "./setup.mjs";

function write(message) {
  const line = `${JSON.stringify(message)}\n`;
  process.stdout.write(hooks.frame?.(line, message) ?? line);
}

const peer = newPeer(write);
const take = (line) => line.trim() && receiveText(line, peer, write);

hooks.start?.();
if (does("buffering")) createInterface({ input: process.stdin }).on("line", take);
else process.stdin.on("data", (chunk) => take(String(chunk).split("\n")[0]));

// Even the server that outstays its input leaves in the end.
process.stdin.on("end", () => setTimeout(() => process.exit(), does("exit") ? 50 : 60_000));
process.stdout.on("error", () => process.exit());
