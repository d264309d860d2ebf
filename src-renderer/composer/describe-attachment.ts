import type { AttachmentContent } from '#contract/attachment';

const kinds = { image: 'Image', text: 'Text', paste: 'Text', file: 'File' };

export function describeAttachment(content: AttachmentContent): string {
  switch (content.kind) {
    case 'reading':
      return 'Reading…';
    case 'failed':
      return content.message;
    case 'link':
      return content.folder ? 'Linked folder' : 'Linked file';
    default:
      return `${kinds[content.kind]} · ${describeSize(content.size)}`;
  }
}

function describeSize(bytes: number): string {
  if (bytes < 1024) return `${bytes} B`;
  return bytes < 1024 ** 2
    ? `${Math.round(bytes / 1024)} KB`
    : `${(bytes / 1024 ** 2).toFixed(1)} MB`;
}
