import { use, useEffect, useState, type ReactNode } from 'react';
import { useStore } from 'zustand';
import { unlessOutdated } from '../base/unless-outdated';
import { useStoreOf } from '../base/use-store-of';
import { PageLink } from '../ui/page-link';
import { FileLocator } from './file-locator';
import { ShownFolderContext } from './shown-folder';

interface FolderImageProps {
  readonly file: string;
  readonly alt: string;
  /** Shown unless the file is an image in the session's folder. */
  readonly fallback: ReactNode;
}

export function FolderImage({ file, alt, fallback }: FolderImageProps): ReactNode {
  const locator = useStoreOf(FileLocator);
  const { reveal } = use(ShownFolderContext);
  const round = useStore(locator.state, (state) => state.round);
  const path = useStore(locator.state, ({ paths }) => paths.get(file));
  const [read, setRead] = useState<{ path: string; url: string | null } | null>(null);
  const [brokenUrl, setBrokenUrl] = useState<string | null>(null);

  useEffect(() => {
    locator.locate(file);
    if (path) return unlessOutdated(locator.readImage(path), (url) => setRead({ path, url }));
  }, [locator, file, path, round]);

  const url = path && (read?.path === path ? read.url : locator.knownImage(path));
  if (!path || !url || url === brokenUrl) return fallback;
  return (
    <PageLink title={path} onFollow={() => reveal(path)}>
      <img
        src={url}
        alt={alt}
        className="inline-block max-h-96 max-w-full rounded-md border"
        onError={() => setBrokenUrl(url)}
      />
    </PageLink>
  );
}
