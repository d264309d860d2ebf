import { defineConfig } from '@playwright/test';

export default defineConfig({
  testDir: 'e2e',
  // Each worker has a display of its own, so native input in one never reaches another.
  workers: 2,
  fullyParallel: true,
  timeout: 60_000,
  expect: { timeout: 15_000 },
  forbidOnly: true,
  reporter: 'list',
  projects: [
    { name: 'app', testMatch: /e2e[\\/][^\\/]+\.spec\.ts$/ },
    { name: 'screenshots', testDir: 'e2e/screenshots' },
    { name: 'soak', testDir: 'e2e/soak' },
    { name: 'packaged', testDir: 'e2e/packaged' },
    { name: 'install', testDir: 'e2e/install', workers: 1 },
    { name: 'servers', testDir: 'e2e/servers', timeout: 600_000, workers: 1 },
    {
      name: 'night',
      testMatch: 'night/*.spec.ts',
      timeout: 1_800_000,
      expect: { timeout: 60_000 },
      workers: 1,
    },
    {
      name: 'agents',
      testDir: 'e2e/agents',
      timeout: 180_000,
      expect: { timeout: 60_000 },
      workers: 1,
    },
  ],
});
