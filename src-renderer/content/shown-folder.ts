import { createContext } from 'react';

/** The folder whose files the content on the page speaks of. */
export interface ShownFolder {
  /** On its own host. Null for a chat's private one. */
  readonly path: string | null;
  /** Null where a file cannot be opened, as on a remote host. */
  readonly open: ((file: string) => void) | null;
}

export const ShownFolderContext = createContext<ShownFolder>({ path: null, open: null });
