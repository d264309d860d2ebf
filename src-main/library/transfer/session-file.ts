import type { AttachmentContent } from '#contract/attachment';
import { restoringKinds } from '#contract/changes';
import { toolKinds, toolStatuses, type ItemBody } from '#contract/transcript';
import { z } from 'zod';

export const format = 1;
export const largestFile = 500 * 1024 * 1024;
export const longestLine = 32 * 1024 * 1024;

const text = z.string();
const sha256 = text.regex(/^[0-9a-f]{64}$/);
const storedFile = { sha256, size: z.int().nonnegative(), mimeType: text.max(200) };
const status = z.enum(toolStatuses);
const count = z.int().nonnegative();
const changedFiles = z.array(
  z.object({
    path: text,
    oldPath: text.optional(),
    kind: z.enum(['created', 'edited', 'deleted']),
    added: count.nullable(),
    removed: count.nullable(),
    doubt: text.optional(),
    isUndone: z.boolean().optional(),
  }),
);
const namedFiles = z.array(z.object({ path: text, reason: text }));

const attachmentContent: z.ZodType<AttachmentContent> = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('failed'), message: text }),
  z.object({ kind: z.literal('link'), path: text, folder: z.boolean() }),
  z.object({ kind: z.literal('image'), sent: z.object(storedFile), ...storedFile }),
  z.object({ kind: z.enum(['text', 'paste', 'file']), ...storedFile }),
]);

const itemBody: z.ZodType<ItemBody> = z.discriminatedUnion('type', [
  z.object({ type: z.enum(['thought', 'quarantine']), text }),
  z.object({ type: z.literal('image'), mimeType: text, data: text }),
  z.object({
    type: z.enum(['tool', 'shell']),
    kind: z.enum(toolKinds),
    status,
    title: text,
    input: text,
    description: text.optional().catch(undefined),
    plan: text.optional().catch(undefined),
    output: text,
    paths: z.array(text),
    diffs: z.array(
      z.object({
        path: text,
        oldText: text.nullable(),
        newText: text,
        skippedLines: z.int().optional(),
      }),
    ),
    exitCode: z.number().nullable(),
    decision: text.nullable(),
    permission: z.enum(['waiting', 'granted', 'rejected']).optional().catch(undefined),
  }),
  z.object({
    type: z.literal('task'),
    title: text,
    status,
    text,
    kind: z.enum(['compaction', 'subagent', 'plan', 'message', 'background']),
  }),
  z.object({
    type: z.literal('plan'),
    steps: z.array(
      z.object({ content: text, status: z.enum(['pending', 'in_progress', 'completed']) }),
    ),
  }),
  z.object({
    type: z.literal('changes'),
    files: changedFiles,
    others: z.object({ files: changedFiles, count }).optional(),
    count,
    added: count,
    removed: count,
    undone: count,
    uncovered: namedFiles,
    canUndo: z.boolean(),
  }),
  z.object({
    type: z.literal('restored'),
    kind: z.enum(restoringKinds),
    turnAt: count,
    aborted: text.optional(),
    paths: z.array(text),
    count,
    leftAlone: namedFiles,
  }),
  z.object({ type: z.literal('opening'), origin: z.enum(['set-up', 'agent']), text }),
  z.object({ type: z.literal('notice'), severity: z.enum(['info', 'warning', 'error']), text }),
  z.object({
    type: z.literal('ending'),
    text,
    outcome: z.enum(['completed', 'stopped', 'interrupted', 'failed']),
  }),
]);

/** The records after the header. A `chunk` is the next piece of an attached file. */
export const contentRecord = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('message'),
    role: z.enum(['user', 'assistant']),
    text,
    /** False for a user message that the agent may never have received. */
    confirmed: z.boolean().optional().catch(undefined),
    attachments: z.array(z.object({ name: text.max(1000), content: attachmentContent })).optional(),
  }),
  z.object({ type: z.literal('item'), item: itemBody }),
  z.object({ type: z.literal('chunk'), sha256, isLast: z.boolean(), base64: text }),
]);
export type ContentRecord = z.infer<typeof contentRecord>;

export function isPortable(body: ItemBody): boolean {
  return body.type !== 'withdrawn' && body.type !== 'rewind';
}
