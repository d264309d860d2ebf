import { ChevronRight, History } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { useStore } from 'zustand';
import type { ItemBody, TranscriptItem, TranscriptPage } from '#contract/transcript';
import { useStoreOf } from '../base/use-store-of';
import { NamedFiles } from '../content/file-path';
import { Undoing } from '../undo/undoing';
import { counted } from '#contract/amounts';
import { Button } from '../ui/button';
import { focusComposer } from '../ui/composer-focus';
import { TranscriptStore } from './transcript-store';

interface RewindProps {
  readonly position: number;
  readonly rewind: Extract<ItemBody, { type: 'rewind' }>;
  /** Renders one of the rewound items. */
  readonly view: (item: TranscriptItem) => ReactNode;
}

export function RewindDivider({ position, rewind, view }: RewindProps): ReactNode {
  const undoing = useStoreOf(Undoing);
  const { state } = useStoreOf(TranscriptStore);
  const sessionId = useStore(state, (now) => now.sessionId) ?? '';
  const isLatest = useStore(state, ({ items, hasLater }) => {
    const last = items.findLast(({ body }) => body.type === 'user' || body.type === 'rewind');
    return !hasLater && last?.position === position;
  });
  const [held, setHeld] = useState<Pick<TranscriptPage, 'items' | 'hasLater'> | null>(null);
  const [isBusy, setBusy] = useState(false);

  const readOn = async (): Promise<void> => {
    const known = held?.items ?? [];
    const page = await undoing.readRewound({
      sessionId,
      position,
      after: known.at(-1)?.position ?? 0,
    });
    if (page) setHeld({ items: [...known, ...page.items], hasLater: page.hasLater });
  };
  const undo = async (): Promise<void> => {
    setBusy(true);
    await undoing.undoRewind(sessionId, position);
    setBusy(false);
    focusComposer();
  };

  const files = rewind.count > 0 ? `, and ${counted(rewind.count, 'file')} restored` : '';
  return (
    <div className="space-y-2 py-2">
      <div className="flex items-center gap-2 text-xs text-soft">
        <button
          type="button"
          aria-expanded={held !== null}
          className="flex h-7 items-center gap-2 rounded-md hover:text-ink"
          onClick={() => (held ? setHeld(null) : void readOn())}
        >
          <History className="size-3.5" /> {counted(rewind.messages, 'message')} rewound{files}
          <ChevronRight className={`size-3 ${held ? 'rotate-90' : ''}`} />
        </button>
        <span className="flex-1 border-t" />
        {isLatest && (
          <Button className="text-sm text-ink" disabled={isBusy} onClick={() => void undo()}>
            Undo rewind
          </Button>
        )}
        {!isLatest && rewind.count > 0 && (
          <Button
            className="text-sm text-ink"
            onClick={() => undoing.propose({ kind: 'redo', rewindAt: position })}
          >
            Redo file changes
          </Button>
        )}
      </div>
      <NamedFiles label="Left alone" files={rewind.leftAlone} />
      {held && (
        <section aria-label="Rewound messages" className="border-l-2 border-dashed pl-4">
          {held.items.map((item) => (
            <div key={item.key}>{view(item)}</div>
          ))}
          {held.hasLater && <Button onClick={() => void readOn()}>Show more</Button>}
        </section>
      )}
    </div>
  );
}
