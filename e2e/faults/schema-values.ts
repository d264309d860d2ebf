import type { Random } from '../../testing/random';
import { oddNumbers, oddTexts } from './fuzz';

interface Source {
  readonly random: Random;
  /** By the name of a field: values that mean something there. */
  readonly known: Record<string, () => unknown[]>;
}

/** A value in the shape of a zod schema. It may still break a limit of length or range. */
export function valueFor(schema, field: string, source: Source, depth = 0): unknown {
  const { random, known } = source;
  const { def } = schema;
  const inner = (part, name = field) => valueFor(part, name, source, depth + 1);
  const some = (make: () => unknown) =>
    Array.from({ length: depth > 6 ? 0 : random.below(4) }, make);

  switch (def.type) {
    case 'object':
      return Object.fromEntries(
        Object.entries(def.shape).map(([name, part]) => [name, inner(part, name)]),
      );
    case 'record':
      return Object.fromEntries(some(() => [random.pick(oddTexts), inner(def.valueType)]));
    case 'array':
      return some(() => inner(def.element));
    case 'tuple':
      return def.items.map((item) => inner(item));
    case 'readonly':
      return inner(def.innerType);
    case 'union':
      return inner(random.pick(def.options));
    case 'optional':
    case 'nullable':
      if (random.below(3) > 0) return inner(def.innerType);
      return def.type === 'optional' ? undefined : null;
    case 'lazy':
      return inner(def.getter());
    case 'enum':
      return random.pick(Object.values(def.entries));
    case 'literal':
      return random.pick(def.values);
    case 'template_literal':
      return def.parts.map((part) => (typeof part === 'string' ? part : inner(part))).join('');
    case 'string':
      return (random.below(5) > 0 && random.pick(known[field]?.() ?? [])) || random.pick(oddTexts);
    case 'number':
      return random.below(3) > 0
        ? Math.max(schema.minValue, 0) + random.below(5)
        : random.pick(oddNumbers);
    case 'boolean':
      return random.below(2) === 0;
    case 'null':
      return null;
    case 'custom':
      return Uint8Array.from({ length: random.below(64) }, () => random.below(256));
    default:
      throw new Error(`The fuzzer has to learn the schema type “${def.type}”.`);
  }
}
