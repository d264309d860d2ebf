import type { ReactNode } from 'react';

interface PageLinkProps {
  readonly title?: string;
  readonly onFollow: () => void;
  readonly children: ReactNode;
}

/** A link within the app. Unlike a button, it wraps with the text around it. */
export function PageLink({ title, onFollow, children }: PageLinkProps): ReactNode {
  return (
    <a
      href="#"
      title={title}
      className="min-w-0 hover:underline"
      onAuxClick={(event) => event.preventDefault()}
      onClick={(event) => {
        event.preventDefault();
        onFollow();
      }}
    >
      {children}
    </a>
  );
}
