// Data that takes long to make is made once, and kept in the user's cache folder.
import { execFile, execSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { test } from '@playwright/test';
import { cacheFolder } from '../../../build/commands.mjs';
import { electronPath, projectRoot } from '../../support/app';
import { conversation, header, jsonLines } from '../../../testing/session-files';
import type { Holdfast } from './contenders';
import { libraries, projectCount, sampleSession, type LibraryName } from './libraries';
import { program } from './running-app';
import { nounOf } from './sample-text';

const fileCount = 100_000;
const schemaSources = ['schema-v4', 'schema-v5', 'migrations'].map(
  (name) => `src-main/database/${name}.ts`,
);

/** It is made again when its recipe has changed, or when the last attempt broke off. */
async function cached(name: string, recipe: unknown[], make: (folder: string) => unknown) {
  const key = createHash('sha256').update(JSON.stringify(recipe)).digest('hex');
  const folder = path.join(cacheFolder, 'bench', name);
  const keyFile = `${folder}.key`;
  if (fs.existsSync(keyFile) && fs.readFileSync(keyFile, 'utf8') === key) return folder;

  test.setTimeout(30 * 60_000);
  console.log(`Making ${folder}`);
  for (const old of [keyFile, folder]) fs.rmSync(old, { recursive: true, force: true });
  fs.mkdirSync(folder, { recursive: true });
  await make(folder);
  fs.writeFileSync(keyFile, key);
  return folder;
}

export async function giveLibrary(ours: Holdfast, name: LibraryName) {
  const env = { ...ours.scratch.environment, ELECTRON_RUN_AS_NODE: '1' };
  const schema = schemaSources.map((file) => fs.readFileSync(path.join(projectRoot, file), 'utf8'));
  const recipe = [schema, projectCount, libraries[name], sampleSession(1, 4)];
  const folder = await cached(name, recipe, (empty) =>
    promisify(execFile)(electronPath, [program('write-library.mjs'), name, empty], { env }),
  );
  const copy = path.join(ours.scratch.data, 'holdfast.sqlite');
  fs.copyFileSync(path.join(folder, 'data', 'holdfast.sqlite'), copy);
  // Otherwise the app's first synced commit would wait for the whole copy to reach the disk.
  fs.appendFileSync(copy, '', { flush: true });
  ours.project = path.join(folder, 'project-0');
}

export const fileName = (index: number) => `${nounOf(index)}-${index}.ts`;

export function largeWorkspace() {
  return cached('workspace', [fileCount, fileName(1)], (folder) => {
    for (let index = 0; index < fileCount; index++) {
      const parent = path.join(folder, `package-${index % 50}`, 'src', `part-${index % 2000}`);
      if (index < 2000) fs.mkdirSync(parent, { recursive: true });
      fs.writeFileSync(path.join(parent, fileName(index)), '');
    }
  });
}

export function sessionFiles(count: number) {
  return cached('session-files', [count, conversation(4)], (folder) => {
    for (let index = 0; index < count; index++) {
      fs.writeFileSync(
        path.join(folder, `${index}.jsonl`),
        jsonLines(header(), ...conversation(4)),
      );
    }
  });
}

/** An earlier commit's app, built with its own packages. */
export function builtRelease(commit: string) {
  return cached('release', [commit], (cwd) => {
    execSync(`git -C "${projectRoot}" archive ${commit} | tar -x && npm run build`, {
      cwd,
      stdio: 'ignore',
    });
  });
}
