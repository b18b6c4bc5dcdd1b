// These define each key rather than assign it, so a stranger's "__proto__" stays a key like any other.
type Fields<Value> = Readonly<Record<string, Value>>;

export function mapValues<From, To>(from: Fields<From>, change: (value: From, key: string) => To): Record<string, To> {
  return Object.fromEntries(Object.entries(from).map(([key, value]) => [key, change(value, key)]));
}

export function pickBy<Value>(
  from: Fields<Value>,
  test: (value: Value, key: string) => unknown,
): Record<string, Value> {
  return Object.fromEntries(Object.entries(from).filter(([key, value]) => test(value, key)));
}

export function withoutUndefined<Value>(from: Fields<Value | undefined>): Record<string, Value> {
  return pickBy(from, (value) => value !== undefined) as Record<string, Value>;
}
