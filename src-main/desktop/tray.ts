import path from 'node:path';
import { app, Menu, Tray, type MenuItemConstructorOptions as Item } from 'electron';
import type { Session } from '#contract/session';
import type { Audience } from '../api/audience';
import { coalesced } from '../base/coalesced';
import { outFolder } from './protocol';
import {
  describeTerminal,
  describeWork,
  sessionsWithWork,
  type WorkParts,
} from './unfinished-work';
import type { Windows } from './windows';

const redrawMs = 250;
const maxListed = 15;

/** In a menu, a single ampersand marks the next letter as a shortcut key. */
const asLabel = (text: string): string => text.replaceAll('&', '&&');

/** Shows a tray icon while Holdfast runs with no window. Its menu lists what runs and what needs the user. */
export function showTrayWhileWindowless(
  parts: WorkParts,
  audience: Audience,
  windows: Windows,
): void {
  let tray: Tray | undefined;
  let drawn = '';

  const section = (label: string, sessions: readonly Session[]): Item[] => {
    const rows = sessions.slice(0, maxListed).map((session) => ({
      id: session.id,
      label: asLabel(describeWork(session)),
      click: () => windows.showSession(session),
    }));
    return rows.length > 0 ? [{ label, enabled: false }, ...rows, { type: 'separator' }] : [];
  };

  const redraw = (): void => {
    if (!tray) return;
    const working = sessionsWithWork(parts);
    const waiting = working.filter(({ status }) => status === 'waiting');
    const needing = [
      ...waiting,
      ...parts.catalog.unread(maxListed).filter(({ turnId }) => !turnId),
    ];
    const running = working.filter(({ id }) => !needing.some((one) => one.id === id));
    const terminals = parts.terminals.knownBusy().slice(0, maxListed);
    const template = [
      ...section('Needs you', needing),
      ...section('Running', running),
      ...terminals.map((one) => ({
        label: asLabel(describeTerminal(one)),
        click: () => windows.show(null),
      })),
      { label: 'Open Holdfast', click: () => windows.show(null) },
      { label: 'Quit', click: () => app.quit() },
    ];
    // Replacing the menu closes it on some desktops, so it is replaced only when its text changes.
    if (drawn === JSON.stringify(template)) return;
    drawn = JSON.stringify(template);
    tray.setToolTip(
      `Holdfast. Running: ${running.length + terminals.length}. Needing you: ${needing.length}.`,
    );
    tray.setContextMenu(Menu.buildFromTemplate(template));
  };

  app.on('window-all-closed', () => {
    if (!windows.keepsRunning) return;
    tray ??= new Tray(path.join(outFolder, '..', 'resources', 'icons', '64x64.png')).on(
      'click',
      () => windows.show(null),
    );
    redraw();
  });
  app.on('browser-window-created', () => {
    tray?.destroy();
    [tray, drawn] = [undefined, ''];
  });
  const redrawSoon = coalesced(redrawMs, redraw);
  audience.observe(
    (event) => tray && ['session', 'terminals'].includes(event.type) && redrawSoon(),
  );
}
