import type { ReactNode } from 'react';
import type { PreviewState } from '#contract/preview';
import { useStoreOf } from '../base/use-store-of';
import { Button } from '../ui/button';
import { Spinner } from '../ui/status';
import { Preview } from './preview';
import { usePorts } from './use-ports';

/** Shown when the tab has no page. It gives the reason, and offers the ports that could be previewed. */
export function PreviewPlaceholder({ page }: { page: PreviewState }): ReactNode {
  const preview = useStoreOf(Preview);
  const { status, address, folderId } = page;
  const url = URL.parse(address ?? '');
  const ports = usePorts(folderId).filter((port) => String(port) !== url?.port);

  return (
    <div className="flex min-h-0 flex-1 flex-col items-center justify-center gap-3 p-6 text-center">
      <div role="status" className="max-w-80 space-y-1 wrap-anywhere text-soft">
        {status.kind === 'empty' && (
          <p>Start your dev server with Run or in the terminal, or type an address above.</p>
        )}
        {(status.kind === 'opening' || status.kind === 'waiting') && (
          <p className="flex items-center justify-center gap-2 font-medium text-ink">
            <Spinner />
            {status.kind === 'opening' ? 'Opening' : 'Waiting for'} {url?.host}
          </p>
        )}
        {status.kind === 'waiting' && (
          <p>Nothing answers there yet. The page appears as soon as its server is up.</p>
        )}
        {status.kind === 'stopped' && <p className="select-text">{status.reason}</p>}
      </div>
      {status.kind === 'stopped' && (
        <Button onClick={() => void preview.control('reload')}>Load the page</Button>
      )}
      {status.kind !== 'opening' && (
        <div className="flex flex-wrap justify-center gap-2">
          {ports.map((port) => (
            <Button key={port} onClick={() => void preview.showPort(port)}>
              Open localhost:{port}
            </Button>
          ))}
        </div>
      )}
    </div>
  );
}
