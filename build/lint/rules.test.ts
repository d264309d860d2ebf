import path from 'node:path';
import { Linter } from 'eslint';
import typescript from 'typescript-eslint';
import { describe, expect, test } from 'vitest';
import { importDirection } from './import-direction.mjs';
import { noCircles } from './no-circles.mjs';
import { sessionOwnership } from './session-ownership.mjs';

/** The complaints of one rule. A fixture that is not a valid module fails the test. */
function lint(rule, code, file = 'src-main/operations/example.ts') {
  const config = {
    files: ['**/*.{ts,tsx}'],
    languageOptions: { parser: typescript.parser, sourceType: 'module' },
    plugins: { local: { rules: { rule } } },
    rules: { 'local/rule': 'error' },
  };
  const messages = new Linter().verify(code, config, path.resolve(file));
  expect(messages.filter(({ ruleId }) => ruleId !== 'local/rule')).toEqual([]);
  return messages.map(({ message }) => message);
}

const inFunction = (body) =>
  `export function act(session: Session, ref: SessionRef | undefined) { ${body} }`;

describe('session ownership', () => {
  test.each([
    'session.title = "x";',
    'session["status"] = "idle";',
    'session[key] = 1;',
    'session.updatedAt++;',
    'session.turnId ??= "t";',
    'delete session.usage;',
    'ref.session.title = "x";',
    'ref!.session.title = "x";',
    'delete ref?.session?.usage;',
    '(session as Mutable).title = "x";',
    'session.usage.cost.amount = 0;',
    'session.profile.mcpServers.push("docs");',
    'const alias = session; alias.title = "x";',
    'const a = ref?.session; const b = a; if (b) b.title = "x";',
    'let late; late = ref.session; late.title = "x";',
    'const either = ref?.session ?? other; either.title = "x";',
    'const { session: named } = ref; named.title = "x";',
    'const { session: named = other } = ref; named.title = "x";',
    'const { usage } = session; usage.used = 0;',
    'const { session: { profile } } = ref; profile.agent = "x";',
    'const usage = session.usage; usage.used = 0;',
    '({ title: session.title } = other);',
    '[session.title] = ["x"];',
    'for (session.title of titles) use();',
    'Object.assign(session, { title: "x" });',
    'Object.assign(ref.session.usage, { used: 0 });',
    'Reflect.set(session, "title", "x");',
  ])('refuses the write %s', (body) => {
    expect(lint(sessionOwnership, inFunction(body))).toEqual([
      'Only sessions/ changes a session record.',
    ]);
  });

  test.each([
    'return { ...session };',
    'return { ...ref?.session, title: "x" };',
    'const alias = session; return { ...alias };',
    'const { id, ...rest } = session; return rest;',
    'const { session: { id, ...rest } } = ref; return rest;',
    'return Object.assign({}, session);',
    'return structuredClone(session);',
    'return structuredClone(ref?.session);',
  ])('refuses the copy %s', (body) => {
    expect(lint(sessionOwnership, inFunction(body))).toEqual([
      'Only sessions/ copies a session record.',
    ]);
  });

  test('sees a record in a parameter of a named type', () => {
    const code = 'export function act({ session: record }: Props) { record.title = "x"; }';
    expect(lint(sessionOwnership, code)).toHaveLength(1);
  });

  test.each([
    inFunction('return { title: session.title, session };'),
    inFunction('let { title } = session; title = "x"; return title;'),
    inFunction('ref.session = session;'),
    inFunction('other.title = session.title;'),
    inFunction('session.undeclared = 1;'),
    inFunction('return [...session.profile.mcpServers].sort();'),
    'export function act(session: string) { return [[...session], structuredClone(session)]; }',
    'const session = "abc"; export const letters = { ...session };',
  ])('allows %s', (code) => {
    expect(lint(sessionOwnership, code)).toEqual([]);
  });
});

describe('import direction', () => {
  test.each([
    ['src-main/drafts/a.ts', 'import "../sessions/journal";'],
    ['src-main/runtimes/acp/a.ts', 'import type { X } from "../../sessions/journal";'],
    ['src-main/database/a.ts', 'export * from "../hosts/host";'],
    ['src-main/hosts/a.ts', 'await import("../desktop/windows");'],
    ['src-main/desktop/a.ts', 'import "../parts";'],
    ['src-main/sessions/a.ts', 'import "electron";'],
    ['src-main/parts.ts', 'import "electron";'],
    ['src-renderer/ui/a.ts', 'import "electron";'],
    ['src-renderer/ui/a.ts', 'import type { X } from "../../src-main/parts";'],
    ['src-renderer/a.ts', 'import { requests } from "#contract/requests";'],
    ['src-renderer/composer/a.ts', 'import type { X } from "../transcript/finder";'],
    ['src-renderer/ui/a.ts', 'import "../main";'],
    ['src-renderer/unplaced/a.ts', 'import "../ui/keys";'],
    ['src-renderer/sidebar/a.tsx', 'import "../base/connection";'],
    ['src-renderer/sidebar/use-a.ts', 'import "../base/connection";'],
    ['src-preload/contract/a.ts', 'import "../../src-main/parts";'],
  ])('refuses in %s: %s', (file, code) => {
    expect(lint(importDirection, code, file)).toHaveLength(1);
  });

  test.each([
    ['src-main/sessions/a.ts', 'import "../database/database";'],
    ['src-renderer/library/a.ts', 'import "../base/connection";'],
    ['src-main/index.ts', 'import "electron"; import "./desktop/windows";'],
    ['src-renderer/a.ts', 'import type { Payload } from "#contract/requests";'],
  ])('allows in %s: %s', (file, code) => {
    expect(lint(importDirection, code, file)).toEqual([]);
  });
});

describe('circles', () => {
  // The real database/open.ts imports database.ts, which imports this file.
  const file = 'src-main/base/log.ts';

  test.each([
    'import type { X } from "../database/open";',
    'export * from "../database/open";',
    'export const load = () => import("../database/database");',
  ])('refuses %s', (code) => {
    expect(lint(noCircles, code, file)).toEqual([expect.stringMatching(/log.ts → .* → log.ts$/)]);
  });

  test('allows an import that does not lead back', () => {
    expect(lint(noCircles, 'import "./sha256";', file)).toEqual([]);
  });
});
