import { SquareArrowOutUpRight } from 'lucide-react';
import { use, type ReactNode } from 'react';
import { IconButton } from '../ui/button';
import { ShownFolderContext } from './shown-folder';

/** A file's name from its project on, whatever is said of it, and a way to open it. */
export function ChangedFile({ file, children }: { file: string; children: ReactNode }): ReactNode {
  const { path: root, open } = use(ShownFolderContext);
  const isInside = root && file.startsWith(root) && /^[\\/]/.test(file.slice(root.length));

  return (
    <>
      <span className="verbatim min-w-0 flex-1" title={file}>
        {isInside ? file.slice(root.length + 1) : file}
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
