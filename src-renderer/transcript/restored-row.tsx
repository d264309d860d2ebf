import { Redo2, Undo2 } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Restoration } from '../../src-preload/contract/changes';
import { Disclosure } from '../content/disclosure';
import { FilePath, NamedFiles } from '../content/file-path';
import { counted } from '../ui/amounts';

export function RestoredRow({
  id,
  kind,
  files,
}: {
  id: string;
  kind: 'undo' | 'redo';
  files: Restoration;
}): ReactNode {
  const { paths, count, leftAlone } = files;
  return (
    <Disclosure
      id={id}
      icon={kind === 'undo' ? Undo2 : Redo2}
      summary={`You ${kind === 'undo' ? 'undid' : 'redid'} the changes to ${counted(count, 'file')}`}
      startsOpen={leftAlone.length > 0}
    >
      <NamedFiles label="Left alone" files={leftAlone} />
      {leftAlone.length > 0 && count > 0 && (
        <p className="text-xs font-medium text-soft">{kind === 'undo' ? 'Undone' : 'Redone'}</p>
      )}
      <ul>
        {paths.map((path) => (
          <li key={path}>
            <FilePath path={path} />
          </li>
        ))}
      </ul>
    </Disclosure>
  );
}
