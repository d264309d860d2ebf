import { useEffect } from 'react';
import { commandIds, commands as definitions } from '#contract/commands';
import { useStoreOf } from '../base/use-store-of';
import { Editors } from '../composer/editors';
import { Navigation } from '../navigation/navigation';
import { Overlays } from '../navigation/overlays';
import { TurnControls } from '../operations/turn-controls';
import { Commands } from '../palette/commands';
import { belongsToIme, shortcutOf } from '../ui/keys';

/** The window's keys. */
export function useShortcuts(): void {
  const commands = useStoreOf(Commands).byId;
  const turns = useStoreOf(TurnControls);
  const overlays = useStoreOf(Overlays);
  const editors = useStoreOf(Editors);
  const navigation = useStoreOf(Navigation);

  useEffect(() => {
    // Hidden from every handler below, so that no field, menu or dialog has to know about IMEs.
    const leaveToIme = (event: KeyboardEvent): void => {
      if (belongsToIme(event)) event.stopImmediatePropagation();
    };

    const onKey = (event: KeyboardEvent): void => {
      if (event.defaultPrevented) return;
      if (event.key === 'Escape' && !event.repeat) {
        if (overlays.shown) overlays.close();
        else if (!document.querySelector('[role=dialog], [aria-haspopup][aria-expanded=true]')) {
          const editor = editors.find(navigation.draft?.id);
          if (editor) void turns.stop(editor);
        }
      }
      const keys = shortcutOf(event);
      const command = keys && commandIds.find((id) => definitions[id].keys === keys);
      if (!command) return;
      event.preventDefault();
      if (!event.repeat) commands[command]();
    };

    window.addEventListener('keydown', leaveToIme, true);
    window.addEventListener('keydown', onKey);
    return () => {
      window.removeEventListener('keydown', leaveToIme, true);
      window.removeEventListener('keydown', onKey);
    };
  }, [commands, turns, overlays, editors, navigation]);
}
