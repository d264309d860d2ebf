import { createContext } from 'react';

/** The folder whose files the content on the page speaks of. */
export interface ShownFolder {
  /** On its own host. Null for a chat's private one. */
  readonly path: string | null;
  /** Opens a file outside Holdfast. Null where that cannot be done, as on a remote host. */
  readonly open: ((file: string) => void) | null;
  /** Shows a file, named from the folder on, in the Changes panel. */
  readonly reveal: (path: string, line?: number) => void;
}

export const ShownFolderContext = createContext<ShownFolder>({
  path: null,
  open: null,
  reveal: () => undefined,
});
