import { useLayoutEffect, useRef, type KeyboardEvent, type ReactNode } from 'react';
import { useStore } from 'zustand';
import { terminalHeights } from '#contract/limits';
import { useStoreOf } from '../base/use-store-of';
import { focusComposer } from '../ui/composer-focus';
import { ErrorBoundary } from '../ui/error-boundary';
import { onDemand } from '../ui/on-demand';
import { ResizeEdge } from '../ui/resize-edge';
import { controlCodeOf } from './terminal-keys';
import type { TerminalPanelProps } from './terminal-panel';
import { Terminals } from './terminals';

const TerminalPanel = onDemand(() => import('./terminal-panel'));

/** The region under the Composer. It appears at once, while xterm.js is still loading. */
export function TerminalDock(props: TerminalPanelProps): ReactNode {
  const terminals = useStoreOf(Terminals);
  const height = useStore(terminals.state, (state) => state.height);
  const holdsKeys = useStore(terminals.state, ({ typedAhead }) => typedAhead !== null);
  const region = useRef<HTMLElement>(null);

  useLayoutEffect(() => {
    const element = region.current;
    return () => {
      const focused = document.activeElement;
      if (focused === document.body || element?.contains(focused)) focusComposer();
    };
  }, []);

  // Buffer control keys too. Otherwise Tab would leave the field and drop its text, and Ctrl+W
  // would close the window.
  const holdControlKey = (event: KeyboardEvent<HTMLTextAreaElement>): void => {
    const code = controlCodeOf(event.nativeEvent);
    if (!code) return;
    event.preventDefault();
    event.currentTarget.value += code;
    terminals.state.setState({ typedAhead: event.currentTarget.value });
  };

  return (
    <section
      ref={region}
      aria-label="Terminal"
      data-terminal
      // The terminal gives up its height first, so that a waiting request still shows what it asks for.
      className="relative flex max-h-[calc(100%-24rem)] min-h-24 shrink-100000 flex-col border-t"
      style={{ height }}
    >
      <ResizeEdge
        label="Terminal height"
        edge="top"
        size={height}
        limits={terminalHeights}
        onResize={(wanted) => terminals.state.setState({ height: wanted })}
        onDone={() => terminals.saveLayout()}
      />
      {/* Without this, a command typed right after Ctrl+` would be sent to the agent. */}
      {holdsKeys && (
        <textarea
          autoFocus
          aria-label="Terminal input"
          className="sr-only"
          onChange={({ target }) => terminals.state.setState({ typedAhead: target.value })}
          onKeyDown={holdControlKey}
          onBlur={({ relatedTarget }) => relatedTarget && terminals.takeTypedAhead()}
        />
      )}
      <ErrorBoundary what="The terminal">
        <TerminalPanel {...props} />
      </ErrorBoundary>
    </section>
  );
}
