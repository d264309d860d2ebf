import { z } from 'zod';
import { sha256 } from '../../../base/sha256';
import type { HostFolder } from '../../../hosts/host';
import { changedPart } from './changed-part';
import { encodeLike, placesOf, readText, withLineEndsOf, type TextFile } from './text-file';
import {
  completed,
  defineTool,
  resolveIn,
  resultCharacters,
  type CallContext,
  type Plan,
  type Tool,
} from './tool';

const pageLines = 1000;
const lineCharacters = 2000;

const path = z.string().min(1).describe('Absolute, or relative to the workspace');

export function fileTools({ host, cwd }: HostFolder): Tool[] {
  /** The file, if it is still as the model last saw it. */
  async function asLastRead(file: string, { files }: CallContext): Promise<TextFile | null> {
    const found = await readText(host, file);
    if (!found || found.sha256 === files[file]) return found;
    const why = files[file] ? 'has changed since you read it' : 'exists, and you have not read it';
    throw new Error(`${file} ${why}. Read it first.`);
  }

  async function planChange(title: string, file: string, before: TextFile | null, text: string) {
    const bytes = await encodeLike(before, text);
    const diffs = [{ path: file, ...changedPart(before?.text ?? null, text) }];
    return {
      shown: { title, kind: 'edit', paths: [file], diffs },
      async run() {
        // The user may have taken long to answer.
        if ((await readText(host, file))?.sha256 !== before?.sha256) {
          throw new Error(`${file} has changed since you read it. Read it again.`);
        }
        await host.writeFile(file, bytes, cwd);
        const written = { path: file, sha256: sha256(bytes) };
        return { ...completed(`Wrote ${file}.`, written), isShown: true };
      },
    } satisfies Plan;
  }

  const read = defineTool(
    'read',
    'Read a page of a text file. Each line comes after its number and a tab.',
    {
      path,
      offset: z.int().min(1).default(1).describe('The first line'),
      limit: z.int().min(1).default(pageLines).describe('How many lines'),
    },
    (input) => {
      const file = resolveIn(cwd, input.path);
      return {
        shown: { title: `Read ${input.path}`, kind: 'read', paths: [file] },
        async run() {
          const found = await readText(host, file);
          if (!found) throw new Error(`${file} does not exist.`);
          const page = pageOf(found.text, input.offset, input.limit);
          return completed(page, { path: file, sha256: found.sha256 });
        },
      };
    },
  );

  const write = defineTool(
    'write',
    'Create a file, or replace the whole of one that you have read.',
    { path, content: z.string() },
    async (input, context) => {
      const file = resolveIn(cwd, input.path);
      const before = await asLastRead(file, context);
      const text = withLineEndsOf(before?.text ?? '', input.content);
      return planChange(`Write ${input.path}`, file, before, text);
    },
  );

  const edit = defineTool(
    'edit',
    'Replace an exact passage in a file that you have read. It must occur only once.',
    {
      path,
      oldText: z.string().min(1),
      newText: z.string(),
      everywhere: z.boolean().default(false).describe('Replace every occurrence'),
    },
    async (input, context) => {
      const file = resolveIn(cwd, input.path);
      const before = await asLastRead(file, context);
      if (!before) throw new Error(`${file} does not exist.`);
      const places = placesOf(input.oldText, before.text);
      if (places.length === 0) throw new Error(`oldText does not occur in ${file}.`);
      if (places.length > 1 && !input.everywhere) {
        throw new Error(`oldText occurs ${places.length} times. Give more of its surroundings.`);
      }
      const between = [...places, null].map((place, index) =>
        before.text.slice(places[index - 1]?.end, place?.start),
      );
      const text = between.join(withLineEndsOf(before.text, input.newText));
      return planChange(`Edit ${input.path}`, file, before, text);
    },
  );

  return [read, write, edit];
}

function pageOf(text: string, offset: number, limit: number): string {
  const lines = text === '' ? [] : text.replace(/\r?\n$/, '').split(/\r?\n/);
  if (offset > lines.length) return `[The file has ${lines.length} lines.]`;

  let page = '';
  let next = offset;
  for (const line of lines.slice(offset - 1, offset - 1 + limit)) {
    if (page.length > resultCharacters) break;
    const cut = line.length > lineCharacters ? ' [… line cut]' : '';
    page += `${next++}\t${line.slice(0, lineCharacters).toWellFormed()}${cut}\n`;
  }
  return next > lines.length
    ? page
    : `${page}[${lines.length} lines in all. Go on at offset ${next}.]`;
}
