import { isUtf8 } from 'node:buffer';
import { diffOfTexts, signed } from '#contract/diff';
import { limits } from '#contract/limits';
import type { Payload } from '#contract/requests';
import type { BinarySide, FileContent } from '#contract/review';
import { isDecodableImage, mimeTypeOf } from '../attachments/classify';
import { decodeShowingBytes, decodeText } from '../base/text-encoding';
import { Comparison, TooLargeError } from './comparison';
import { getReviewContext, type ReviewParts } from './review-context';

const autoLoadBytes = 512 * 1024;
const autoLoadImageBytes = 4 * 1024 * 1024;
const imageName = /\.(a?png|jpe?g|gif|webp|avif|bmp)$/i;

export async function readDiff(
  parts: ReviewParts,
  { draftId, file, isAsked, ignoresSpace }: Payload<'readDiff'>,
): Promise<FileContent> {
  const { folder } = getReviewContext(parts, draftId);
  const autoLoadLimit = imageName.test(file.path) ? autoLoadImageBytes : autoLoadBytes;
  const maxBytes = isAsked ? limits.diffBytes : autoLoadLimit;
  try {
    return await contentOf(new Comparison(parts.stores, folder, file, maxBytes), ignoresSpace);
  } catch (error) {
    if (error instanceof TooLargeError) return { kind: 'large' };
    throw error;
  }
}

async function contentOf(comparison: Comparison, ignoresSpace: boolean): Promise<FileContent> {
  const lines = await comparison.lines(ignoresSpace);
  if (lines?.length) {
    return {
      kind: 'text',
      body: decodeShowingBytes(lines),
      ...(!isUtf8(lines) && { showsBytes: true }),
    };
  }

  const after = await comparison.bytes('after');
  const areAlike = lines !== null;
  const before = areAlike ? after : await comparison.bytes('before');
  const [oldText, newText] = [textOf(before), textOf(after)];
  if (oldText === undefined || newText === undefined) {
    return { kind: 'binary', before: await describe(before), after: await describe(after) };
  }
  if (oldText === newText) return { kind: 'text', body: signed(' ', newText) };
  if (!before || !after) return { kind: 'text', body: signed('-', oldText) + signed('+', newText) };
  return { kind: 'text', body: diffOfTexts(oldText, newText), isRecoded: true };
}

/** Returns undefined for a binary file. */
function textOf(bytes: Buffer | null): string | undefined {
  return bytes ? decodeText(bytes)?.text : '';
}

async function describe(bytes: Buffer | null): Promise<BinarySide | null> {
  if (!bytes) return null;
  const type = await mimeTypeOf(bytes);
  const image = isDecodableImage(type) ? `data:${type};base64,${bytes.toString('base64')}` : null;
  return { size: bytes.length, image };
}
