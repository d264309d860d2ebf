import { createContext } from 'react';

/** The folder that file names on the page are relative to. */
export interface ShownFolder {
  /** The path on the folder's host. Null for a chat's private folder. */
  readonly path: string | null;
  /** Opens a file outside Holdfast. Null where that cannot be done, as on a remote host. */
  readonly open: ((file: string) => void) | null;
  /** Shows a file in the side panel. `path` is relative to the folder. */
  readonly reveal: (path: string, line?: number) => void;
  /** Opens a loopback address in the Preview tab unless `inBrowser`, and any other in the system's browser. */
  readonly openLink: (address: string, inBrowser: boolean) => void;
}

export const ShownFolderContext = createContext<ShownFolder>({
  path: null,
  open: null,
  reveal: () => undefined,
  openLink: () => undefined,
});
