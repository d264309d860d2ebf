import { useMemo, useState, type ComponentProps, type ReactElement, type ReactNode } from 'react';
import { Virtualizer } from 'virtua';
import { counted } from '#contract/amounts';
import type { TickState } from './ticks';

/** Shorter lists get no filter field. */
const minFiltered = 10;

interface TickBoxProps extends Omit<ComponentProps<'input'>, 'checked' | 'onChange'> {
  readonly state: TickState;
  readonly onTick: (isTicked: boolean) => void;
}

export function TickBox({ state, onTick, ...rest }: TickBoxProps): ReactNode {
  return (
    <input
      type="checkbox"
      checked={state === true}
      ref={(box) => void (box && (box.indeterminate = state === 'some'))}
      onChange={() => onTick(state !== true)}
      {...rest}
    />
  );
}

interface TickListProps<File, Row> {
  readonly files: readonly File[];
  readonly tickedCount: number;
  readonly isDisabled?: boolean;
  /** `stateOf`, `onTick` and `rowsOf` receive only the files that match the filter. */
  readonly stateOf: (files: readonly File[]) => TickState;
  readonly onTick: (files: readonly File[], isTicked: boolean) => void;
  readonly rowsOf: (files: readonly File[]) => readonly Row[];
  readonly children: (row: Row) => ReactElement;
}

export function TickList<File extends { readonly path: string }, Row>(
  props: TickListProps<File, Row>,
): ReactNode {
  const { files, tickedCount, isDisabled, stateOf, onTick, rowsOf, children } = props;
  const [filter, setFilter] = useState('');
  const matching = useMemo(() => {
    const wanted = filter.trim().normalize().toLowerCase();
    return files.filter(({ path }) => path.normalize().toLowerCase().includes(wanted));
  }, [files, filter]);
  const rows = useMemo(() => rowsOf(matching), [rowsOf, matching]);

  return (
    <div role="group" aria-label="Files" className="overflow-hidden rounded-lg border">
      <div className="flex h-9 items-center gap-3 border-b pr-1 pl-3">
        <label className="flex shrink-0 items-center gap-2.5 font-medium">
          <TickBox
            state={stateOf(matching)}
            disabled={isDisabled || matching.length === 0}
            onTick={(isTicked) => onTick(matching, isTicked)}
          />
          All files
        </label>
        <span className="flex-1 truncate text-xs text-soft">
          {tickedCount.toLocaleString()} of {counted(files.length, 'file')} ticked
          {matching.length < files.length && `, ${matching.length.toLocaleString()} shown`}
        </span>
        {files.length >= minFiltered && (
          <input
            type="search"
            aria-label="Filter files"
            placeholder="Filter"
            spellCheck={false}
            className="field w-36!"
            value={filter}
            onChange={({ currentTarget }) => setFilter(currentTarget.value)}
            // Enter would submit the dialog, including the files that the filter hides.
            onKeyDown={(event) => event.key === 'Enter' && event.preventDefault()}
          />
        )}
      </div>
      <div className="holds-virtual-list max-h-[36vh] overflow-y-auto py-1">
        {rows.length === 0 && <p className="px-3 py-1 text-soft">No file matches.</p>}
        <Virtualizer data={rows} itemSize={28} bufferSize={2000}>
          {children}
        </Virtualizer>
      </div>
    </div>
  );
}
