import { deferred } from "../../../../protocol/time/waiting.ts";
import type { ProcessExit, Spawn } from "../../../../protocol/transport/stdio.ts";
import { BYTE_STREAM, type ProcessOrder } from "../../../relay/frames.ts";
import type { OpenChannel } from "./channels.ts";

/** Processes by way of the relay. */
export function spawnOver(openChannel: OpenChannel): Spawn {
  return (commandLine, events) => {
    let exit: ProcessExit | undefined;
    const { promise: ended, resolve: onEnded } = deferred();
    const channel = openChannel("process", {
      request: commandLine,
      onBytes(stream, bytes) {
        channel.take(bytes.length);
        events[stream === BYTE_STREAM.stdout ? "stdout" : "stderr"](bytes);
      },
      onMessage(value) {
        exit = value as ProcessExit;
      },
      onClose(error?: Error & { code?: string }) {
        onEnded();
        events.exit(exit ?? { code: null, signal: null, error: error?.message, errorCode: error?.code });
      },
    });
    const order = (value: ProcessOrder): void => channel.send(value);
    return {
      write: (text) => order({ write: text }),
      closeInput: () => order("closeInput"),
      stop() {
        order("stop");
        return ended;
      },
    };
  };
}
