import { ChevronsDown, ChevronsUp, UnfoldVertical } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Span } from '#contract/diff';
import { counted } from '#contract/amounts';
import { Button, IconButton } from '../../ui/button';
import type { Diff } from './diff';

const stepLines = 20;

interface BarProps {
  readonly diff: Diff;
  readonly gap: Span | undefined;
  readonly onOpen: (lines: Span) => void;
  readonly children?: ReactNode;
}

/** A bar in place of hidden unchanged lines, with buttons that reveal them. */
export function DiffBar({ diff, gap, onOpen, children }: BarProps): ReactNode {
  const isLong = gap && gap.end - gap.start > stepLines;
  return (
    <div className="diff-bar">
      {gap && (
        <Button look="quiet" onClick={() => onOpen(gap)}>
          <UnfoldVertical /> {counted(gap.end - gap.start, 'unchanged line')}
        </Button>
      )}
      {isLong && gap.start > 0 && (
        <IconButton
          icon={ChevronsDown}
          label={`Show the next ${stepLines} lines`}
          onClick={() => onOpen({ start: gap.start, end: gap.start + stepLines })}
        />
      )}
      {isLong && gap.end < diff.lines.length && (
        <IconButton
          icon={ChevronsUp}
          label={`Show the previous ${stepLines} lines`}
          onClick={() => onOpen({ start: gap.end - stepLines, end: gap.end })}
        />
      )}
      <span className="ml-auto flex">{children}</span>
    </div>
  );
}
