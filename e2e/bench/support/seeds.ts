// Data that takes long to make is made once, and kept in the user's cache folder.
import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { test } from '@playwright/test';
import { cacheFolder } from '../../../build/commands.mjs';
import { chromiumFlags, electronPath, projectRoot } from '../../support/app';
import type { Display } from '../../support/display';
import type { Holdfast } from './contenders';
import { markdownSection, nounOf } from './sample-text';

const projectCount = 10;
const fileCount = 100_000;
const schemaSources = ['src-main/database/schema.ts', 'src-main/database/migrations.ts'];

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

export const sessionId = (index: number) =>
  `00000000-0000-4000-8000-${String(index).padStart(12, '0')}`;

/** The last words of a session, and of no other. */
export const endOf = (index: number) => `That concludes case-${index}-closed.`;

/** The newest sessions of the first project, which head the sidebar. */
export const topSessions = [0, 1, 2, 3, 4].map((rank) => rank * projectCount);

function sessionFile(index: number, length: number, cwd: string): string {
  const createdAt = new Date(Date.UTC(2025, 0) - index * 60_000).toISOString();
  const title = `Mend the ${nounOf(index)} ${index}`;
  const header = { type: 'session', format: 1, id: sessionId(index), source: 'project', cwd };
  const messages = Array.from({ length }, (_, at) => {
    // Counted from the end, so that a long session's last screen is the same as a short one's.
    const number = index + length - at;
    if (at % 2 === 0) return { role: 'user', text: `Why does the ${nounOf(number)} drop a line?` };
    const ending = at === length - 1 ? endOf(index) : '';
    return { role: 'assistant', text: markdownSection(number) + ending };
  });
  return [{ ...header, title, createdAt }, ...messages.map((one) => ({ type: 'message', ...one }))]
    .map((record) => `${JSON.stringify(record)}\n`)
    .join('');
}

async function importLibrary(folder: string, lengths: number[], environment: object) {
  const inFolder = (name: string) => path.join(folder, name);
  fs.mkdirSync(inFolder('files'));
  for (const [index, length] of lengths.entries()) {
    const project = inFolder(`project-${index % projectCount}`);
    fs.mkdirSync(project, { recursive: true });
    const file = inFolder(`files/${sessionId(index)}.jsonl`);
    fs.writeFileSync(file, sessionFile(index, length, project));
  }
  const args = [`--user-data-dir=${inFolder('data')}`, '--import', inFolder('files')];
  const { stdout } = await promisify(execFile)(
    electronPath,
    [projectRoot, ...chromiumFlags, ...args],
    { env: { ...environment } },
  );
  if (!stdout.includes(`${lengths.length} imported, 0 refused`)) throw new Error(stdout);
  fs.rmSync(inFolder('files'), { recursive: true });
}

/** The number of messages in each session. */
const libraries = {
  small: Array(50).fill(4),
  large: Array(20_000).fill(4),
  lengths: [100, 10_000, 4],
};

export type LibraryName = keyof typeof libraries;

export async function giveLibrary(ours: Holdfast, name: LibraryName, display: Display) {
  const environment = { ...ours.scratch.environment, DISPLAY: display.name };
  const schema = schemaSources.map((file) => fs.readFileSync(path.join(projectRoot, file), 'utf8'));
  const recipe = [schema, projectCount, libraries[name], sessionFile(1, 4, '')];
  const folder = await cached(name, recipe, (empty) =>
    importLibrary(empty, libraries[name], environment),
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
