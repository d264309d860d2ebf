import { Check } from 'lucide-react';
import type { ReactNode } from 'react';
import { Virtualizer } from 'virtua';
import { useStore } from 'zustand';
import { counted } from '../../ui/amounts';
import { FileSummary } from '../file-summary';
import { markOf } from './review';
import { useReview, useShownFiles } from './use-review';

export function FileList(): ReactNode {
  const { state, listings } = useReview();
  const files = useShownFiles();
  const count = useStore(listings.state, (listing) => listing.files.length);
  const filter = useStore(state, (review) => review.filter);
  const viewed = useStore(state, (review) => review.viewed);
  const current = useStore(state, ({ cursor }) => cursor?.path);
  const goTo = (path: string | undefined): void => state.setState({ target: { path } });

  return (
    <nav
      aria-label="Files"
      className="flex max-h-[26%] shrink-0 flex-col @3xl:max-h-none @3xl:w-72 @3xl:border-r"
    >
      <div className="px-2 pt-2 pb-1">
        <input
          type="search"
          aria-label="Filter files"
          placeholder={`Filter ${counted(count, 'file')}`}
          spellCheck={false}
          value={filter}
          className="field border-line"
          onChange={({ currentTarget }) =>
            state.setState({ filter: currentTarget.value, target: {} })
          }
          onKeyDown={(event) => {
            if (event.key === 'Enter') goTo(files[0]?.path);
            if (event.key !== 'Escape' || filter === '') return;
            event.preventDefault();
            state.setState({ filter: '' });
          }}
        />
      </div>
      <div className="holds-virtual-list min-h-0 overflow-y-auto px-2 pb-1">
        <Virtualizer data={files} itemSize={24}>
          {(file) => (
            <button
              key={file.path}
              type="button"
              aria-current={file.path === current}
              className="side-row h-6 min-h-0 aria-current:bg-chosen"
              onClick={() => goTo(file.path)}
            >
              <FileSummary file={file} />
              {viewed.has(markOf(file)) && (
                <Check role="img" aria-label="Seen" className="size-3.5 text-accent" />
              )}
            </button>
          )}
        </Virtualizer>
      </div>
    </nav>
  );
}
