import { useEffect } from 'react';
import type { CommandId } from '#contract/commands';
import { commandOf, isTerminalToggle, sessionNumberOf } from '#contract/shortcuts';
import { Asides } from '../aside/asides';
import { useStoreOf } from '../base/use-store-of';
import { Editors } from '../composer/editors';
import { Library } from '../library/library';
import { History } from '../navigation/history';
import { Navigation } from '../navigation/navigation';
import { Overlays } from '../navigation/overlays';
import { TurnControls } from '../operations/turn-controls';
import { Commands } from '../palette/commands';
import { rowsOf } from '../sidebar/rows';
import { isInTerminal, isKeptFromProgram } from '../terminal/terminal-keys';
import { Terminals } from '../terminal/terminals';
import { focusComposer } from '../ui/composer-focus';
import { belongsToIme, isMac } from '../ui/keys';

const sideButtons: Record<number, CommandId> = { 3: 'back', 4: 'forward' };
const arrows: Record<string, CommandId> = { ArrowLeft: 'back', ArrowRight: 'forward' };

/** Alt+arrow navigates, for layouts where a bracket needs AltGr. On macOS it moves by word instead. */
function arrowCommand({ key, altKey, ctrlKey, shiftKey }: KeyboardEvent): CommandId | undefined {
  return altKey && !ctrlKey && !shiftKey && !isMac ? arrows[key] : undefined;
}

const isInPanel = (target: EventTarget | null): boolean =>
  target instanceof Element && target.closest('[data-side-panel]') !== null;

const hasPopup = (): boolean =>
  document.querySelector('[role=dialog], [aria-haspopup][aria-expanded=true]') !== null;

export function useShortcuts(): void {
  const actions = useStoreOf(Commands);
  const commands = actions.byId;
  const turns = useStoreOf(TurnControls);
  const overlays = useStoreOf(Overlays);
  const editors = useStoreOf(Editors);
  const navigation = useStoreOf(Navigation);
  const history = useStoreOf(History);
  const library = useStoreOf(Library);
  const terminals = useStoreOf(Terminals);
  const asides = useStoreOf(Asides);

  useEffect(() => {
    // Stop input method (IME) key events here, so that no field, menu or dialog has to check for them.
    // xterm.js needs them, though, for the input methods that type without composing.
    const leaveToIme = (event: KeyboardEvent): void => {
      if (belongsToIme(event) && !isInTerminal(event.target)) event.stopImmediatePropagation();
    };

    // A button in the panel may remove itself, which leaves the focus nowhere. Esc still must not stop a turn.
    let wasInPanel = false;

    const dismissAsideOrStop = (): void => {
      const sessionId = navigation.draft?.sessionId;
      const editor = editors.find(navigation.draft?.id);
      if (sessionId && asides.state.getState()[sessionId]) {
        asides.dismiss(sessionId);
        focusComposer();
      } else if (editor) void turns.stop(editor);
    };

    const onKey = (event: KeyboardEvent): void => {
      if (event.defaultPrevented) return;
      const isFromTerminal = isInTerminal(event.target);
      if (isFromTerminal && !isKeptFromProgram(event)) return;
      if (isTerminalToggle(event)) {
        event.preventDefault();
        if (event.repeat) return;
        // An open terminal first gets the focus. Only from inside it does the key hide it.
        return isFromTerminal ? terminals.hide() : actions.openTerminal();
      }
      if (event.key === 'Escape' && !event.repeat) {
        if (overlays.shown) overlays.close();
        else if (!hasPopup() && !wasInPanel) dismissAsideOrStop();
      }
      if (event.key === 'Tab' && event.ctrlKey) {
        event.preventDefault();
        return history.cycle(event.shiftKey ? -1 : 1);
      }
      const sessionNumber = sessionNumberOf(event, isMac);
      if (sessionNumber) {
        event.preventDefault();
        const row = rowsOf(library.state.getState(), null).filter(({ kind }) => kind === 'session')[
          sessionNumber - 1
        ];
        overlays.close();
        return void (row && navigation.open({ sessionId: row.key }));
      }
      const command = commandOf(event, isMac) ?? arrowCommand(event);
      if (!command) return;
      event.preventDefault();
      if (!event.repeat) commands[command]();
    };

    const listening = new AbortController();
    const { signal } = listening;
    window.addEventListener('keydown', leaveToIme, { capture: true, signal });
    window.addEventListener('keydown', onKey, { signal });
    window.addEventListener('focusin', ({ target }) => (wasInPanel = isInPanel(target)), {
      signal,
    });
    window.addEventListener('keyup', ({ key }) => key === 'Control' && history.endCycle(), {
      signal,
    });
    window.addEventListener('blur', () => history.endCycle(), { signal });
    window.addEventListener(
      'mouseup',
      ({ button }) => sideButtons[button] && commands[sideButtons[button]](),
      { signal },
    );
    return () => listening.abort();
  }, [
    actions,
    commands,
    turns,
    overlays,
    editors,
    navigation,
    history,
    library,
    terminals,
    asides,
  ]);
}
