import { limits } from '#contract/limits';

export type PasteAction =
  | { readonly kind: 'files'; readonly files: readonly File[] }
  | { readonly kind: 'attach-text' | 'inline'; readonly text: string };

/** Applications put the same content on the clipboard in several formats. This picks one format. */
export function interpretPaste(
  files: readonly File[],
  text: string,
  wantsInline: boolean,
): PasteAction {
  if (files.length > 0 && !isPictureOfText(files, text)) return { kind: 'files', files };
  const isLong = text.length > limits.inlinePasteCharacters;
  return { kind: isLong && !wantsInline ? 'attach-text' : 'inline', text };
}

/** Spreadsheets add a bitmap of the cells. Browsers and file managers add an image's address. */
function isPictureOfText(files: readonly File[], text: string): boolean {
  const isBitmap = files.length === 1 && files[0]?.name === 'image.png';
  const isAddress = /^(https?|file|data|blob):\S+$|(^|[\\/])image\.png$/.test(
    text.slice(0, 4096).trim(),
  );
  return isBitmap && /\S/.test(text) && !isAddress;
}
