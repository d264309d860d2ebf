import type { AttachmentContent } from '#contract/attachment';
import { counted, describeSize } from '#contract/amounts';

const kinds = { image: 'Image', text: 'Text', paste: 'Text', file: 'File' };

/** A file of one of these types would have been sent as text if it had decoded as Unicode. */
const mayBeMeantAsText = /^text\/|^application\/(octet-stream|xml|rtf)$/;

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
      if (content.kind === 'file' && mayBeMeantAsText.test(content.mimeType)) {
        return `Not Unicode text, so sent as a file · ${describeSize(content.size)}`;
      }
      return `${kinds[content.kind]} · ${describeSize(content.size)}`;
  }
}
