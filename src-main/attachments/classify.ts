import type { ImageWork } from '#contract/attachment';
import { limits } from '#contract/limits';
import { decodeText } from '../base/text-encoding';

export type Classified =
  | { readonly kind: 'image'; readonly mimeType: string; readonly work: ImageWork }
  | { readonly kind: 'text'; readonly text: string }
  | { readonly kind: 'file'; readonly mimeType: string };

/** Every model API accepts these types without conversion. */
const sendable = ['image/png', 'image/jpeg'];
const decodable = [...sendable, 'image/apng', 'image/gif', 'image/webp', 'image/avif', 'image/bmp'];

export async function mimeTypeOf(bytes: Uint8Array): Promise<string> {
  const { fileTypeFromBuffer } = await import('file-type');
  // A truncated header can make file-type 21 throw as it reads past the end.
  const type = await fileTypeFromBuffer(bytes).catch(() => undefined);
  return type?.mime ?? 'application/octet-stream';
}

export function isDecodableImage(mimeType: string): boolean {
  return decodable.includes(mimeType);
}

export async function classify(bytes: Uint8Array): Promise<Classified> {
  const mimeType = await mimeTypeOf(bytes);
  const size = isDecodableImage(mimeType) ? await dimensionsOf(bytes, mimeType) : undefined;
  if (size && size.width * size.height <= limits.imagePixels && !isTruncated(bytes, mimeType)) {
    const fits =
      Math.max(size.width, size.height) <= limits.imageEdge && bytes.length <= limits.imageBytes;
    const isSendable = fits && sendable.includes(mimeType) && !mayBeRotated(bytes);
    return { kind: 'image', mimeType, work: isSendable ? 'verify' : 'convert' };
  }

  // A PDF can be all ASCII, but it is not meant to be read as text.
  const decoded = mimeType === 'application/pdf' ? null : decodeText(bytes);
  return decoded?.isUnicode ? { kind: 'text', text: decoded.text } : { kind: 'file', mimeType };
}

function view(bytes: Uint8Array): Buffer {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
}

async function dimensionsOf(
  bytes: Uint8Array,
  mimeType: string,
): Promise<{ width: number; height: number } | undefined> {
  if (mimeType === 'image/bmp') {
    if (bytes.length < 26) return undefined;
    const side = (offset: number): number => Math.abs(view(bytes).readInt32LE(offset));
    return { width: side(18), height: side(22) };
  }
  const { imageDimensionsFromData } = await import('image-dimensions');
  return imageDimensionsFromData(bytes);
}

/** Chromium draws part of a truncated image without an error, but model APIs reject such an image. */
function isTruncated(bytes: Uint8Array, mimeType: string): boolean {
  const data = view(bytes);
  if (mimeType === 'image/png') return !data.includes('IEND');
  if (mimeType !== 'image/jpeg') return false;
  const [startOfScan, endOfImage] = [Buffer.of(0xff, 0xda), Buffer.of(0xff, 0xd9)];
  return !data.includes(endOfImage, data.indexOf(startOfScan));
}

function mayBeRotated(bytes: Uint8Array): boolean {
  return view(bytes).includes('Exif\0\0') || view(bytes).includes('eXIf');
}
