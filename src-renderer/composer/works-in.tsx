import { Folder, FolderGit2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { defaultWorktreePlan, type WorktreeOffer } from '#contract/worktree';
import { Button } from '../ui/button';
import { Callout } from '../ui/callout';
import { focusComposer } from '../ui/composer-focus';
import type { MenuEntry } from '../ui/menu-entry';
import type { DraftEditor } from './draft-editor';
import { Picker } from './pickers/picker';
import { useWorksIn } from './use-works-in';

/** Lets the user choose between the project folder and a new worktree, and warns about either choice. */
export function WorksIn({ editor }: { editor: DraftEditor }): ReactNode {
  const { plan, busyTitle, offer, askOffer, choose } = useWorksIn(editor);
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

  const startEntries = ({ branch, others }: WorktreeOffer): MenuEntry[] => [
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
      isChosen: plan !== null && (plan.from === branch ? null : plan.from) === from,
      run: () => choose({ ...planned, from }),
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
  const start = plan?.from ?? offer?.branch;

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
      <div className="mb-1 flex items-center text-soft">
        <Picker
          icon={plan ? FolderGit2 : Folder}
          label="Works in"
          value={plan ? 'New worktree' : 'Project folder'}
          tone={plan ? 'set' : 'plain'}
          entries={entries}
          onOpen={askOffer}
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
