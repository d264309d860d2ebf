import { createStore } from 'zustand/vanilla';
import { bothOf, type Conflict, type Resolution, type Resolutions } from '#contract/conflicts';
import type { Connection } from '../../base/connection';
import type { DraftWrites } from '../../base/draft-writes';

/** What the user has chosen or typed in the conflict view. Each change is stored at once, like a draft. */
export class ConflictChoices {
  readonly state = createStore<Resolutions>(() => ({}));

  constructor(
    private readonly connection: Connection,
    private readonly draftWrites: DraftWrites,
  ) {}

  /** Reads the stored choices. If a write has failed, the choices in memory are the newer ones. */
  async load(conflicts: readonly Conflict[]): Promise<void> {
    const isStored = await this.draftWrites.flush();
    const reply = await this.connection.once('readResolutions', {
      keys: conflicts.map(({ key }) => key),
    });
    if (reply.ok) {
      this.state.setState((known) => ({ ...reply.value, ...(!isStored && known) }), true);
    }
  }

  choose(conflicts: readonly Conflict[], resolution: Resolution): void {
    this.state.setState(Object.fromEntries(conflicts.map(({ key }) => [key, resolution])));
    for (const { key } of conflicts) {
      this.draftWrites.push(key, () => this.connection.once('keepResolution', { key, resolution }));
    }
  }

  /** A conflict for which the user has chosen nothing keeps the user's own side. */
  async confirm(conflicts: readonly Conflict[]): Promise<Resolutions> {
    await this.draftWrites.flush();
    const chosen = this.state.getState();
    return Object.fromEntries(conflicts.map(({ key }) => [key, chosen[key] ?? 'mine']));
  }
}

/** The lines that a resolution gives, as the editor shows them. */
export function resultOf({ mine, theirs }: Conflict, resolution: Resolution): string {
  if (typeof resolution === 'object') return resolution.text;
  const text = { mine: mine.text, theirs: theirs.text, both: bothOf(mine.text, theirs.text) }[
    resolution
  ];
  return text.replace(/\r\n/g, '\n');
}
