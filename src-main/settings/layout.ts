import type { Rectangle } from '#contract/preview';
import type { PanelLayout } from '#contract/review';
import type { SidebarLayout } from '#contract/session';
import type { TerminalLayout } from '#contract/terminal';
import type { ReadingPlace } from '#contract/transcript';
import type { Database } from '../database/database';

export interface Bounds extends Rectangle {
  readonly maximized: boolean;
}

export interface View {
  readonly draftId: string | null;
  /** Null while the transcript is scrolled to its end. */
  readonly reading: { readonly sessionId: string; readonly place: ReadingPlace } | null;
}

export interface SavedWindow extends View {
  readonly bounds: Bounds | null;
}

interface Layout {
  /** The bounds of the window that moved last. A new window starts from these. */
  readonly bounds: Bounds;
  /** The open windows, with the frontmost last. */
  readonly windows: readonly SavedWindow[];
  readonly sidebar: SidebarLayout;
  readonly panel: PanelLayout;
  readonly terminal: TerminalLayout;
}

export function saveLayout<Name extends keyof Layout>(
  database: Database,
  name: Name,
  value: Layout[Name],
): void {
  const sql = 'INSERT OR REPLACE INTO layout (name, value) VALUES (?, ?)';
  database.run(sql, name, JSON.stringify(value));
}

export function loadLayout<Name extends keyof Layout>(
  database: Database,
  name: Name,
): Layout[Name] | null {
  const row = database.get<{ value: string }>('SELECT value FROM layout WHERE name = ?', name);
  return row ? (JSON.parse(row.value) as Layout[Name]) : null;
}

export function fitInto(area: Rectangle, window: Rectangle): Rectangle {
  const width = Math.min(window.width, area.width);
  const height = Math.min(window.height, area.height);
  const x = Math.max(area.x, Math.min(window.x, area.x + area.width - width));
  const y = Math.max(area.y, Math.min(window.y, area.y + area.height - height));
  return { x, y, width, height };
}
