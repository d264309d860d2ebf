import * as jsonc from 'jsonc-parser';
import { z } from 'zod';
import { builtinAgentId, knownAgentIds } from '#contract/profile';
import { settingsSchema, type Settings } from './settings-schema';

export interface ParsedSettings {
  /** Null if the text is not a JSON object, in which case none of it is used. */
  readonly settings: Settings | null;
  readonly problems: readonly string[];
}

type Path = (string | number)[];

const syntaxHints: Partial<Record<ReturnType<typeof jsonc.printParseErrorCode>, string>> = {
  CommaExpected: 'a comma is missing',
  ColonExpected: 'a colon is missing',
  ValueExpected: 'a value is missing',
  CloseBraceExpected: 'a closing } is missing',
  CloseBracketExpected: 'a closing ] is missing',
  UnexpectedEndOfString: 'a closing quote is missing',
  PropertyNameExpected: 'a key in double quotes is missing',
  InvalidEscapeCharacter: 'a backslash in a string has to be doubled',
};

/** An invalid entry is dropped and reported with its line and key. The other entries still apply. */
export function parseSettings(text: string): ParsedSettings {
  const errors: jsonc.ParseError[] = [];
  const tree = jsonc.parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });

  const describe = (offset: number, path: Path, what: string): string => {
    const line = text.slice(0, offset).split(/\r\n|\r|\n/).length;
    const key = path.filter((part) => part !== '').join('.');
    return `settings.json, line ${line}${key && `, “${key}”`}: ${what}.`;
  };

  if (errors[0]) {
    const { offset, error } = errors[0];
    const hint = syntaxHints[jsonc.printParseErrorCode(error)] ?? 'this is not valid JSON';
    const { path } = jsonc.getLocation(text, offset);
    return { settings: null, problems: [describe(offset, path, hint)] };
  }
  if (!tree) return { settings: settingsSchema.parse({}), problems: [] };
  if (tree.type !== 'object') {
    return { settings: null, problems: [describe(tree.offset, [], 'it has to be an object')] };
  }

  const value = jsonc.getNodeValue(tree) as Record<string, unknown>;
  const problems = danglingDefaults(value).map(({ key, what }) =>
    describe(offsetOf(tree, [key]), [key], what),
  );
  for (;;) {
    const result = settingsSchema.safeParse(value);
    if (result.success) return { settings: result.data, problems };
    for (const { path, what, drop } of result.error.issues.flatMap(mistakesIn)) {
      problems.push(describe(offsetOf(tree, path), path, what));
      remove(value, drop);
    }
  }
}

/** Lenient, so that `danglingDefaults` counts an agent or provider with a mistake as defined. */
const names = z.object({
  defaultAgent: z.string().optional().catch(undefined),
  defaultModel: z.string().optional().catch(undefined),
  agents: z.record(z.string(), z.unknown()).catch({}),
  providers: z
    .record(
      z.string(),
      z.object({ models: z.array(z.object({ id: z.string() })).catch([]) }).catch({ models: [] }),
    )
    .catch({}),
});

/**
 * Finds defaults that name an unknown agent or model. They are reported but not dropped, so that a message
 * never goes to another agent or model without the user choosing it.
 */
export function danglingDefaults(value: unknown): { key: string; what: string }[] {
  const {
    defaultAgent,
    defaultModel,
    agents = {},
    providers = {},
  } = names.safeParse(value).data ?? {};
  const agentIds = [...Object.keys(agents), builtinAgentId, ...knownAgentIds];
  const [providerId = '', ...rest] = defaultModel?.split('/') ?? [];
  const models = new Map(Object.entries(providers)).get(providerId)?.models.map(({ id }) => id);
  const unknown = (key: string, what: string, choices: readonly string[]) => ({
    key,
    what: `${what}${choices.length > 0 ? `. Choose from ${[...new Set(choices)].join(', ')}` : ''}`,
  });

  const found = [];
  if (defaultAgent !== undefined && !agentIds.includes(defaultAgent)) {
    found.push(unknown('defaultAgent', `there is no agent “${defaultAgent}”`, agentIds));
  }
  if (defaultModel !== undefined && !models) {
    const what = `there is no provider “${providerId}” (write the model as provider/model)`;
    found.push(unknown('defaultModel', what, Object.keys(providers)));
  } else if (models?.length && !models.includes(rest.join('/'))) {
    found.push(
      unknown('defaultModel', `“${providerId}” lists no model “${rest.join('/')}”`, models),
    );
  }
  return found;
}

function mistakesIn(issue: z.core.$ZodIssue): { path: Path; what: string; drop: Path }[] {
  const path = issue.path as Path;
  if (issue.code === 'unrecognized_keys') {
    const what = 'there is no such setting';
    return issue.keys.map((key) => ({ path: [...path, key], what, drop: [...path, key] }));
  }
  // A partly configured agent or server could do harm, so drop the whole entry.
  const what = issue.message.replace(/^Invalid \w+: /, '');
  return [{ path, what, drop: path.slice(0, 2) }];
}

function offsetOf(tree: jsonc.Node, path: Path): number {
  return jsonc.findNodeAtLocation(tree, path)?.offset ?? offsetOf(tree, path.slice(0, -1));
}

function remove(value: unknown, [key, ...rest]: Path): void {
  if (key === undefined || typeof value !== 'object' || value === null) return;
  if (rest.length === 0) Reflect.deleteProperty(value, key);
  else remove(Reflect.get(value, key), rest);
}
