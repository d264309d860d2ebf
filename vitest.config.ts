import path from 'node:path';
import { defineConfig } from 'vitest/config';

export default defineConfig({
  resolve: { alias: { '#contract': path.resolve('src-preload/contract') } },
  test: {
    include: ['{src-main,src-preload,src-renderer,build}/**/*.test.ts', 'e2e/*/*.test.ts'],
    exclude: ['e2e/windows/**'],
    // Commands in tests are written for bash, whichever shell the person running them uses.
    env: { SHELL: '/bin/bash', LANG: 'C.UTF-8' },
    maxWorkers: 2,
    testTimeout: 45_000,
    expect: { poll: { timeout: 15_000, interval: 10 } },
  },
});
