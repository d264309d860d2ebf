import { limits } from '#contract/limits';
import type { BlobStore } from '../../../attachments/blob-store';
import { classify } from '../../../attachments/classify';
import type { ImagePart } from '../context';

const takenByModels = ['image/png', 'image/jpeg', 'image/gif', 'image/webp'];

/**
 * Stores an image for the model, or returns null if the bytes are not an image. An unsupported image is an
 * error, because only the renderer can scale or convert images.
 */
export async function imageOf(
  name: string,
  bytes: Uint8Array,
  blobs: BlobStore,
): Promise<ImagePart | null> {
  const found = await classify(bytes);
  if (found.kind !== 'image') return null;
  if (!takenByModels.includes(found.mimeType) || bytes.length > limits.imageBytes) {
    throw new Error(
      `${name} cannot be shown: it has to be a PNG, JPEG, GIF or WebP of up to 3.5 MB.`,
    );
  }
  const { sha256, mimeType } = await blobs.put(bytes, found.mimeType);
  return { name, sha256, mimeType };
}
