/** Adds to a map that keeps at least its `most` newest members, so that a long session costs no more than a short one. */
export function remember<Key, Value>(map: Map<Key, Value>, key: Key, value: Value, most = 10_000): void {
  map.set(key, value);
  // Many at a time: finding the oldest key steps over all that were deleted before it.
  if (map.size <= most * 1.125) return;
  for (const oldest of map.keys()) {
    if (map.size <= most) return;
    map.delete(oldest);
  }
}

/** The value under a key, made on first use. */
export function recall<Key, Value>(
  map: { get(key: Key): Value | undefined; set(key: Key, value: Value): unknown },
  key: NoInfer<Key>,
  create: () => NoInfer<Value>,
): Value {
  let value = map.get(key);
  if (value === undefined) {
    value = create();
    map.set(key, value);
  }
  return value;
}
