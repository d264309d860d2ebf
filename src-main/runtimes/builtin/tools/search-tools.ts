import { z } from 'zod';
import type { HostFolder } from '../../../hosts/host';
import { completed, defineTool, resolveIn, resultCharacters, type Tool } from './tool';

const shownLines = 500;

const path = z.string().min(1).default('.').describe('Absolute, or relative to the workspace');

export function searchTools({ host, cwd }: HostFolder): Tool[] {
  const search = defineTool(
    'search',
    'Find the lines that match a regular expression, in files that version control does not ignore.',
    { pattern: z.string().min(1), path, glob: z.string().optional().describe('Such as *.ts') },
    (input, { signal }) => {
      const target = resolveIn(cwd, input.path);
      return {
        shown: { title: `Search for ${input.pattern}`, kind: 'search', paths: [target] },
        async run() {
          const query = { ...input, path: target === cwd ? '.' : target };
          return completed(listOf(await host.disk.search(cwd, query, signal), 'Nothing matches.'));
        },
      };
    },
  );

  const list = defineTool(
    'list',
    'List the files under a folder that version control does not ignore.',
    { path },
    (input) => {
      const folder = resolveIn(cwd, input.path);
      return {
        shown: { title: `List ${input.path}`, kind: 'search', paths: [folder] },
        async run() {
          if ((await host.disk.kindOf(folder)) !== 'folder') {
            throw new Error(`${folder} is not a folder.`);
          }
          return completed(
            listOf((await host.disk.listFiles(folder)).sort(), 'There are no files.'),
          );
        },
      };
    },
  );

  return [search, list];
}

function listOf(lines: readonly string[], none: string): string {
  let room = resultCharacters;
  const shown = lines.slice(0, shownLines).filter((line) => (room -= line.length) > 0);
  const rest = lines.length - shown.length;
  return shown.join('\n') + (rest > 0 ? `\n[At least ${rest} more. Narrow it down.]` : '') || none;
}
