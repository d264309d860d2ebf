import type { Handlers } from './router';
import type { Services } from './services';

export function attachmentHandlers({ attachments, reader, folders }: Services) {
  return {
    attachFile({ attachmentId, name, workspaceId, sessionId = null, source }) {
      // Project files are linked rather than copied, even when the session works in a worktree.
      const own = [sessionId, null].flatMap(
        (one) => folders.of({ workspaceId, sessionId: one }) ?? [],
      );
      return reader.readFile({ id: attachmentId, name }, source, own);
    },
    attachImage: ({ attachmentId, image }) => reader.finishImage(attachmentId, image),
    attachText: ({ attachmentId, name, text }) =>
      reader.writePaste({ id: attachmentId, name }, text),
    saveComments: ({ attachmentId, name, comments }) =>
      reader.writeComments({ id: attachmentId, name }, comments),
    readAttachments: ({ attachmentIds }) =>
      attachmentIds.flatMap((id) => attachments.get(id) ?? []),
    readAttachmentText: ({ attachmentId }) => reader.readText(attachmentId),
  } satisfies Partial<Handlers>;
}
