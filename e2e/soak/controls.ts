// What a person does with the page's controls. What is not there is let go, as a person would.
import { setTimeout as delay } from 'node:timers/promises';
import type { Subject } from './subject';

const glanceMs = 20;

export function press(subject: Subject, keyCode: string, modifiers: string[] = []) {
  return subject.input(...['keyDown', 'keyUp'].map((type) => ({ type, keyCode, modifiers })));
}

/** Looks until it sees something, or has looked so many times. */
export async function soon(look: () => Promise<unknown>, looks = 100): Promise<boolean> {
  for (; looks > 0; looks--, await delay(glanceMs)) if (await look()) return true;
  return false;
}

export function isShown(subject: Subject, selector: string): Promise<boolean> {
  return subject.inPage((wanted) => !!document.querySelector(wanted), selector);
}

/** Of those whose name matches, `share` picks one. The result says whether there was any. */
export function click(subject: Subject, selector: string, name = '', share = 0): Promise<boolean> {
  return subject.inPage(
    (wanted) => {
      const found = [...document.querySelectorAll(wanted.selector)].filter((element) =>
        new RegExp(wanted.name).test(element.ariaLabel ?? element.textContent.trim()),
      );
      found[Math.floor(wanted.share * found.length)]?.click();
      return found.length > 0;
    },
    { selector, name, share },
  );
}

export function replaceText(subject: Subject, selector: string, text: string): Promise<boolean> {
  return subject.inPage(
    (wanted) => {
      const field = [...document.querySelectorAll(wanted.selector)].at(-1);
      field?.focus();
      field?.select();
      return !!field && document.execCommand('insertText', false, wanted.text);
    },
    { selector, text },
  );
}

/** The selector `:focus` would not do, because it matches nothing in a window that is not the active one. */
export function hasFocus(subject: Subject, selector: string): Promise<boolean> {
  return subject.inPage((wanted) => document.activeElement.matches(wanted), selector);
}

export function paste(subject: Subject, selector: string, text: string) {
  return subject.inPage(
    (wanted) => {
      const clipboardData = new DataTransfer();
      clipboardData.setData('text/plain', wanted.text);
      const event = new ClipboardEvent('paste', { clipboardData, bubbles: true, cancelable: true });
      if (document.activeElement.matches(wanted.selector)) {
        document.activeElement.dispatchEvent(event);
      }
    },
    { selector, text },
  );
}

export async function fromPalette(subject: Subject, command: string): Promise<boolean> {
  await press(subject, 'K', ['control']);
  if (!(await soon(() => replaceText(subject, '[role="dialog"] input', command), 50))) return false;
  return soon(() => click(subject, '[role="option"]', `^${command}`), 25);
}

export async function choose(subject: Subject, menu: string, item: string): Promise<boolean> {
  if (!(await click(subject, 'button:enabled', menu))) return false;
  return soon(() => click(subject, '[role^="menuitem"]', item), 25);
}

/** Takes a dialog's ticks as they are, presses its main button if that has this name, and waits for it to go. */
export async function confirm(subject: Subject, name = '') {
  if (!(await soon(() => isShown(subject, '[role="dialog"] form')))) return;
  if (!(await soon(() => click(subject, '[role="dialog"] [type="submit"]:enabled', name), 15))) {
    return;
  }
  await soon(async () => {
    // Conflicts come in a second dialog, in which Done alone keeps the user's own lines.
    await click(subject, '[role="dialog"] button:enabled', '^Done$');
    return !(await isShown(subject, '[role="dialog"]'));
  });
}

/** Closes whatever stands in front of the Composer, and puts the caret at its end. */
export async function backToComposer(subject: Subject) {
  const isCovered = () => isShown(subject, '[role="dialog"], [role="menu"]');
  // The conflict view stands on top of another dialog.
  for (let layer = 0; layer < 2 && (await isCovered()); layer++) {
    await press(subject, 'Escape');
    await soon(async () => !(await isCovered()), 10);
  }
  await click(subject, 'button', '^Close the panel$');
  await subject.inPage(() => document.querySelector('#message')?.focus());
}
