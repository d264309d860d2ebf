import javascript from '@eslint/js';
import reactHooks from 'eslint-plugin-react-hooks';
import { defineConfig, globalIgnores } from 'eslint/config';
import globals from 'globals';
import typescript from 'typescript-eslint';
import { importDirection } from './build/lint/import-direction.mjs';
import { noCircles } from './build/lint/no-circles.mjs';
import { sessionOwnership } from './build/lint/session-ownership.mjs';

const source = ['src-*/**/*.{ts,tsx}'];
const tests = ['**/*.test.ts'];

export default defineConfig(
  globalIgnores(['out', 'dist', 'test-results']),
  javascript.configs.recommended,
  typescript.configs.recommended,
  {
    languageOptions: { globals: { ...globals.node, ...globals.browser } },
    rules: { curly: ['error', 'multi-line'], 'no-duplicate-imports': 'error' },
  },
  {
    files: source,
    ignores: tests,
    extends: [typescript.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    plugins: {
      holdfast: {
        rules: {
          'import-direction': importDirection,
          'no-circles': noCircles,
          'session-ownership': sessionOwnership,
        },
      },
    },
    rules: {
      'holdfast/import-direction': 'error',
      'holdfast/no-circles': 'error',
      'holdfast/session-ownership': 'error',
      '@typescript-eslint/switch-exhaustiveness-check': [
        'error',
        { considerDefaultExhaustiveForUnions: true },
      ],
    },
  },
  {
    files: ['src-main/sessions/**'],
    ignores: tests,
    rules: { 'holdfast/session-ownership': 'off' },
  },
  { files: ['src-renderer/**'], ignores: tests, extends: [reactHooks.configs.flat.recommended] },
  // Electron loads what `-r` names as CommonJS.
  { files: ['**/*.cjs'], rules: { '@typescript-eslint/no-require-imports': 'off' } },
  // Playwright reads a fixture's needs from its pattern, even when that is empty.
  { files: ['e2e/**'], rules: { 'no-empty-pattern': 'off' } },
);
