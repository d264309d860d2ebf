import { Check } from 'lucide-react';
import { useEffect, useRef, type ReactNode } from 'react';
import { Virtualizer, type VirtualizerHandle } from 'virtua';
import { useStore } from 'zustand';
import { counted } from '#contract/amounts';
import { FileSummary } from '../content/file-summary';
import { viewedKeyOf } from './review';
import { useReview, useShownFiles } from './use-review';

export function FileList(): ReactNode {
  const { state, listings } = useReview();
  const files = useShownFiles();
  const count = useStore(listings.state, (listing) => listing.files.length);
  const filter = useStore(state, (review) => review.filter);
  const viewed = useStore(state, (review) => review.viewed);
  const current = useStore(state, ({ topPath }) => topPath);
  const list = useRef<VirtualizerHandle>(null);
  const index = files.findIndex(({ path }) => path === current);
  useEffect(() => {
    if (index >= 0) list.current?.scrollToIndex(index, { align: 'nearest' });
  }, [index]);
  const seen = viewed.size > 0 ? files.filter((file) => viewed.has(viewedKeyOf(file))).length : 0;
  const goTo = (path: string | undefined): void => state.setState({ target: { path } });

  return (
    <nav
      aria-label="Files"
      className="flex max-h-[26%] shrink-0 flex-col @3xl:max-h-none @3xl:w-[min(28%,340px)] @3xl:border-r"
    >
      <div className="px-2 pt-2 pb-1">
        <input
          type="search"
          aria-label="Filter files"
          placeholder={`Filter ${counted(count, 'file')}${seen > 0 ? `, ${seen} viewed` : ''}`}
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
        <Virtualizer ref={list} data={files} itemSize={24}>
          {(file) => (
            <button
              key={file.path}
              type="button"
              aria-current={file.path === current}
              className="side-row h-6 min-h-0 aria-current:bg-chosen"
              onClick={() => goTo(file.path)}
            >
              <FileSummary file={file} />
              {viewed.has(viewedKeyOf(file)) && (
                <Check role="img" aria-label="Seen" className="size-3.5 text-accent" />
              )}
            </button>
          )}
        </Virtualizer>
      </div>
    </nav>
  );
}
