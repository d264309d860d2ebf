import { ChevronRight, FilePen, SquareArrowOutUpRight, Undo2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { useStore } from 'zustand';
import { versionOf } from '#contract/review';
import { IconButton } from '../ui/button';
import { FileSummary } from '../content/file-summary';
import type { Section } from './review-rows';
import { useFileActions } from './use-file-actions';
import { useReview } from './use-review';

export const headerHeight = 36;

export function FileHeader({ section }: { section: Section }): ReactNode {
  const review = useReview();
  const { revert, edit, openInEditor } = useFileActions();
  const { file, fold, isViewed, loaded } = section;
  const { path, after, state } = file;
  const hasCursor = useStore(review.state, ({ cursor }) => cursor?.path === path && !cursor.lines);
  // Revert the version that the user sees, which may be older than the listing.
  const version = versionOf(fold ? file : (loaded?.file ?? file));

  return (
    <div
      role="group"
      aria-label={path}
      style={{ height: headerHeight }}
      className={`flex items-center gap-0.5 border-y bg-side pr-2 ${hasCursor ? 'shadow-[inset_2px_0_var(--color-accent)]' : ''}`}
    >
      <button
        type="button"
        aria-expanded={!fold}
        className="flex h-full min-w-0 flex-1 items-center gap-2 px-2 text-left -outline-offset-2"
        onClick={() => review.setUnfolded(path, fold !== null)}
      >
        <ChevronRight className={`size-3.5 text-soft ${fold ? '' : 'rotate-90'}`} />
        <FileSummary file={file} />
      </button>
      {after && (
        <IconButton
          icon={FilePen}
          label="Open in Files"
          className="[&_svg]:size-3.5"
          onClick={() => edit(section)}
        />
      )}
      {openInEditor && after && (
        <IconButton
          icon={SquareArrowOutUpRight}
          label="Open in editor"
          className="[&_svg]:size-3.5"
          onClick={() => openInEditor(section)}
        />
      )}
      {!state && (
        <IconButton
          icon={Undo2}
          label="Revert file"
          className="[&_svg]:size-3.5"
          onClick={() => revert(path, { version })}
        />
      )}
      <label className="flex h-7 items-center gap-1.5 pl-1.5 text-xs text-soft">
        <input
          type="checkbox"
          checked={isViewed}
          onChange={() => review.setViewed(file, !isViewed)}
        />
        Viewed
      </label>
    </div>
  );
}
