import { use, useEffect, type ReactNode } from 'react';
import { useStore } from 'zustand';
import { useStoreOf } from '../base/use-store-of';
import { PageLink } from '../ui/page-link';
import { FileLocator } from './file-locator';
import type { Reference } from './markdown/reference-syntax';
import { ShownFolderContext } from './shown-folder';

/** Links to a file in the side panel. If the folder has no such file, it renders plain text. */
export function FileLink({ file, line, children }: Reference & { children: ReactNode }): ReactNode {
  const locator = useStoreOf(FileLocator);
  const { reveal } = use(ShownFolderContext);
  const round = useStore(locator.state, (state) => state.round);
  const path = useStore(locator.state, ({ paths }) => paths.get(file));
  useEffect(() => locator.locate(file), [locator, file, round]);
  if (!path) return children;

  return (
    <PageLink title={line ? `${path}:${line}` : path} onFollow={() => reveal(path, line)}>
      {children}
    </PageLink>
  );
}
