// The palette, the shortcuts and the header's menu find buttons on the page, so that no action has to be
// listed twice. A toolbar opts in with `data-actions="Its name"`. A button that a command already stands for
// has `data-command="its-id"`.
import type { CommandId } from '#contract/commands';
import type { MenuEntry } from './menu-entry';

export interface PageAction {
  readonly label: string;
  readonly hint?: string;
  readonly run: () => unknown;
}

/** The menu of each button that has one. `useMenu` fills this in. */
export const menusOfButtons = new WeakMap<
  Element,
  { readonly label: string; readonly entries: () => readonly MenuEntry[] }
>();

export function actionOf(button: HTMLButtonElement): PageAction {
  const name = button.ariaLabel ?? button.textContent.trim();
  return { label: menusOfButtons.has(button) ? `${name}…` : name, run: () => button.click() };
}

/** Every enabled button of the toolbars on the page, and every entry of those buttons' menus. */
export function toolbarActions(): PageAction[] {
  const buttons = document.querySelectorAll<HTMLButtonElement>('[data-actions] button:enabled');
  return [...buttons].flatMap((button) => {
    const hint = button.closest<HTMLElement>('[data-actions]')?.dataset.actions;
    const menu = menusOfButtons.get(button);
    const choices = (menu?.entries() ?? []).flatMap((entry) =>
      typeof entry === 'object' && 'run' in entry
        ? {
            label: `${menu?.label}: ${entry.label}`,
            run: entry.run,
            hint: entry.isChosen || entry.isOn ? 'Chosen' : hint,
          }
        : [],
    );
    if (button.dataset.command) return choices;
    return choices.length > 0 ? choices : { ...actionOf(button), hint };
  });
}

/** Presses the button that stands for a command. Returns false if the page has no such button. */
export function pressButtonOf(command: CommandId): boolean {
  const button = document.querySelector<HTMLButtonElement>(`[data-command="${command}"]`);
  button?.click();
  return button !== null;
}
