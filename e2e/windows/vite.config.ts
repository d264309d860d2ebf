// Vitest's compiler does not load under Wine 8, so these tests are compiled ahead, for Node's own runner.
import path from 'node:path';
import { defineConfig } from 'vite';

const entries = ['windows/host.test.ts', 'windows/sessions.test.ts', 'windows/owner.ts'];
const programs = ['support/programs/scripted-agent.mjs', 'support/programs/mcp-server.mjs'];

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
      input: [...entries, ...programs].map((name) => `e2e/${name}`),
      output: { preserveModules: true, preserveModulesRoot: '.', entryFileNames: '[name].mjs' },
    },
  },
});
