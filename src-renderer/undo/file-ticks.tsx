import { useId, type ReactElement, type ReactNode } from 'react';
import type { PlannedFile, UndoTarget } from '#contract/changes';
import { describeConflicts } from '#contract/conflicts';
import { FilePath } from '../content/file-path';
import { WithCommand } from '../content/with-command';
import { counted } from '#contract/amounts';
import { TickBox, TickList } from './tick-list';
import { groupOf, stateOf, type Ticks } from './ticks';

const actions: Record<PlannedFile['action'], string> = {
  restore: 'Undo only this change',
  merge: 'Merge with other edits',
  resolve: 'You choose next',
  delete: 'Delete',
  rename: 'Rename',
  none: 'Nothing to change',
};

const redoing: typeof actions = { ...actions, restore: 'Bring back only this change' };
const applying: typeof actions = {
  ...actions,
  restore: 'Apply',
  merge: 'Merge with the project’s edits',
};

const actionsByKind: Partial<Record<UndoTarget['kind'], typeof actions>> = {
  redo: redoing,
  unrevert: redoing,
  apply: applying,
};

type Row =
  | { readonly kind: 'file' | 'rest'; readonly file: PlannedFile }
  | { readonly kind: 'group'; readonly heading: string; readonly files: readonly PlannedFile[] };

interface FileTicksProps {
  readonly targetKind: UndoTarget['kind'];
  readonly files: readonly PlannedFile[];
  readonly isDisabled: boolean;
  readonly ticks: Ticks;
  readonly onChange: (ticks: Ticks) => void;
}

export function FileTicks(props: FileTicksProps): ReactNode {
  const { files, isDisabled, ticks, onChange } = props;
  const draw = (row: Row): ReactElement =>
    row.kind === 'group' ? (
      <GroupRow key={`group ${row.heading}`} {...props} {...row} />
    ) : (
      <FileRow key={`${row.kind} ${row.file.path}`} {...props} {...row} />
    );

  return (
    <TickList
      files={files}
      tickedCount={files.filter((file) => ticks.has(file)).length}
      isDisabled={isDisabled}
      stateOf={(shown) => {
        const tickable = shown.filter((file) => ticks.canTick(file));
        return stateOf(tickable.flatMap((file) => [ticks.has(file), ticks.hasWhole(file)]));
      }}
      onTick={(shown, isTicked) => onChange(ticks.withWholeFiles(shown, isTicked))}
      rowsOf={rowsOf}
    >
      {draw}
    </TickList>
  );
}

/** The turn's own files come first, and then each group of uncertain changes. */
function rowsOf(files: readonly PlannedFile[]): Row[] {
  const own = files.filter(({ group }) => !group).map((file): Row => ({ kind: 'file', file }));
  const groups = [...Map.groupBy(files, groupOf)].flatMap(([heading, members]): Row[] => {
    if (!heading) return [];
    const rows = members.map((file): Row => ({ kind: file.group ? 'file' : 'rest', file }));
    return [{ kind: 'group', heading, files: members }, ...rows];
  });
  return [...own, ...groups];
}

function GroupRow(props: FileTicksProps & { heading: string }): ReactNode {
  const { heading, files, isDisabled, ticks, onChange } = props;
  return (
    <div role="group" aria-label={heading} className="py-1">
      <label className="flex items-start gap-2.5 bg-warn/5 px-3 py-1.5">
        <TickBox
          aria-label={heading}
          className="mt-0.75 shrink-0"
          state={stateOf(files.map((file) => ticks.hasWhole(file)))}
          disabled={isDisabled}
          onTick={(isTicked) => onChange(ticks.withUncertain(files, isTicked))}
        />
        <span className="min-w-0 flex-1 font-medium wrap-anywhere">
          <WithCommand text={heading} />
        </span>
        <span className="mt-0.5 shrink-0 text-xs text-soft">{counted(files.length, 'file')}</span>
      </label>
    </div>
  );
}

function FileRow(props: FileTicksProps & Extract<Row, { file: PlannedFile }>): ReactNode {
  const { kind, file, targetKind, isDisabled, ticks, onChange } = props;
  const id = useId();
  const { path, oldPath, group, caution, conflicts } = file;
  const isRest = kind === 'rest';
  const isTicked = isRest ? ticks.hasRest(file) : ticks.has(file);
  const { action } = (ticks.hasRest(file) && file.rest) || file;
  const warnings = [caution, conflicts && describeConflicts(conflicts)].filter(Boolean).join('. ');
  const note = isRest ? 'The changes in this file that are not certainly the turn’s' : warnings;

  return (
    <label
      className={`flex items-start gap-2.5 py-1 pr-3 hover:bg-hover ${group || isRest ? 'pl-8.5' : 'pl-3'}`}
    >
      <TickBox
        aria-label={isRest ? 'The other changes in this file' : path}
        aria-describedby={id}
        className="mt-0.75 shrink-0"
        state={isTicked}
        disabled={isDisabled || !ticks.canTick(file)}
        onTick={(is) =>
          onChange(isRest ? ticks.withUncertain([file], is) : ticks.withFiles([file], is))
        }
      />
      <span id={id} className="mt-0.5 flex min-w-0 flex-1 flex-col">
        <FilePath path={path} oldPath={oldPath} />
        <span className={group ? 'sr-only' : `text-xs ${isRest ? 'text-soft' : 'text-warn'}`}>
          {note}
        </span>
      </span>
      <span className="mt-0.5 shrink-0 text-xs text-soft">
        {isTicked ? (actionsByKind[targetKind] ?? actions)[action] : 'Leave alone'}
      </span>
    </label>
  );
}
