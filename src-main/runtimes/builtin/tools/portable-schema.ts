type Schema = Record<string, unknown>;

const combinators = ['anyOf', 'oneOf', 'allOf'];
/** The keys inside these keywords are property names, not schema keywords. */
const byName = ['properties', 'patternProperties', '$defs', 'definitions'];
/** These keywords hold literal values, not schemas. */
const literal = ['const', 'default', 'enum', 'examples'];

function isSchema(value: unknown): value is Schema {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/**
 * Rewrites a tool's JSON schema so that every model API accepts it. Anthropic rejects `anyOf`, `oneOf` and
 * `allOf` at the top level, so their properties are merged. OpenAI rejects an array without `items`. The MCP
 * server still validates the arguments against the original schema.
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
