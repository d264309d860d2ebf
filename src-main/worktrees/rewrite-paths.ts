// Rewrites paths to the project's files in messages and briefings, so that a worktree's agent gets the
// worktree's files.
import { randomUUID } from 'node:crypto';
import path from 'node:path';
import type { Attachment } from '#contract/attachment';
import { isWindowsPath } from '../base/path-rules';
import type { HostFolder } from '../hosts/host';
import type { WorktreeLocation, Worktree } from '../sessions/worktree-records';
import { mirror } from './create/local-files';
import type { WorktreeParts } from './worktree-parts';

/** Returns the project's folder, and the corresponding folder in each of the project's other worktrees. */
function counterpartsOf({ worktrees, workspaces }: WorktreeParts, own: Worktree): string[] {
  const others = worktrees.allIn(own.workspaceId).filter((one) => one.id !== own.id);
  return [workspaces.folderOf(own.workspaceId)?.cwd, ...others.map((one) => one.path)].filter(
    (folder) => typeof folder === 'string',
  );
}

/** Matches the folder at the start of a path. On Windows, either slash and any letter case match. */
export function pathsUnder(folder: string): RegExp {
  const [slash, flags] = isWindowsPath(folder) ? [String.raw`[\\/]`, 'giu'] : ['/', 'gu'];
  const names = folder.split(new RegExp(slash)).map((name) => RegExp.escape(name));
  return new RegExp(String.raw`(?<![\p{L}\p{N}._~-])${names.join(slash)}${slash}`, flags);
}

export function withOwnPaths(parts: WorktreeParts, worktree: Worktree, text: string): string {
  return counterpartsOf(parts, worktree).reduce(
    (changed, folder) => changed.replaceAll(pathsUnder(folder), () => `${worktree.path}/`),
    text,
  );
}

/** Points a link to a local file at the worktree's copy of that file, copying the file in if needed. */
export async function ownAttachment(
  parts: WorktreeParts,
  worktree: Worktree & { readonly site: WorktreeLocation },
  { host, cwd }: HostFolder,
  attachment: Attachment,
): Promise<Attachment> {
  const { content, name } = attachment;
  if (content.kind !== 'link' || !host.isLocal) return attachment;
  const up = path.relative(cwd, worktree.site.root);
  for (const top of counterpartsOf(parts, worktree).map((folder) => path.resolve(folder, up))) {
    const place = await host.disk.placeIn(top, content.path).catch(() => null);
    if (place === null) continue;
    const own = path.join(worktree.site.root, place);
    if (!(await host.disk.kindOf(own))) {
      await mirror({ host, cwd: top }, [place], worktree.site.root);
      await recordCopiedFile(parts, worktree, { host, cwd }, own);
    }
    if (await host.disk.kindOf(own)) return { ...attachment, content: { ...content, path: own } };
    throw new Error(
      `“${name}” is not in this session’s worktree. Edit the message to take it out.`,
    );
  }
  return attachment;
}

/** Records a file copied from the project, so that Apply ignores the file until the session changes it. */
async function recordCopiedFile(
  { worktrees, stores, changeSets }: WorktreeParts,
  { id }: Worktree,
  { host, cwd }: HostFolder,
  file: string,
): Promise<void> {
  const { start } = worktrees.kept(id);
  const place = await host.disk.placeIn(cwd, file);
  if (!start || !place) return;
  const entry = await host.disk.read(cwd, place, stores.limits.fileBytes).catch(() => null);
  if (!entry) return;
  await stores.use(start.storeId, host, async ({ objects }) => {
    const to = { id: await objects.add(entry.bytes), mode: entry.mode };
    const key = { sessionId: null, id: randomUUID(), storeId: start.storeId, worktreeId: id };
    const carried = [{ path: place, from: null, to }];
    changeSets.save({ ...key, kind: 'attachment', entries: [], folders: [], carried });
  });
}
