import { Search } from 'lucide-react';
import { useEffect, useRef, type ReactNode } from 'react';
import { useStore } from 'zustand';
import { useStoreOf } from '../base/use-store-of';
import { SessionSearch } from '../library/session-search';
import { Finder } from '../transcript/finder';

export function SearchBox(): ReactNode {
  const search = useStoreOf(SessionSearch);
  const finder = useStoreOf(Finder);
  const { query, hits, wantsFocus } = useStore(search.state);
  const field = useRef<HTMLInputElement>(null);
  useEffect(() => {
    if (!wantsFocus) return;
    field.current?.select();
    search.tookFocus();
  }, [search, wantsFocus]);

  return (
    <div className="relative mx-2 shrink-0">
      <Search className="pointer-events-none absolute top-1.5 left-2 text-soft" />
      <input
        ref={field}
        type="search"
        aria-label="Search sessions"
        placeholder="Search"
        spellCheck={false}
        value={query}
        className="h-7 w-full rounded-md pr-1 pl-7.5 hover:bg-hover focus:bg-page"
        onChange={({ currentTarget }) => search.setQuery(currentTarget.value)}
        onKeyDown={(event) => {
          if (event.key === 'Enter' && hits?.[0]) void finder.openHit(hits[0], query);
          if (event.key !== 'Escape' || query === '') return;
          event.preventDefault();
          search.setQuery('');
        }}
      />
    </div>
  );
}
