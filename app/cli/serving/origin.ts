import { InvalidArgumentError } from "commander";
import { isWebUrl } from "../../../protocol/http.ts";

/** The parser of `--allow-origin`. A pasted address is cut down to its origin, which is all that a browser sends. */
export function parseOrigin(text: string, earlier: string[] = []): string[] {
  if (text !== "*" && !isWebUrl(text))
    throw new InvalidArgumentError('Give an origin such as https://app.example, or "*".');
  return [...earlier, text === "*" ? text : new URL(text).origin];
}
