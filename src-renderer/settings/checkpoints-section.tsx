import { useEffect, useState, type ReactNode } from 'react';
import { useStore } from 'zustand';
import type { CheckpointUsage } from '#contract/changes';
import type { Workspace } from '#contract/session';
import { unlessOutdated } from '../base/unless-outdated';
import { useStoreOf } from '../base/use-store-of';
import { Library } from '../library/library';
import { useSetup } from '../library/use-library';
import { describeSize } from '#contract/amounts';
import { Button } from '../ui/button';
import ConfirmDialog from '../ui/confirm-dialog';
import { SettingsStore } from './settings-store';
import { useSettingsForm } from './use-settings';

export function CheckpointsSection(): ReactNode {
  const settings = useStoreOf(SettingsStore);
  const workspaces = useStore(useStoreOf(Library).state, (state) => state.workspaces);
  const { stamp } = useSetup();
  const { set, make, problem, isBusy } = useSettingsForm();
  const [usage, setUsage] = useState<readonly CheckpointUsage[]>();
  const [toClear, setToClear] = useState<Workspace | null>(null);

  useEffect(() => {
    if (isBusy) return;
    return unlessOutdated(settings.measureCheckpoints(), setUsage);
  }, [settings, stamp, isBusy]);

  const total = usage?.reduce((sum, { bytes }) => sum + bytes, 0);
  return (
    <>
      {problem}
      <p className="text-soft">
        Checkpoints are what Undo puts back. They are kept for 30 days, and up to 5 GB.{' '}
        {total !== undefined && `They now take ${describeSize(total)}.`}
      </p>
      <ul aria-label="Checkpoints" className="divide-y rounded-lg border empty:hidden">
        {usage?.map(({ workspaceId, bytes, isOn }) => {
          const workspace = workspaces.get(workspaceId);
          if (!workspace) return null;
          const { name, path } = workspace;
          return (
            <li key={workspaceId} className="flex items-center gap-3 py-1.5 pr-1.5 pl-3">
              <span className="min-w-0 flex-1 truncate font-medium" title={path ?? undefined}>
                {name}
              </span>
              {path && (
                <label className="flex items-center gap-1.5">
                  <input
                    type="checkbox"
                    aria-label={`Take checkpoints in ${name}`}
                    checked={isOn}
                    onChange={() => void set(['projects', path, 'checkpoints'], !isOn)}
                  />
                  Take checkpoints
                </label>
              )}
              <span className="w-16 text-right text-soft tabular-nums">{describeSize(bytes)}</span>
              <Button
                aria-label={`Clear the checkpoints of ${name}`}
                disabled={isBusy}
                onClick={() => setToClear(workspace)}
              >
                Clear
              </Button>
            </li>
          );
        })}
      </ul>
      {toClear && (
        <ConfirmDialog
          title="Clear checkpoints?"
          action="Clear"
          onConfirm={() => void make(settings.clearCheckpoints(toClear.id))}
          onClose={() => setToClear(null)}
        >
          The turns in {toClear.name} keep their lists of files, but can no longer be undone. Your
          files are not touched.
        </ConfirmDialog>
      )}
    </>
  );
}
