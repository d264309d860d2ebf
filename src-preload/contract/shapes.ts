// Schemas shared by the request payloads.
import { z } from 'zod';
import type { UndoTarget } from './changes';
import { limits } from './limits';
import { permissionModes } from './profile';
import { listedShelves } from './session';

export const id = z.string().min(1).max(200);
export const sessionId = id.toLowerCase();
export const count = z.int().nonnegative();
export const name = z.string().max(1000);
export const bytes = z.instanceof(Uint8Array);

/** Zod 4.6's `.readonly()` freezes even a value that it rejects, which throws for a typed array. */
export const listOf = <Item extends z.ZodType>(
  item: Item,
  most = Infinity,
): z.ZodType<readonly z.output<Item>[], readonly z.input<Item>[]> => z.array(item).max(most);

export const permissionMode = z.union([
  z.enum(permissionModes),
  z.templateLiteral(['own:', z.string().max(100)]),
]);

export const profile = z.object({
  agent: name.nullable(),
  model: name.nullable(),
  effort: name.nullable(),
  mode: name.nullable(),
  permissionMode: permissionMode.nullable(),
  mcpServers: listOf(name, 1000).nullable(),
  options: z.record(name, name).optional(),
});

export const content = z.object({
  text: z.string(),
  caret: count,
  attachments: listOf(z.object({ id, name })),
  profile,
  worksIn: z
    .union([
      z.literal('project'),
      z.object({ from: name.nullable(), remote: name.optional(), takesUncommitted: z.boolean() }),
    ])
    .optional(),
});

/** A compare-and-swap on a draft, safe to repeat under its request id. */
export const draftWrite = { requestId: id, draftId: id, revision: count, generation: count };

export const operationAction = z.discriminatedUnion('kind', [
  z.object({ kind: z.enum(['continue', 'remove', 'undo', 'dismiss', 'send-again', 'send-now']) }),
  z.object({ kind: z.enum(['edit', 'save-edit', 'cancel-edit', 'move-up', 'move-down']) }),
  z.object({ kind: z.literal('steer') }),
  z.object({
    kind: z.literal('retry'),
    profile,
    signInMethod: name.optional(),
    startsAfresh: z.boolean().optional(),
  }),
]);
export type OperationAction = z.infer<typeof operationAction>;

export const shelf = z.enum(listedShelves);

export const sessionChange = z.union([
  z.strictObject({ title: name.trim().min(1) }),
  z.strictObject({ shelf }),
  z.strictObject({ isPinned: z.boolean() }),
  z.strictObject({ isUnread: z.boolean() }),
]);
export type SessionChange = z.infer<typeof sessionChange>;

export const undoTarget: z.ZodType<UndoTarget, UndoTarget> = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('undo'), turnId: id.optional(), ofOthers: z.boolean().optional() }),
  z.object({
    kind: z.literal('redo'),
    turnId: id.optional(),
    ofOthers: z.boolean().optional(),
    rewindAt: count.optional(),
  }),
  z.object({ kind: z.enum(['unrevert', 'unapply', 'unsave']), ledgerId: id }),
  z.object({ kind: z.literal('apply') }),
  z.object({ kind: z.literal('rewind'), position: count.optional() }),
]);

export const path = z.string().min(1).max(10_000);

export const inFolder = path.refine(
  (given) => given.split('/').every((one) => !['', '.', '..'].includes(one) && !one.includes('\0')),
  'It has to be a path inside the folder',
);

export const resolution = z.union([
  z.enum(['mine', 'theirs', 'both']),
  z.strictObject({ text: z.string().max(limits.viewedFileBytes) }),
]);
export const resolutions = z.record(id, resolution);

const fieldValue = z.union([z.string(), z.number(), z.boolean(), z.array(z.string())]);

export const answer = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('option'), optionId: z.string() }),
  z.object({ kind: z.literal('values'), values: z.record(z.string(), fieldValue) }),
  z.object({ kind: z.literal('declined') }),
]);
