// Puts the attachments of a slash command where the agent both runs the command and passes them to its model.
// ACP does not say how a command and other content combine, and each agent does it differently.
import type { Attachment } from '#contract/attachment';
import type { AttachmentPlace } from '../../agents/known-agent';
import { messageParts, partAsText, type PartsTarget } from '../../attachments/message-parts';
import type { Prompt } from '../../runtimes/runtime';

/** Without a `place`, the attachments follow the text, as in any other message. */
export async function promptWithAttachments(
  text: string,
  attachments: readonly Attachment[],
  target: PartsTarget,
  place?: AttachmentPlace,
): Promise<Omit<Prompt, 'briefing'>> {
  if (attachments.length === 0 || place === 'nowhere') return { text, parts: [] };
  const parts = await messageParts(
    attachments,
    place === 'path-arguments' ? { ...target, acceptsImages: false, acceptsText: false } : target,
  );
  if (!place || place === 'before') return { text, parts, partsComeFirst: place === 'before' };

  const written = parts.flatMap((part) => (part.kind === 'image' ? [] : partAsText(part)));
  return {
    // pi-acp 0.0.34 ends a command's name only at a space, so a line break cannot separate these.
    text: [text.trimEnd(), ...written].join(' '),
    parts: parts.filter(({ kind }) => kind === 'image'),
  };
}
