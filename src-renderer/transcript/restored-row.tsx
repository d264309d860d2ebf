import { Redo2, Undo2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { restoringWords, type RestoringKind } from '#contract/changes';
import type { ItemBody } from '#contract/transcript';
import { useStoreOf } from '../base/use-store-of';
import { Disclosure } from '../content/disclosure';
import { FilePath, NamedFiles } from '../content/file-path';
import { Undoing } from '../operations/undoing';
import { counted } from '../ui/amounts';
import { Button } from '../ui/button';

const deeds: Record<RestoringKind, string> = {
  undo: 'undid the changes to',
  redo: 'redid the changes to',
  revert: 'reverted changes to',
  unrevert: 'brought back the changes to',
};

interface RestoredRowProps {
  readonly id: string;
  readonly restored: Extract<ItemBody, { type: 'restored' }>;
}

export function RestoredRow({ id, restored }: RestoredRowProps): ReactNode {
  const undoing = useStoreOf(Undoing);
  const { kind, ledgerId, paths, count, leftAlone } = restored;
  const files = ledgerId && count === 1 ? paths[0] : counted(count, 'file');
  return (
    <Disclosure
      id={id}
      icon={kind === 'undo' || kind === 'revert' ? Undo2 : Redo2}
      summary={`You ${deeds[kind]} ${files}`}
      startsOpen={leftAlone.length > 0}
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
      {kind === 'revert' && ledgerId && count > 0 && (
        <Button onClick={() => undoing.propose({ kind: 'unrevert', ledgerId })}>
          <Undo2 className="size-3.5" /> Undo the revert
        </Button>
      )}
    </Disclosure>
  );
}
