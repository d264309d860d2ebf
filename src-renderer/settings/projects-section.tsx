import { useEffect, useState, type ReactNode } from 'react';
import { useStore } from 'zustand';
import { mostFixAttempts } from '#contract/checks';
import { AfterTurnSwitch } from '../checks/after-turn-switch';
import type { Workspace } from '#contract/session';
import { projectSettings } from '#contract/settings';
import type { ListedWorktree } from '#contract/worktree';
import { unlessOutdated } from '../base/unless-outdated';
import { useStoreOf } from '../base/use-store-of';
import RemovalDialog from '../worktrees/removal-dialog';
import { Library } from '../library/library';
import { useSetup } from '../library/use-library';
import { WorktreeActions } from '../worktrees/worktree-actions';
import type { RemovalAsk } from '../navigation/overlays';
import { counted, describeSize } from '#contract/amounts';
import { Button } from '../ui/button';
import { SelectField, TextField } from '../ui/form';
import { useRequest } from '../ui/use-request';
import { RunCommandFields } from './run-command-fields';
import { useSettingsForm } from './use-settings';

const fetchChoices = [
  { id: 'true', name: 'Automatically' },
  { id: 'false', name: 'Only when asked' },
];

const attemptChoices = Array.from({ length: mostFixAttempts + 1 }, (_, count) => ({
  id: String(count),
  name: count === 0 ? 'Never' : `At most ${counted(count, 'time')} in a row`,
}));

const places = [
  { id: 'false', name: 'Project folder' },
  { id: 'true', name: 'New worktree' },
];

export function ProjectsSection(): ReactNode {
  const worktrees = useStoreOf(WorktreeActions);
  const workspaces = useStore(useStoreOf(Library).state, (state) => state.workspaces);
  const [listed, setListed] = useState<readonly ListedWorktree[]>([]);
  const [removals, setRemovals] = useState(0);
  useEffect(
    () => unlessOutdated(worktrees.list(), (found) => found && setListed(found)),
    [worktrees, removals],
  );

  return (
    <>
      <p className="text-soft">
        A worktree gives a session a checkout and a branch of its own. Each new worktree runs the
        set-up command and gets ten ports, starting at HOLDFAST_PORT. Removing a worktree saves its
        work first.
      </p>
      {[...workspaces.values()].map(
        (workspace) =>
          workspace.path && (
            <section
              key={workspace.id}
              aria-label={workspace.name}
              className="space-y-3 rounded-lg border p-3"
            >
              <ProjectFields workspace={workspace} path={workspace.path} />
              <RunCommandFields path={workspace.path} />
              <ul
                aria-label={`Worktrees of ${workspace.name}`}
                className="divide-y border-t empty:hidden"
              >
                {listed
                  .filter(({ workspaceId }) => workspaceId === workspace.id)
                  .map((one) => (
                    <WorktreeRow
                      key={one.id}
                      worktree={one}
                      onRemoved={() => setRemovals((count) => count + 1)}
                    />
                  ))}
              </ul>
            </section>
          ),
      )}
    </>
  );
}

function ProjectFields({ workspace, path }: { workspace: Workspace; path: string }): ReactNode {
  const { worktree, setup, fetch, check, checkAfterTurn, fixAttempts } = projectSettings(
    useSetup(),
    path,
  );
  const { set, problem } = useSettingsForm();
  return (
    <>
      <h3 className="truncate font-semibold" title={path}>
        {workspace.name}
      </h3>
      {problem}
      <div className="flex gap-3">
        <SelectField
          label="New sessions work in"
          choices={places}
          value={String(worktree)}
          onChange={({ currentTarget }) =>
            void set(['projects', path, 'worktree'], currentTarget.value === 'true')
          }
        />
        <SelectField
          label="Fetch the base"
          choices={fetchChoices}
          value={String(fetch)}
          onChange={({ currentTarget }) =>
            void set(['projects', path, 'fetch'], currentTarget.value === 'true')
          }
        />
        <TextField
          label="Set-up command"
          placeholder="npm ci"
          defaultValue={setup}
          onChange={({ currentTarget }) =>
            void set(['projects', path, 'setup'], currentTarget.value.trim() || undefined)
          }
        />
      </div>
      <div className="flex gap-3">
        <TextField
          label="Check command"
          placeholder="npm test"
          defaultValue={check}
          onChange={({ currentTarget }) =>
            void set(['projects', path, 'check'], currentTarget.value.trim() || undefined)
          }
        />
        <SelectField
          label="Send a failure back to the agent"
          choices={attemptChoices}
          value={String(fixAttempts)}
          disabled={!checkAfterTurn}
          onChange={({ currentTarget }) =>
            void set(['projects', path, 'fixAttempts'], Number(currentTarget.value))
          }
        />
      </div>
      <AfterTurnSwitch
        isOn={checkAfterTurn}
        onChange={(isOn) => void set(['projects', path, 'checkAfterTurn'], isOn)}
      />
    </>
  );
}

function WorktreeRow({
  worktree,
  onRemoved,
}: {
  worktree: ListedWorktree;
  onRemoved: () => void;
}): ReactNode {
  const { id, branch, path, title } = worktree;
  const worktrees = useStoreOf(WorktreeActions);
  const { make, problem, isBusy } = useRequest();
  const [bytes, setBytes] = useState<number | null>();
  const [ask, setAsk] = useState<RemovalAsk | null>(null);
  useEffect(() => void worktrees.measure(id).then(setBytes), [worktrees, id]);

  const remove = async (agreed: readonly string[]): Promise<void> => {
    const question = await make(worktrees.remove({ worktreeId: id, agreed }));
    if (question) setAsk({ question, agree: (paths) => void remove([...agreed, ...paths]) });
    else if (question === null) onRemoved();
  };
  return (
    <li className="space-y-2 py-2 last:pb-0">
      <div className="flex items-center gap-3">
        <span className="min-w-0 flex-1" title={path ?? undefined}>
          <span className="block truncate font-medium">{branch}</span>
          <span className="block truncate text-xs text-soft">
            {title ?? 'Its session is deleted'}
          </span>
        </span>
        <span className="text-soft tabular-nums">
          {bytes === undefined
            ? 'Measuring…'
            : bytes === null
              ? 'Out of reach'
              : describeSize(bytes)}
        </span>
        <Button
          aria-label={`Remove the worktree ${branch}`}
          disabled={isBusy}
          onClick={() => void remove([])}
        >
          Remove
        </Button>
      </div>
      {problem}
      {ask && <RemovalDialog {...ask} onClose={() => setAsk(null)} />}
    </li>
  );
}
