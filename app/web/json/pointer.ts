/** A remark on one place in a JSON value. */
export interface Problem {
  /** A JSON Pointer; "" is the value itself. */
  pointer: string;
  message: string;
}

export function childPointer(pointer: string, key: string | number): string {
  return `${pointer}/${String(key).replaceAll("~", "~0").replaceAll("/", "~1")}`;
}
