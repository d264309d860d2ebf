import { SquareArrowOutUpRight } from 'lucide-react';
import { use, type ReactNode } from 'react';
import { IconButton } from '../ui/button';
import { FileLink } from './file-link';
import type { Reference } from './markdown/reference-syntax';
import { ShownFolderContext } from './shown-folder';

/** A file's name from its project on, whatever is said of it, and a way to open it. */
export function ChangedFile({
  file,
  line,
  children,
}: Reference & { children: ReactNode }): ReactNode {
  const { path: root, open } = use(ShownFolderContext);
  const isInside = root && file.startsWith(root) && /^[\\/]/.test(file.slice(root.length));

  return (
    <>
      <span className="verbatim min-w-0 flex-1" title={file}>
        <FileLink file={file} line={line}>
          {isInside ? file.slice(root.length + 1) : file}
        </FileLink>
      </span>
      {children}
      {open && (
        <IconButton
          icon={SquareArrowOutUpRight}
          label="Open the file"
          className="-mr-2 [&_svg]:size-3.5"
          onClick={() => open(file)}
        />
      )}
    </>
  );
}
