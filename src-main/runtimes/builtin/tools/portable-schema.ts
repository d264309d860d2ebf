type Schema = Record<string, unknown>;

const combinators = ['anyOf', 'oneOf', 'allOf'];
/** Under these, keys are names that a tool chose, and not keywords. */
const byName = ['properties', 'patternProperties', '$defs', 'definitions'];
/** Under these lie values, and not schemas. */
const literal = ['const', 'default', 'enum', 'examples'];

function isSchema(value: unknown): value is Schema {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/**
 * A tool's schema as every model API takes it. Anthropic refuses alternatives at the top, so their fields are
 * joined, and OpenAI an array with no `items`. The tool's server still checks the arguments by its own.
 */
export function portableSchema(schema: Schema): Schema {
  const branches = combinators
    .flatMap((key) => [schema[key]].flat())
    .filter(isSchema)
    .map(portableSchema);
  const properties = [...branches, schema].flatMap(({ properties: own }) =>
    isSchema(own) ? Object.entries(own) : [],
  );
  const rest = Object.entries(schema).filter(
    ([key]) => ![...combinators, 'not', 'enum'].includes(key),
  );
  return withItems({
    ...Object.fromEntries(rest),
    type: 'object',
    properties: Object.fromEntries(properties),
  }) as Schema;
}

function withItems(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withItems);
  if (!isSchema(value)) return value;
  const mapped = (record: Schema, change: (inner: unknown, key: string) => unknown): Schema =>
    Object.fromEntries(Object.entries(record).map(([key, inner]) => [key, change(inner, key)]));
  const walked = mapped(value, (inner, key) => {
    if (literal.includes(key)) return inner;
    return byName.includes(key) && isSchema(inner) ? mapped(inner, withItems) : withItems(inner);
  });
  return [value.type].flat().includes('array') ? { items: {}, ...walked } : walked;
}
