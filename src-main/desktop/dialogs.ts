import { BrowserWindow, clipboard, dialog, type MessageBoxOptions } from 'electron';
import type { QuitDialogs, UnsavedChoice } from './quit-barrier';

export function frontWindow(): BrowserWindow | undefined {
  return BrowserWindow.getFocusedWindow() ?? BrowserWindow.getAllWindows()[0];
}

/** Returns the index of the button that was chosen. */
export async function showMessage(options: MessageBoxOptions): Promise<number> {
  const parent = frontWindow();
  const box = { title: 'Holdfast', noLink: true, ...options };
  const shown = parent ? dialog.showMessageBox(parent, box) : dialog.showMessageBox(box);
  // On Linux, Electron 45 delivers the answer only when the event loop wakes. With no window, it may not.
  const ticking = setInterval(() => undefined, 100);
  return (await shown.finally(() => clearInterval(ticking))).response;
}

export const quitDialogs: QuitDialogs = {
  async confirmStopping(turns, signal) {
    const chosen = await showMessage({
      type: 'question',
      message: turns === 1 ? 'A session is still running.' : `${turns} sessions are still running.`,
      detail:
        'Quitting stops the agents and the processes that they started. Their output is kept.',
      buttons: ['Stop and quit', 'Cancel'],
      defaultId: 0,
      cancelId: 1,
      signal,
    });
    return chosen === 0;
  },

  async askAboutUnsaved(leaving, signal) {
    const choices: readonly UnsavedChoice[] = ['wait', 'copy', 'leave', 'cancel'];
    const chosen = await showMessage({
      type: 'warning',
      message: 'Your latest changes are not saved yet.',
      detail: 'Holdfast is still trying. If you leave now, copy the text first.',
      buttons: ['Wait', 'Copy text', leaving === 'quit' ? 'Quit anyway' : 'Close anyway', 'Cancel'],
      defaultId: 0,
      cancelId: 3,
      signal,
    });
    return choices[chosen] ?? 'cancel';
  },

  async copy(text) {
    await clipboard.writeText(text);
  },
};
