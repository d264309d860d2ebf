import { use, type MouseEvent, type ReactNode } from 'react';
import { isLoopback } from '#contract/preview';
import { hasModifier, withModifier } from '../ui/keys';
import { ShownFolderContext } from './shown-folder';

interface WebLinkProps {
  readonly address: string;
  readonly className?: string;
  readonly children: ReactNode;
}

/** A link that leaves the conversation, for the Preview tab or the system's browser. */
export function WebLink({ address, className, children }: WebLinkProps): ReactNode {
  const { openLink } = use(ShownFolderContext);
  const hint = `\nOpens in Preview. ${withModifier('click')} opens it in your browser.`;
  const follow = (event: MouseEvent): void => {
    const isMiddle = event.button === 1;
    if (event.button !== 0 && !isMiddle) return;
    event.preventDefault();
    openLink(address, isMiddle || hasModifier(event));
  };
  return (
    <a
      href={address}
      title={isLoopback(address) ? address + hint : address}
      target="_blank"
      rel="noreferrer"
      className={className}
      onClick={follow}
      onAuxClick={follow}
    >
      {children}
    </a>
  );
}
