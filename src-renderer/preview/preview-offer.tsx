import { AppWindow } from 'lucide-react';
import type { MouseEvent, ReactNode } from 'react';
import { useStoreOf } from '../base/use-store-of';
import { Button } from '../ui/button';
import { useMenu } from '../ui/menu';
import { Preview } from './preview';
import { usePorts } from './use-ports';

/** The header's offer to preview a port that something in the folder listens on. */
export function PreviewOffer({ folderId }: { folderId: string }): ReactNode {
  const preview = useStoreOf(Preview);
  const ports = usePorts(folderId);
  const menu = useMenu('Preview', () =>
    ports.map((port) => ({ label: `localhost:${port}`, run: () => void preview.showPort(port) })),
  );
  const [port] = ports;
  if (port === undefined) return null;

  const isOnly = ports.length === 1;
  const onClick = (event: MouseEvent<HTMLElement>): void =>
    isOnly ? void preview.showPort(port) : menu.open(event);
  const label = isOnly ? `Preview localhost:${port}` : `Preview one of ${ports.length} ports`;
  return (
    <>
      <Button
        look="quiet"
        aria-label={label}
        title={label}
        data-part="preview"
        className="px-1.5! text-xs tabular-nums"
        {...(!isOnly && menu.trigger)}
        onClick={onClick}
      >
        <AppWindow className="text-accent" />
        <span data-part="label">
          :{port}
          {!isOnly && ` +${ports.length - 1}`}
        </span>
      </Button>
      {menu.popup}
    </>
  );
}
