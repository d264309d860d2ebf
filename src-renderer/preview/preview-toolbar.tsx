import {
  ArrowLeft,
  ArrowRight,
  Camera,
  CircleAlert,
  Code,
  ExternalLink,
  Monitor,
  RotateCw,
  Smartphone,
  SquareDashedMousePointer,
  Tablet,
} from 'lucide-react';
import type { ReactNode } from 'react';
import { useStore } from 'zustand';
import { counted } from '#contract/amounts';
import type { PreviewState } from '#contract/preview';
import { useStoreOf } from '../base/use-store-of';
import { Button, IconButton } from '../ui/button';
import { AddressField } from './address-field';
import { attachAndFocus } from './attach-and-focus';
import { Preview } from './preview';

const devices = [
  { device: 'full', icon: Monitor, label: 'Full width' },
  { device: 'tablet', icon: Tablet, label: 'Tablet width' },
  { device: 'phone', icon: Smartphone, label: 'Phone width' },
] as const;

const pressed = 'aria-pressed:bg-chosen aria-pressed:text-ink';

export function PreviewToolbar({ page }: { page: PreviewState }): ReactNode {
  const preview = useStoreOf(Preview);
  const { device: chosen, isPicking } = useStore(preview.state);
  const { address, status, errorCount } = page;
  const isShown = status.kind === 'shown';
  const control = (action: Parameters<Preview['control']>[0]) => () => void preview.control(action);

  return (
    <div data-actions="Preview" className="shrink-0 space-y-1 border-b px-2 py-1.5">
      <div className="flex items-center">
        <IconButton
          icon={ArrowLeft}
          label="Back"
          disabled={!page.canGoBack}
          onClick={control('back')}
        />
        <IconButton
          icon={ArrowRight}
          label="Forward"
          disabled={!page.canGoForward}
          onClick={control('forward')}
        />
        <IconButton
          icon={RotateCw}
          label="Reload"
          disabled={!address}
          className={page.isLoading && isShown ? '[&_svg]:animate-spin' : ''}
          onClick={control('reload')}
        />
        <AddressField address={address} />
        <IconButton
          icon={Code}
          label="DevTools"
          disabled={!isShown}
          onClick={control('devtools')}
        />
        <IconButton
          icon={ExternalLink}
          label="Open in browser"
          disabled={!address}
          onClick={control('browser')}
        />
      </div>
      <div className="flex items-center gap-0.5">
        <Button
          look="quiet"
          aria-pressed={isPicking}
          disabled={!isShown}
          className={pressed}
          onClick={
            isPicking ? control('stop-picking') : () => void attachAndFocus(preview, 'element')
          }
        >
          <SquareDashedMousePointer />
          <span className="@max-md:sr-only">Pick an element</span>
        </Button>
        <IconButton
          icon={Camera}
          label="Attach screenshot"
          disabled={!isShown}
          onClick={() => void attachAndFocus(preview, 'screenshot')}
        />
        <Button
          look="quiet"
          aria-label="Attach errors"
          aria-description={counted(errorCount, 'error')}
          title="Attach the console’s errors and the failed requests"
          disabled={!isShown || errorCount === 0}
          className="mr-auto text-xs tabular-nums"
          onClick={() => void attachAndFocus(preview, 'errors')}
        >
          <CircleAlert className={errorCount > 0 ? 'text-danger' : ''} />
          {counted(errorCount, 'error')}
        </Button>
        {devices.map(({ device, icon, label }) => (
          <IconButton
            key={device}
            icon={icon}
            label={label}
            aria-pressed={device === chosen}
            className={pressed}
            onClick={() => preview.state.setState({ device })}
          />
        ))}
      </div>
    </div>
  );
}
