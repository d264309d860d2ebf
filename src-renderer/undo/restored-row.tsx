import { FolderInput, Redo2, Undo2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { restoringWords, type RestoringKind } from '#contract/changes';
import type { ItemBody } from '#contract/transcript';
import { useStoreOf } from '../base/use-store-of';
import { Disclosure } from '../content/disclosure';
import { FilePath, NamedFiles } from '../content/file-path';
import { Undoing } from './undoing';
import { counted } from '#contract/amounts';
import { Button } from '../ui/button';

const summaries: Record<RestoringKind, (files: string) => string> = {
  undo: (files) => `undid the changes to ${files}`,
  redo: (files) => `redid the changes to ${files}`,
  revert: (files) => `reverted changes to ${files}`,
  unrevert: (files) => `brought back the changes to ${files}`,
  apply: (files) => `applied ${files} to the project`,
  unsave: (files) => `undid a save of ${files}`,
  unapply: (files) => `took ${files} back out of the project`,
};

const undoings: Partial<Record<RestoringKind, { kind: 'unrevert' | 'unapply'; label: string }>> = {
  revert: { kind: 'unrevert', label: 'Undo the revert' },
  apply: { kind: 'unapply', label: 'Undo the Apply' },
};

interface RestoredRowProps {
  readonly id: string;
  readonly restored: Extract<ItemBody, { type: 'restored' }>;
}

export function RestoredRow({ id, restored }: RestoredRowProps): ReactNode {
  const undoing = useStoreOf(Undoing);
  const { kind, ledgerId, paths, count, leftAlone, aborted } = restored;
  const files = (ledgerId && count === 1 && paths[0]) || counted(count, 'file');
  const way = undoings[kind];
  return (
    <Disclosure
      id={id}
      icon={kind === 'apply' ? FolderInput : ['redo', 'unrevert'].includes(kind) ? Redo2 : Undo2}
      summary={`You ${aborted ? `aborted the ${aborted} and ` : ''}${summaries[kind](files)}`}
      startsOpen={leftAlone.length > 0 || kind === 'apply'}
    >
      <NamedFiles label="Left alone" files={leftAlone} />
      {leftAlone.length > 0 && count > 0 && (
        <p className="text-xs font-medium text-soft">{restoringWords[kind]}</p>
      )}
      <ul>
        {paths.map((path) => (
          <li key={path}>
            <FilePath path={path} />
          </li>
        ))}
      </ul>
      {way && ledgerId && count > 0 && (
        <Button onClick={() => undoing.propose({ kind: way.kind, ledgerId })}>
          <Undo2 className="size-3.5" /> {way.label}
        </Button>
      )}
    </Disclosure>
  );
}
