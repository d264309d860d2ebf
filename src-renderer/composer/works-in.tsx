import { Folder, FolderGit2 } from 'lucide-react';
import { useEffect, type ReactNode } from 'react';
import { useStore } from 'zustand';
import type { DraftContent } from '#contract/draft';
import { projectSettings } from '#contract/settings';
import { defaultWorktreePlan, planOf, type WorktreeOffer } from '#contract/worktree';
import { useStoreOf } from '../base/use-store-of';
import { Library } from '../library/library';
import { useSetup, useWorkspace } from '../library/use-library';
import { WorktreeActions } from '../worktrees/worktree-actions';
import { Button } from '../ui/button';
import { Callout } from '../ui/callout';
import { focusComposer } from '../ui/composer-focus';
import type { MenuEntry } from '../ui/menu-entry';
import { canStop } from '../ui/status';
import type { DraftEditor } from './draft-editor';
import { Picker } from './pickers/picker';

/** Lets the user choose between the project folder and a new worktree, and warns about either choice. */
export function WorksIn({ editor }: { editor: DraftEditor }): ReactNode {
  const worktrees = useStoreOf(WorktreeActions);
  const workspaceId = useStore(editor.state, ({ stored }) => stored.workspaceId);
  const chosen = useStore(editor.state, ({ content }) => content.worksIn);
  const workspace = useWorkspace(workspaceId);
  const plan = planOf(chosen, projectSettings(useSetup(), workspace?.path ?? null).worktree);
  /** The title of a session that is running in the project folder. */
  const busyTitle = useStore(
    useStoreOf(Library).state,
    ({ sessions }) =>
      sessions
        .values()
        .find((one) => one.workspaceId === workspaceId && !one.worktree && canStop(one.status))
        ?.title,
  );

  const offer = useStore(worktrees.offers, (offers) => offers[workspaceId]);
  const needsOffer = plan !== null || busyTitle !== undefined;
  useEffect(() => {
    if (!needsOffer) return;
    const ask = (): void => void worktrees.askOffer(workspaceId, false);
    ask();
    window.addEventListener('focus', ask);
    return () => window.removeEventListener('focus', ask);
  }, [worktrees, workspaceId, needsOffer, workspace]);

  const choose = (worksIn: DraftContent['worksIn']): void => editor.edit({ worksIn });
  const planned = plan ?? defaultWorktreePlan;
  const switchTo = (label: string, ...choice: Parameters<typeof choose>): ReactNode => (
    <Button
      onClick={() => {
        choose(...choice);
        focusComposer();
      }}
    >
      {label}
    </Button>
  );

  const startEntries = ({ branch, others, remote }: WorktreeOffer): MenuEntry[] => [
    'separator',
    {
      label: 'Take uncommitted work along',
      hint: 'As a copy. The project keeps it too.',
      isOn: planned.takesUncommitted,
      run: () => choose({ ...planned, takesUncommitted: !planned.takesUncommitted }),
    },
    'separator',
    { note: 'Start the worktree from' },
    ...[null, ...others].map((from) => ({
      label: from ?? branch ?? 'The current commit',
      hint: from === null && branch ? 'The current branch' : null,
      isChosen: plan !== null && !plan.remote && (plan.from === branch ? null : plan.from) === from,
      run: () => choose({ from, takesUncommitted: planned.takesUncommitted }),
    })),
    ...(remote.length > 0 ? [{ note: 'Carry on a remote branch' }] : []),
    ...remote.map((one) => ({
      label: `${one.remote}/${one.name}`,
      isChosen: plan?.remote === one.remote && plan.from === one.name,
      run: () => choose({ ...planned, from: one.name, remote: one.remote }),
    })),
  ];
  const entries = (): MenuEntry[] => [
    {
      label: 'Project folder',
      hint: 'Changes your own checkout',
      isChosen: !plan,
      run: () => choose('project'),
    },
    {
      label: 'New worktree',
      hint: offer?.obstacle ?? 'A checkout and a branch of its own',
      isChosen: plan !== null,
      run: () => choose(planned),
    },
    ...(offer && !offer.obstacle ? startEntries(offer) : []),
  ];
  const start = plan?.remote ? `${plan.remote}/${plan.from}` : (plan?.from ?? offer?.branch);

  return (
    <>
      {plan && offer?.obstacle && (
        <Callout
          tone="warning"
          role="alert"
          actions={switchTo('Use the project folder', 'project')}
        >
          {offer.obstacle}
        </Callout>
      )}
      {!plan && busyTitle !== undefined && (
        <Callout tone="info" actions={!offer?.obstacle && switchTo('Use a worktree', planned)}>
          “{busyTitle}” is running in the project folder, so both would change the same files.{' '}
          {offer?.obstacle}
        </Callout>
      )}
      <div data-actions="Composer" className="mb-1 flex items-center text-soft">
        <Picker
          icon={plan ? FolderGit2 : Folder}
          label="Works in"
          value={plan ? 'New worktree' : 'Project folder'}
          tone={plan ? 'set' : 'plain'}
          entries={entries}
          onOpen={() => void worktrees.askOffer(workspaceId, true)}
        />
        {plan && !offer?.obstacle && (
          <span className="truncate pl-2 text-xs">
            {[start && `from ${start}`, plan.takesUncommitted && 'with your uncommitted work']
              .filter(Boolean)
              .join(', ')}
          </span>
        )}
      </div>
    </>
  );
}
