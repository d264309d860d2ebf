import { CircleAlert, CircleCheck } from 'lucide-react';
import type { ReactNode } from 'react';
import { useStore } from 'zustand';
import { describeLines, type ImportResult } from '#contract/transfer';
import { useStoreOf } from '../base/use-store-of';
import { fileNameOf } from '../content/paths';
import { Importing } from '../library/importing';
import { Navigation } from '../navigation/navigation';
import { Overlays } from '../navigation/overlays';
import { Button } from '../ui/button';
import { Dialog } from '../ui/dialog';

export default function ImportDialog(): ReactNode {
  const importing = useStoreOf(Importing);
  const overlays = useStoreOf(Overlays);
  const { percent, results } = useStore(importing.state);
  const imported = results.filter(({ outcome }) => outcome === 'imported').length;

  return (
    <Dialog title="Import sessions" width="w-140" onClose={overlays.close}>
      <p role="status" className="text-soft">
        {percent === null
          ? `${imported} imported, ${results.length - imported} refused`
          : 'Importing. You can close this and go on working.'}
      </p>
      {percent !== null && (
        <progress aria-label="Progress" className="w-full" value={percent} max={100} />
      )}
      <ul className="space-y-3 empty:hidden">
        {results.map((result) => (
          <ResultRow key={result.file} result={result} isBusy={percent !== null} />
        ))}
      </ul>
    </Dialog>
  );
}

function ResultRow({ result, isBusy }: { result: ImportResult; isBusy: boolean }): ReactNode {
  const importing = useStoreOf(Importing);
  const overlays = useStoreOf(Overlays);
  const navigation = useStoreOf(Navigation);
  const isImported = result.outcome === 'imported';
  const Icon = isImported ? CircleCheck : CircleAlert;
  const open = (sessionId: string): void => {
    overlays.close();
    void navigation.open({ sessionId });
  };

  return (
    <li className="flex items-start gap-2">
      <Icon className={`mt-0.5 ${isImported ? 'text-good' : 'text-danger'}`} />
      <div className="min-w-0 flex-1 select-text">
        <p className="truncate" title={result.file}>
          {fileNameOf(result.file)}
        </p>
        <p className="text-xs wrap-anywhere text-soft">
          {isImported
            ? result.damagedLines.length > 0 && describeLines(result.damagedLines)
            : result.reason}
        </p>
      </div>
      {isImported && <Button onClick={() => open(result.sessionId)}>Open</Button>}
      {result.outcome === 'conflict' && (
        <Button disabled={isBusy} onClick={() => void importing.copy(result.file)}>
          Import as a copy
        </Button>
      )}
    </li>
  );
}
