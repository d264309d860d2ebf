import { useEffect, useRef, type KeyboardEvent, type ReactNode } from 'react';
import { useStore } from 'zustand';
import type { Conflict } from '#contract/conflicts';
import { useStoreOf } from '../../base/use-store-of';
import { FilePath } from '../../content/file-path';
import { Button } from '../../ui/button';
import { ConflictChoices, resultOf } from './conflict-choices';
import { BothSides, ResultEditor } from './conflict-editors';

export function ConflictHunk({
  conflict,
  isFirst,
}: {
  conflict: Conflict;
  isFirst: boolean;
}): ReactNode {
  const choices = useStoreOf(ConflictChoices);
  const { key, path, mine, theirs, lines } = conflict;
  const resolution = useStore(choices.state, (all) => all[key] ?? 'mine');
  const offered = lines ? (['mine', 'theirs', 'both'] as const) : (['mine', 'theirs'] as const);
  const group = useRef<HTMLDivElement>(null);
  useEffect(() => void (isFirst && group.current?.focus()), [isFirst]);

  function onKeyDown(event: KeyboardEvent<HTMLElement>): void {
    const { target, currentTarget, ctrlKey, metaKey, altKey } = event;
    if (
      (target instanceof HTMLElement && target.isContentEditable) ||
      ctrlKey ||
      metaKey ||
      altKey
    ) {
      return;
    }
    const chosen = offered.find((one) => one[0] === event.key);
    const next = {
      j: currentTarget.nextElementSibling,
      k: currentTarget.previousElementSibling,
      e: currentTarget.querySelector('[contenteditable=true]'),
    }[event.key];
    if (chosen ?? next) event.preventDefault();
    if (chosen) choices.choose([conflict], chosen);
    if (next instanceof HTMLElement) next.focus();
  }

  return (
    <div
      ref={group}
      role="group"
      aria-label={lines ? `${path}, line ${lines.start}` : path}
      tabIndex={-1}
      className="overflow-hidden rounded-lg border bg-page outline-none focus-within:border-accent"
      onKeyDown={onKeyDown}
    >
      <div className="flex flex-wrap items-center gap-1.5 border-b bg-side py-1.5 pr-2 pl-3">
        <span className="min-w-40 flex-1">
          <FilePath path={path} />
          {lines && <span className="text-xs text-soft">, line {lines.start}</span>}
        </span>
        {offered.map((one) => (
          <Button
            key={one}
            aria-pressed={resolution === one}
            className="aria-pressed:border-accent aria-pressed:bg-accent/10 aria-pressed:font-medium"
            onClick={() => choices.choose([conflict], one)}
          >
            Keep {one}
          </Button>
        ))}
      </div>
      <div className="grid grid-cols-2">
        {Object.entries({ Mine: mine, Theirs: theirs }).map(([side, { author, text }]) => (
          <div
            key={side}
            className="min-w-0 px-3 py-1.5 last:shadow-[inset_1px_0_var(--color-line)]"
          >
            <p className="truncate text-xs text-soft" title={author}>
              <span className="font-medium text-ink">{side}:</span> {author}
            </p>
            {!lines && <p className="pt-1 wrap-anywhere">{text}</p>}
          </div>
        ))}
      </div>
      {lines && (
        <>
          <BothSides conflict={conflict} lines={lines} />
          <p className="border-t px-3 pt-1.5 text-xs text-soft">
            <span className="font-medium text-ink">Result</span>
            {lines.canEdit
              ? ', which you can edit'
              : ', which is not Unicode and so cannot be edited'}
          </p>
          <ResultEditor
            conflict={conflict}
            lines={lines}
            text={resultOf(conflict, resolution)}
            onEdit={(text) => choices.choose([conflict], { text })}
          />
        </>
      )}
    </div>
  );
}
