import { grownBy, type Growth, type TranscriptItem } from '#contract/transcript';

/** These limits keep a flood of output from filling the page's memory. */
const itemsKept = 1000;
const charactersKept = 8_000_000;

/** Merges items in order of position. Of two versions of an item, the newer version wins. */
export function merge(
  items: readonly TranscriptItem[],
  changed: readonly TranscriptItem[],
): TranscriptItem[] {
  const merged = [...items];
  for (const item of changed) {
    const index = merged.findLastIndex(({ position }) => position <= item.position);
    const known = merged[index];
    if (known?.position !== item.position) merged.splice(index + 1, 0, item);
    else if (known.sequence < item.sequence) merged[index] = item;
  }
  return merged;
}

/** Appends streamed text, skipping items that were read late enough to contain it already. */
export function grow(items: readonly TranscriptItem[], grown: readonly Growth[]): TranscriptItem[] {
  const all = [...items];
  for (const growth of grown) {
    const index = all.findLastIndex(({ position }) => position === growth.position);
    const item = all[index];
    if (item && item.sequence < growth.sequence) all[index] = grownBy(item, growth);
  }
  return all;
}

export function newest(items: readonly TranscriptItem[]): readonly TranscriptItem[] {
  let characters = 0;
  const cut = items.findLastIndex(({ body }, index) => {
    characters += 'text' in body ? body.text.length : 'output' in body ? body.output.length : 0;
    return characters > charactersKept || items.length - index > itemsKept;
  });
  return items.slice(Math.min(cut + 1, items.length - 1));
}
