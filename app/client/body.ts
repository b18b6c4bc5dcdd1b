import type { BodyReader, HttpResponse } from "../../protocol/http.ts";
import { parseJson } from "../../protocol/json.ts";
import { DEFAULT_LIMITS, LimitError, type Limits } from "../../protocol/limits.ts";
import { type SseFrame, SseReader } from "../../protocol/sse.ts";

/** Hands each piece of a body to `onText`, and drops the connection if that throws. */
async function readPieces(reader: BodyReader, onText: (text: string, bytes: number) => void): Promise<void> {
  const decoder = new TextDecoder();
  try {
    for (let step = await reader.read(); !step.done; step = await reader.read()) {
      onText(decoder.decode(step.value, { stream: true }), step.value.length);
    }
  } catch (error) {
    reader.cancel().catch(() => {});
    throw error;
  }
}

export async function readText(
  response: HttpResponse,
  maxBytes: number = DEFAULT_LIMITS.maxMessageBytes,
): Promise<string> {
  if (!response.body) return "";
  let text = "";
  let total = 0;
  await readPieces(response.body.getReader(), (piece, bytes) => {
    total += bytes;
    if (total > maxBytes) throw new LimitError("A message from the server", "maxMessageBytes", maxBytes);
    text += piece;
  });
  return text;
}

/** Resolves when the stream ends. */
export async function readFrames(
  response: HttpResponse,
  onFrame: (frame: SseFrame) => void,
  maxBytes?: number,
): Promise<void> {
  if (!response.body) return;
  const sse = new SseReader(maxBytes);
  await readPieces(response.body.getReader(), (piece) => {
    for (const frame of sse.push(piece)) onFrame(frame);
  });
}

const DISCARD_MAX_BYTES = 64 * 1024;

/** Reads a body that matters little, if it is short, so that the log shows it and its connection can be used again. */
export function discardBody(response: HttpResponse): Promise<string> {
  return readText(response, DISCARD_MAX_BYTES).catch(() => "");
}

/** Text that isn't JSON gives `undefined`, since the log shows it. JSON past a limit is refused aloud. */
export function readMessage(text: string, limits: Partial<Limits> | undefined): unknown {
  if (!/^\s*[[{]/.test(text)) return undefined;
  try {
    return parseJson(text, limits?.maxJsonDepth);
  } catch (error) {
    if (error instanceof LimitError) throw error;
    return undefined;
  }
}
