// Vitest's compiler does not load under Wine 8, so these tests are compiled ahead, for Node's own runner.
import path from 'node:path';
import { defineConfig } from 'vite';

const entries = ['host.test.ts', 'sessions.test.ts', 'terminal.test.ts', 'owner.ts'].map(
  (name) => `e2e/windows/${name}`,
);
const programs = ['testing/programs/scripted-agent.mjs', 'testing/programs/mcp-server.mjs'];

export default defineConfig({
  resolve: {
    alias: {
      '#contract': path.resolve('src-preload/contract'),
      vitest: path.resolve('e2e/windows/vitest-on-node.ts'),
    },
  },
  // These name their files without an extension, which Node refuses.
  ssr: { noExternal: ['launch-editor'] },
  build: {
    ssr: true,
    outDir: 'dist/windows-tests',
    rolldownOptions: {
      input: [...entries, ...programs],
      output: { preserveModules: true, preserveModulesRoot: '.', entryFileNames: '[name].mjs' },
    },
  },
});
