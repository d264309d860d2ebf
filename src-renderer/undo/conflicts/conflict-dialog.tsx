import { useEffect, useState, type KeyboardEvent, type ReactNode } from 'react';
import { useStore } from 'zustand';
import type { Conflict, Resolutions } from '#contract/conflicts';
import { DraftWrites } from '../../base/draft-writes';
import { unlessOutdated } from '../../base/unless-outdated';
import { useStoreOf } from '../../base/use-store-of';
import { counted } from '#contract/amounts';
import { Button } from '../../ui/button';
import { Callout } from '../../ui/callout';
import { Dialog, DialogButtons } from '../../ui/dialog';
import { hasModifier, withModifier } from '../../ui/keys';
import { ConflictChoices } from './conflict-choices';
import { ConflictHunk } from './conflict-hunk';

interface ConflictDialogProps {
  readonly conflicts: readonly Conflict[];
  readonly onDone: (resolutions: Resolutions) => Promise<unknown>;
  readonly onCancel: () => void;
}

/** Each conflict has three editors, so a long list is shown a page at a time. */
const pageSize = 20;

export default function ConflictDialog({
  conflicts,
  onDone,
  onCancel,
}: ConflictDialogProps): ReactNode {
  const choices = useStoreOf(ConflictChoices);
  const unstored = useStore(useStoreOf(DraftWrites).state, ({ problem }) => problem);
  const [loaded, setLoaded] = useState<readonly Conflict[]>([]);
  const [shown, setShown] = useState(pageSize);
  const [isBusy, setBusy] = useState(false);
  const canConfirm = loaded === conflicts && !isBusy;
  useEffect(
    () => unlessOutdated(choices.load(conflicts), () => setLoaded(conflicts)),
    [choices, conflicts],
  );

  async function confirm(): Promise<void> {
    if (!canConfirm) return;
    setBusy(true);
    await onDone(await choices.confirm(conflicts));
    setBusy(false);
  }

  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key === 'Enter' && hasModifier(event)) void confirm();
  };
  const files = new Set(conflicts.map(({ path }) => path)).size;

  return (
    <Dialog title="Resolve conflicts" isBare width="w-240" onClose={onCancel}>
      <div className="flex min-h-0 flex-col" onKeyDown={onKeyDown}>
        <div className="space-y-1 border-b px-5 pt-4 pb-3">
          <p aria-hidden className="text-lg font-semibold">
            Resolve conflicts
          </p>
          <p className="text-soft">
            {counted(conflicts.length, 'conflict')} in {counted(files, 'file')}. All other changes
            go through. Nothing is written until you press Done.
          </p>
        </div>
        <div className="min-h-0 space-y-4 overflow-y-auto px-5 py-4">
          {loaded.slice(0, shown).map((conflict, index) => (
            <ConflictHunk key={conflict.key} conflict={conflict} isFirst={index === 0} />
          ))}
          {loaded.length > shown && (
            <Button onClick={() => setShown(shown + pageSize)}>
              Show more ({loaded.length - shown} left)
            </Button>
          )}
        </div>
        <div className="space-y-2 border-t px-5 py-3">
          {unstored && (
            <Callout tone="warning" role="alert">
              Your choices are not stored yet, so a crash would lose them. {unstored}
            </Callout>
          )}
          <div className="flex flex-wrap items-center gap-2">
            {conflicts.length > 1 &&
              (['mine', 'theirs'] as const).map((side) => (
                <Button key={side} look="quiet" onClick={() => choices.choose(conflicts, side)}>
                  Keep all {side}
                </Button>
              ))}
            <span className="flex-1 text-xs text-soft">
              Keys: M mine, T theirs, B both, E edit, J next, K previous
            </span>
            <DialogButtons
              type="button"
              title={withModifier('Enter')}
              disabled={!canConfirm}
              onClick={() => void confirm()}
              onCancel={onCancel}
            >
              Done
            </DialogButtons>
          </div>
        </div>
      </div>
    </Dialog>
  );
}
