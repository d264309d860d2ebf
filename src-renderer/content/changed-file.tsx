import { SquareArrowOutUpRight } from 'lucide-react';
import { use, type ReactNode } from 'react';
import { IconButton } from '../ui/button';
import { FileLink } from './file-link';
import type { Reference } from './markdown/reference-syntax';
import { relativeTo } from './paths';
import { ShownFolderContext } from './shown-folder';

export function ChangedFile({
  file,
  line,
  children,
}: Reference & { children: ReactNode }): ReactNode {
  const { path: root, open } = use(ShownFolderContext);

  return (
    <>
      <span className="verbatim min-w-0 flex-1" title={file}>
        <FileLink file={file} line={line}>
          {relativeTo(root, file)}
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
