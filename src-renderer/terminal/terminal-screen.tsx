import '@xterm/xterm/css/xterm.css';
import {
  use,
  useEffect,
  useEffectEvent,
  useLayoutEffect,
  useRef,
  useState,
  type ReactNode,
} from 'react';
import { useStore } from 'zustand';
import { limits, limitMessages } from '#contract/limits';
import type { TerminalTab } from '#contract/terminal';
import { unlessOutdated } from '../base/unless-outdated';
import { useStoreOf } from '../base/use-store-of';
import { FileLocator } from '../content/file-locator';
import { ShownFolderContext } from '../content/shown-folder';
import { counted } from '#contract/amounts';
import ConfirmDialog from '../ui/confirm-dialog';
import { Toasts } from '../ui/toasts';
import { Terminals } from './terminals';
import { loadFont } from './xterm-theme';
import { XtermView } from './xterm-view';

interface TerminalScreenProps {
  readonly tab: TerminalTab;
  /** What Ctrl+Shift, or Cmd on macOS, does with each of these letters. */
  readonly shortcuts: Readonly<Record<string, () => unknown>>;
  readonly onView: (view: XtermView | null) => void;
}

export function TerminalScreen({ tab, shortcuts, onView }: TerminalScreenProps): ReactNode {
  const terminals = useStoreOf(Terminals);
  const locator = useStoreOf(FileLocator);
  const toasts = useStoreOf(Toasts);
  const folder = use(ShownFolderContext);
  const container = useRef<HTMLDivElement>(null);
  const [view, setView] = useState<XtermView | null>(null);
  const [paste, setPaste] = useState<string | null>(null);
  const wantsFocus = useStore(terminals.state, ({ typedAhead }) => typedAhead !== null);
  const { id, folderId, state } = tab;

  const shortcutFor = useEffectEvent((letter: string) => shortcuts[letter]);
  const reveal = useEffectEvent((path: string, line?: number) => folder.reveal(path, line));
  const openLink = useEffectEvent(folder.openLink);
  const onPaste = useEffectEvent((text: string): void => {
    if (text.length > limits.pasteBytes) toasts.show(limitMessages.terminalPaste);
    else if (view?.wouldRunPaste(text)) setPaste(text);
    else view?.paste(text);
  });

  useEffect(() => {
    let made: XtermView | undefined;
    const ready = Promise.all([terminals.usesScreenReader(), loadFont()]);
    const cancel = unlessOutdated(ready, ([usesScreenReader]) => {
      if (!container.current) return;
      made = new XtermView(container.current, {
        usesScreenReader,
        connect: (listener) => terminals.connect(id, listener),
        shortcutFor: (letter) => shortcutFor(letter),
        onPaste: (text) => onPaste(text),
        openLink: (...link) => openLink(...link),
        files: { find: (names) => locator.find(names), reveal: (...place) => reveal(...place) },
      });
      setView(made);
      onView(made);
    });
    return () => {
      cancel();
      onView(null);
      made?.dispose();
    };
  }, [terminals, locator, id, onView]);

  // When this screen is replaced while it has the focus, the folder's next screen takes the focus.
  useLayoutEffect(() => {
    const element = container.current;
    return () => {
      const hadFocus = element?.contains(document.activeElement);
      if (hadFocus && terminals.folderId === folderId && terminals.isOpen) terminals.open();
    };
  }, [terminals, folderId]);

  useEffect(() => view?.setPhase(state.phase), [view, state.phase]);
  useEffect(() => {
    if (!view || !wantsFocus) return;
    view.type(terminals.takeTypedAhead().replaceAll('\n', '\r'));
    view.focus();
  }, [view, wantsFocus, terminals]);

  const lines = paste?.trimEnd().split(/\r\n?|\n/) ?? [];
  return (
    <>
      <div ref={container} className="absolute inset-y-0 right-0 left-4 overflow-hidden" />
      {paste !== null && (
        <ConfirmDialog
          title={`Paste ${counted(lines.length, 'line')}?`}
          action="Paste"
          onConfirm={() => view?.paste(paste)}
          onClose={() => setPaste(null)}
        >
          This program takes each line break as Enter, so it may run every line at once.
          <code className="verbatim mt-2 line-clamp-6 text-ink">{paste.slice(0, 1000)}</code>
        </ConfirmDialog>
      )}
    </>
  );
}
