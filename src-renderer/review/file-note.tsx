import type { ReactNode } from 'react';
import { limits } from '#contract/limits';
import { specialModes, type BinarySide, type FileSide, type ReviewedFile } from '#contract/review';
import { type Diff, isOn, type Side } from '../content/diff/diff';
import { counted, describeSize } from '#contract/amounts';
import { Button } from '../ui/button';
import { isSubmodule } from './diffs';
import { needsDiff, type Section } from './review-rows';
import { useFileActions } from './use-file-actions';
import { useReview } from './use-review';

const lineHeight = 20;
/** Estimates a diff's height: the changed lines plus context, and at most one screen. */
const guessedHeight = (lines: number): number => Math.min(lines + 7, 40) * lineHeight;

export function FileNote({ section }: { section: Section }): ReactNode {
  const review = useReview();
  const { edit } = useFileActions();
  const { file, loaded, isAsked } = section;
  const content = needsDiff(section) ? loaded?.content : null;
  const facts = [
    ...factsOf(file),
    ...statusOf(section),
    ...(content?.kind === 'text' && content.showsBytes ? encodingFacts(content.diff) : []),
  ];
  const canShow = section.fold ?? (content?.kind === 'large' && !isAsked);

  return (
    <>
      {facts.length > 0 && (
        <div className="flex min-h-9 items-center gap-3 px-3 py-1 text-xs text-soft">
          <p className="min-w-0 flex-1 wrap-anywhere select-text">{facts.join(' ')}</p>
          {canShow && <Button onClick={() => review.setUnfolded(file.path, true)}>Show</Button>}
          {file.state === 'superseded' && (
            <Button onClick={() => edit(section)}>Show it as it is now</Button>
          )}
          {content?.kind === 'failed' && (
            <Button onClick={() => review.diffs.keepOnly((one) => one.content.kind !== 'failed')}>
              Try again
            </Button>
          )}
        </div>
      )}
      {content === undefined && (
        <div aria-busy style={{ height: guessedHeight((file.added ?? 0) + (file.removed ?? 0)) }} />
      )}
      {content?.kind === 'binary' && (
        <div className="flex gap-3 px-3 pb-3">
          <Binary label="Before" side={content.before} />
          <Binary label="After" side={content.after} />
        </div>
      )}
    </>
  );
}

function Binary({ label, side }: { label: string; side: BinarySide | null }): ReactNode {
  if (!side) return null;
  return (
    <figure className="min-w-0 flex-1 space-y-1">
      <figcaption className="text-xs text-soft">
        {label}, {describeSize(side.size)}
      </figcaption>
      {side.image && (
        <img
          alt={label}
          src={side.image}
          className="h-48 w-full rounded-md border bg-well object-scale-down"
        />
      )}
    </figure>
  );
}

function encodingFacts({ lines }: Diff): string[] {
  const has = (side: Side, pattern: RegExp): boolean =>
    lines.some((line) => isOn(side, line) && pattern.test(line.text));
  const byte = /‹[\dA-F]{2}›/;
  const version = !has('new', byte)
    ? 'The old version'
    : has('old', byte)
      ? 'This file'
      : 'The new version';
  const damage =
    'Some characters are damaged: each “�” is in the file itself, in place of a lost character.';
  return [
    ...(has('new', /\uFFFD/) ? [damage] : []),
    `${version} is not UTF-8, so bytes that do not decode are shown as numbers, such as ‹E9›.`,
  ];
}

function factsOf(file: ReviewedFile): string[] {
  const { before, after, oldPath, state } = file;
  const hasOtherMode = before && after && before.mode !== after.mode;
  const facts = [
    state === 'undone' && 'This change has been undone.',
    state === 'superseded' && 'As this turn left it. It has been changed since.',
    oldPath && `Renamed from ${oldPath}.`,
    hasOtherMode && `Mode changed from ${describeMode(before)} to ${describeMode(after)}.`,
    !hasOtherMode &&
      (after ?? before)?.mode === specialModes.link &&
      'A symlink. Its target is shown.',
    isSubmodule(file) && 'A submodule, which is now at another commit.',
    file.submodule && `In the submodule ${file.submodule}.`,
    !(before && after) && file.added === 0 && file.removed === 0 && 'An empty file.',
  ];
  return facts.filter((fact) => typeof fact === 'string');
}

function statusOf(section: Section): string[] {
  const { file, fold, loaded } = section;
  const lines = counted((file.added ?? 0) + (file.removed ?? 0), 'line');
  if (fold === 'generated') return ['A generated file, so it starts folded.'];
  if (fold === 'large') return [`A large diff of ${lines}, so it starts folded.`];
  if (fold === 'deleted') return [`Deleted, with its ${lines}.`];
  if (!loaded || !needsDiff(section)) return [];

  const { content, isAsked, ignoresSpace } = loaded;
  switch (content.kind) {
    case 'failed':
      return [`It could not be read. ${content.message}`];
    case 'binary':
      return [(content.after ?? content.before)?.image ? 'An image.' : 'A binary file.'];
    case 'large':
      return [
        isAsked
          ? `It is over ${describeSize(limits.diffBytes)}, which is too large to show.`
          : 'A large file, so it starts folded.',
      ];
    case 'text':
      if (content.diff.hunks.length > 0) return [];
      return [
        ignoresSpace ? 'Only white space has changed.' : 'Its text is the same, in other bytes.',
      ];
  }
}

function describeMode({ mode }: FileSide): string {
  if (mode === specialModes.link) return 'a symlink';
  if (mode === specialModes.submodule) return 'a submodule';
  return mode.toString(8) + (mode & 0o100 ? ' (executable)' : '');
}
