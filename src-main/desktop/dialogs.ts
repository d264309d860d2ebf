import { BrowserWindow, clipboard, dialog, type MessageBoxOptions } from 'electron';
import type { LastWindowChoice, QuitDialogs, UnsavedChoice } from './quit-barrier';
import type { Work } from './unfinished-work';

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

const maxNamed = 12;
const whatQuittingDoes =
  'Quitting stops the agents, the terminals and the processes that they started. Their output is kept, and queued messages are held.';

function aboutWork({ sessions, terminals }: Work, advice: string): MessageBoxOptions {
  const work = [...terminals, ...sessions];
  const more = work.length > maxNamed ? [`and ${work.length - maxNamed} more`] : [];
  const subject = Object.entries({ session: sessions.length, terminal: terminals.length })
    .filter(([, count]) => count > 0)
    .map(([noun, count]) => (count === 1 ? `a ${noun}` : `${count} ${noun}s`))
    .join(' and ');
  return {
    type: 'question',
    message: `${subject.replace(/^a/, 'A')} ${work.length === 1 ? 'is' : 'are'} still running.`,
    detail: [...work.slice(0, maxNamed), ...more, '', advice].join('\n'),
  };
}

export const quitDialogs: QuitDialogs = {
  async confirmStopping(work, signal) {
    const chosen = await showMessage({
      ...aboutWork(work, whatQuittingDoes),
      buttons: ['Stop and quit', 'Cancel'],
      defaultId: 0,
      cancelId: 1,
      signal,
    });
    return chosen === 0;
  },

  async offerToKeepRunning(work, signal) {
    const choices: readonly LastWindowChoice[] = ['keep-running', 'quit', 'cancel'];
    const keeping =
      'Holdfast can keep running with no window. To come back, use its tray icon or start it again.';
    const chosen = await showMessage({
      ...aboutWork(work, `${keeping}\n\n${whatQuittingDoes}`),
      buttons: ['Keep running', 'Stop and quit', 'Cancel'],
      defaultId: 0,
      cancelId: 2,
      signal,
    });
    return choices[chosen] ?? 'cancel';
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
