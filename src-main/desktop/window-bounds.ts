import type { Database } from '../database/database';

interface Rectangle {
  readonly x: number;
  readonly y: number;
  readonly width: number;
  readonly height: number;
}

export interface Bounds extends Rectangle {
  readonly maximized: boolean;
}

export function saveBounds(database: Database, bounds: Bounds): void {
  database.run('INSERT OR REPLACE INTO window_bounds VALUES (1, ?)', JSON.stringify(bounds));
}

export function loadBounds(database: Database): Bounds | null {
  const row = database.get<{ bounds: string }>('SELECT bounds FROM window_bounds');
  return row ? (JSON.parse(row.bounds) as Bounds) : null;
}

/** Moves and shrinks a window just enough to lie within a display's work area. */
export function fitInto(area: Rectangle, window: Rectangle): Rectangle {
  const width = Math.min(window.width, area.width);
  const height = Math.min(window.height, area.height);
  const x = Math.max(area.x, Math.min(window.x, area.x + area.width - width));
  const y = Math.max(area.y, Math.min(window.y, area.y + area.height - height));
  return { x, y, width, height };
}
