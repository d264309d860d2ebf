import { afterFrame } from '../ui/after-frame';
import { focusComposer } from '../ui/composer-focus';
import type { Preview } from './preview';

/** Attaches something from the page, and puts the caret in the Composer so that the user can describe it. */
export async function attachAndFocus(
  preview: Preview,
  what: Parameters<Preview['attach']>[0],
): Promise<void> {
  // Wait a frame, because the Composer cannot take the focus while a maximized panel still covers it.
  if (await preview.attach(what)) afterFrame(focusComposer);
}
