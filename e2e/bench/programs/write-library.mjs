// Runs on Electron's Node, which SQLite's binding needs. Vite loads the app's TypeScript into it.
import path from 'node:path';
import { runnerImport } from 'vite';

const here = (name) => path.resolve(import.meta.dirname, name);
const { module } = await runnerImport(here('../support/write-library.ts'), {
  resolve: { alias: { '#contract': here('../../../src-preload/contract') } },
});
await module.writeLibrary(...process.argv.slice(2));
