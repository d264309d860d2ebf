import type { AttachmentContent } from '#contract/attachment';
import { counted, describeSize } from '../ui/amounts';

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
      if ('comments' in content && content.comments) {
        return counted(content.comments.length, 'comment');
      }
      return `${kinds[content.kind]} · ${describeSize(content.size)}`;
  }
}
