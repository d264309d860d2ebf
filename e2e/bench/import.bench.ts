import { execFileSync } from 'node:child_process';
import { chromiumFlags, electronPath, projectRoot } from '../support/app';
import { expect, measure } from './support/bench';
import { now } from './support/clock';
import { report } from './support/figures';
import { builtRelease, sessionFiles } from './support/seeds';

const count = 10_000;
const release = 'a5ffff8';

measure('import', async ({ scratch, display }) => {
  const [files, released] = [await sessionFiles(count), await builtRelease(release)];
  const time = (app: string, data: string) => {
    const args = [
      app,
      ...chromiumFlags,
      `--user-data-dir=${scratch.folder(data)}`,
      '--import',
      files,
    ];
    const env = { ...scratch.environment, DISPLAY: display.name };
    const startedAt = now();
    const output = execFileSync(electronPath, args, { env, encoding: 'utf8', stdio: 'pipe' });
    expect(output).toBe(`${count} imported, 0 refused\n`);
    return now() - startedAt;
  };
  report({
    measure: 'Importing 10,000 small sessions',
    unit: 'ms',
    holdfast: time(projectRoot, 'ours'),
    reference: { name: release, value: time(released, 'released') },
    target: { ratio: 0.2 },
  });
});
