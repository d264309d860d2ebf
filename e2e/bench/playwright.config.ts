import { defineConfig } from '@playwright/test';

export default defineConfig({
  // `-g` also matches the names of files, so none of them holds the name of a measure.
  testMatch: '*.bench.ts',
  outputDir: '../../test-results/bench',
  workers: 1,
  timeout: 600_000,
  forbidOnly: true,
  reporter: [['list'], ['./support/table-reporter.ts']],
});
