import { Activity, Clock, FolderGit2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { describeTime } from '#contract/describe-time';
import { stageLabels, type Stage } from '#contract/landing';
import type { Session } from '#contract/session';
import { withoutPrefix } from '#contract/worktree';
import { LineCounts } from '../content/line-counts';
import { UncertainMark } from '../content/uncertain-mark';
import { useSetup } from '../library/use-library';
import { RunningMark } from '../terminal/running-mark';
import { everyMinute, useNow } from '../ui/ticker';
import { describeAge } from '../ui/times';

const shortLabels: Partial<Record<Stage, string>> = { open: 'PR open', failing: 'PR failing' };
const stageTones: Partial<Record<Stage, string>> = {
  failing: 'text-danger',
  conflicts: 'text-warn',
  unfinished: 'text-warn',
  merged: 'text-good',
};

/** A row's second line. It is outside the link, so that the link's accessible name is just the title. */
export function SessionFacts({ session }: { session: Session }): ReactNode {
  const { profile, updatedAt, added, removed, uncertainFiles, background, parentId, worktree } =
    session;
  const stage = session.turnId ? null : session.stage;
  const agent = useSetup().agents.find(({ id }) => id === profile?.agent)?.name;
  const age = describeAge(updatedAt, useNow(everyMinute));
  const branch = worktree?.branch ? withoutPrefix(worktree.branch) : null;
  const [port] = background.flatMap(({ ports = [] }) => ports);

  return (
    // A fact that does not fit wraps onto a second line, which is cut off.
    <p className="pointer-events-none absolute inset-x-2 bottom-1 flex h-lh flex-wrap items-center gap-x-2 overflow-hidden text-xs text-soft">
      <span className="flex h-lh min-w-12 flex-1 flex-wrap gap-x-1 overflow-hidden">
        <span className="flex min-w-0 items-center gap-1">
          {branch && <FolderGit2 role="img" aria-label="Worktree" className="size-3" />}
          {/* Only the branch or the agent fits. The branch tells parallel sessions apart. */}
          <span className="truncate">
            {branch ?? [parentId && 'Fork', agent].filter(Boolean).join(' · ')}
          </span>
        </span>
        <span className="whitespace-nowrap">
          {(branch ?? agent ?? parentId) ? ` · ${age}` : age}
        </span>
      </span>
      {session.waitsUntil && (
        <span className="flex shrink-0 items-center gap-0.5">
          <Clock role="img" aria-label="Continues at" className="size-3" />
          {describeTime(session.waitsUntil)}
        </span>
      )}
      {session.heldMessages > 0 && !session.waitsUntil && (
        <span className="shrink-0 text-warn">{session.heldMessages} held</span>
      )}
      {worktree && <RunningMark folderId={worktree.id} />}
      {background.length > 0 && (
        <span className="flex items-center gap-0.5 text-good">
          <Activity role="img" aria-label="Left running" className="size-3" />
          {port && `:${port}`}
        </span>
      )}
      {uncertainFiles > 0 && (
        <UncertainMark reason="Some of these changes may not be this session’s" />
      )}
      {stage && (
        <span className={`shrink-0 ${stageTones[stage] ?? ''}`}>
          {shortLabels[stage] ?? stageLabels[stage]}
        </span>
      )}
      {added + removed > 0 && (!stage || stage === 'uncommitted') && (
        <LineCounts added={added} removed={removed} />
      )}
    </p>
  );
}
