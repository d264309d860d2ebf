import type { ReactNode } from 'react';
import { useStore } from 'zustand';
import { useStoreOf } from '../base/use-store-of';
import type { DraftEditor } from '../composer/draft-editor';
import { focusComposer } from '../ui/composer-focus';
import { ErrorBoundary } from '../ui/error-boundary';
import { onDemand } from '../ui/on-demand';
import { Asides } from './asides';

const AsideCard = onDemand(() => import('./aside-card'));

/** Shows the session's question aside, if it has one. */
export function AsideDock({ editor }: { editor: DraftEditor }): ReactNode {
  const asides = useStoreOf(Asides);
  const sessionId = useStore(editor.state, ({ stored }) => stored.sessionId ?? '');
  const aside = useStore(asides.state, (state) => state[sessionId]);

  function dismiss(): void {
    asides.dismiss(sessionId);
    focusComposer();
  }

  if (!aside) return null;
  const retry = (): void => {
    void asides.ask(editor, aside.question);
    focusComposer();
  };
  return (
    <ErrorBoundary key={aside.id} what="The question aside">
      <AsideCard aside={aside} onRetry={retry} onDismiss={dismiss} />
    </ErrorBoundary>
  );
}
