import { limits } from '#contract/limits';
import type { PrepareImage } from './attachments';

const jpegQualities = [0.9, 0.75, 0.5, 0.25];

/** Validates an image by decoding it. If asked, also makes an upright copy within the size limits. */
export const prepareImage: PrepareImage = async (file, work) => {
  const bitmap = await createImageBitmap(file).catch(() => null);
  if (!bitmap) return 'undecodable';
  try {
    return work === 'verify' ? 'original' : await encode(bitmap, file.type === 'image/jpeg');
  } catch {
    return 'undecodable';
  } finally {
    bitmap.close();
  }
};

async function encode(bitmap: ImageBitmap, isPhoto: boolean): Promise<Uint8Array<ArrayBuffer>> {
  const scale = Math.min(1, limits.imageEdge / Math.max(bitmap.width, bitmap.height));
  const side = (pixels: number): number => Math.max(1, Math.round(pixels * scale));
  const canvas = new OffscreenCanvas(side(bitmap.width), side(bitmap.height));
  const context = canvas.getContext('2d');
  if (!context) throw new Error('There is no canvas to draw on.');
  context.imageSmoothingQuality = 'high';
  context.drawImage(bitmap, 0, 0, canvas.width, canvas.height);

  let blob = isPhoto ? null : await canvas.convertToBlob({ type: 'image/png' });
  // JPEG has no transparency, and would turn it black.
  context.globalCompositeOperation = 'destination-over';
  context.fillStyle = 'white';
  context.fillRect(0, 0, canvas.width, canvas.height);
  for (const quality of jpegQualities) {
    if (blob && blob.size <= limits.imageBytes) break;
    blob = await canvas.convertToBlob({ type: 'image/jpeg', quality });
  }
  return new Uint8Array((await blob?.arrayBuffer()) ?? new ArrayBuffer(0));
}
