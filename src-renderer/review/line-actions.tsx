import { History, Pencil } from 'lucide-react';
import type { ReactNode } from 'react';
import type { DiffLine } from '#contract/diff';
import { IconButton } from '../ui/button';
import type { Section } from './review-rows';
import { useFileActions } from './use-file-actions';

/** The buttons on the line under the pointer. The keys E and T do the same for the chosen line. */
export function LineActions({ section, line }: { section: Section; line: DiffLine }): ReactNode {
  const { edit, showTurn } = useFileActions();
  return (
    <span className="absolute top-0 right-2 z-1 flex rounded-md border bg-card shadow-card *:h-4.5 *:w-6 [&_svg]:size-3">
      {line.sign !== ' ' && (
        <IconButton
          icon={History}
          label="Which turn changed this line?"
          tabIndex={-1}
          onClick={() => showTurn(section, line)}
        />
      )}
      {section.file.after && (
        <IconButton icon={Pencil} label="Edit" tabIndex={-1} onClick={() => edit(section, line)} />
      )}
    </span>
  );
}
