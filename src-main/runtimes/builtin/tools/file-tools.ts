import { z } from 'zod';
import type { BlobStore } from '../../../attachments/blob-store';
import { changedPart } from '../../../base/changed-part';
import { sha256 } from '../../../base/sha256';
import { decodeText } from '../../../base/text-encoding';
import type { HostFolder } from '../../../hosts/host';
import { imageOf } from './images';
import { edited, largestFile, readText, rewritten, textFileOf, type TextFile } from './text-file';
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

const notUnicode =
  '[This file is not Unicode. Bytes that do not decode show as \uFFFD. Edit only between them, and add only ASCII.]\n';

const path = z.string().min(1).describe('Absolute, or relative to the workspace');

export function fileTools({ host, cwd }: HostFolder, blobs: BlobStore): Tool[] {
  /** Reads a file, or returns null if it is missing. Throws unless it is as the model last saw it. */
  async function asLastRead(file: string, { files }: CallContext): Promise<TextFile | null> {
    const found = await readText(host, file);
    if (!found || found.sha256 === files[file]) return found;
    const why = files[file] ? 'has changed since you read it' : 'exists, and you have not read it';
    throw new Error(`${file} ${why}. Read it first.`);
  }

  function planChange(title: string, file: string, before: TextFile | null, bytes: Buffer): Plan {
    const text = decodeText(bytes)?.text ?? String(bytes);
    const diffs = [{ path: file, ...changedPart(before?.text ?? null, text) }];
    return {
      shown: { title, kind: 'edit', paths: [file], diffs },
      async run() {
        // The file may have changed while the call waited for permission.
        if ((await readText(host, file))?.sha256 !== before?.sha256) {
          throw new Error(`${file} has changed since you read it. Read it again.`);
        }
        await host.disk.writeFile(file, bytes, cwd);
        const written = { path: file, sha256: sha256(bytes) };
        return { ...completed(`Wrote ${file}.`, written), isShown: true };
      },
    };
  }

  const read = defineTool(
    'read',
    'Look at an image, or read a page of a text file. Each line comes after its number and a tab.',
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
          const bytes = await host.disk.readFile(file, largestFile);
          if (!bytes) throw new Error(`${file} does not exist.`);
          const image = await imageOf(input.path, bytes, blobs);
          if (image) return { ...completed('The image follows.'), images: [image] };

          const found = textFileOf(file, bytes);
          const page = pageOf(found.text, input.offset, input.limit);
          return completed(found.isUnicode ? page : notUnicode + page, {
            path: file,
            sha256: found.sha256,
          });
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
      return planChange(`Write ${input.path}`, file, before, rewritten(before, input.content));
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
      return planChange(`Edit ${input.path}`, file, before, edited(before, input));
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
