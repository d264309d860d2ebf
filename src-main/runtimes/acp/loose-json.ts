// Safely reads a property of JSON whose shape ACP leaves to each agent.

export function field(value: unknown, key: string): unknown {
  return typeof value === 'object' && value !== null ? Reflect.get(value, key) : undefined;
}

export function stringsAt(value: unknown, keys: readonly string[]): string[] {
  return keys.map((key) => field(value, key)).filter((found) => typeof found === 'string');
}
