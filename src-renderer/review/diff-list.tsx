import {
  createContext,
  use,
  useEffect,
  useLayoutEffect,
  useMemo,
  useRef,
  type ReactNode,
} from 'react';
import { Virtualizer, type CustomItemComponentProps, type VirtualizerHandle } from 'virtua';
import { useStore } from 'zustand';
import { useStoreOf } from '../base/use-store-of';
import { Panel } from '../navigation/panel';
import { diffsId, focusDiffs } from './diffs-focus';
import { Reader } from './reader';
import { needsDiff } from './review-rows';
import { RowView } from './row-view';
import { SideScroller } from './side-scroller';
import { useDiffInput } from './use-diff-input';
import { useReview, useRows } from './use-review';

/** Up to this many files, every diff is loaded, so that the scroll bar and the End key are accurate. */
const filesReadAhead = 150;

/** The index of the header of the file that is at the top. */
const PinnedContext = createContext(-1);

export function DiffList(): ReactNode {
  const review = useReview();
  const { isSplit, wraps, ignoresSpace } = useStore(useStoreOf(Panel).layout);
  const rows = useRows(isSplit);
  const target = useStore(review.state, (state) => state.target);
  const isListed = useStore(review.listings.state, ({ query }) => query === review.listings.query);
  const activeId = useStore(review.commenting.state, (state) => state.activeId);
  const reader = useMemo(() => new Reader(review), [review]);
  const handlers = useDiffInput(reader);
  const scroller = useRef<HTMLDivElement>(null);
  const list = useRef<VirtualizerHandle>(null);
  const pinnedPath = useStore(review.state, (state) => state.topPath);

  const look = (): void => {
    const isFew = review.listings.state.getState().files.length <= filesReadAhead;
    const all = isFew ? reader.rows.flatMap((row) => (row.kind === 'file' ? row.section : [])) : [];
    const near = [...new Set([...reader.sectionsNearby(), ...all])].filter(needsDiff);
    review.diffs.want(near.map(({ file, isAsked }) => ({ file, isAsked, ignoresSpace })));
    const topPath = reader.rows[reader.top]?.section?.file.path;
    if (topPath !== pinnedPath) review.state.setState({ topPath });
  };

  useLayoutEffect(() => reader.viewport.attach(list.current, scroller.current), [reader]);
  useLayoutEffect(() => reader.show(rows), [reader, rows]);
  useEffect(() => {
    if (!target || !isListed) return;
    if (reader.goTo(target)) review.state.setState({ target: null });
    if (target.path) focusDiffs();
  }, [review, reader, rows, target, isListed]);
  useEffect(() => {
    const frame = requestAnimationFrame(look);
    return () => cancelAnimationFrame(frame);
  });

  const pinned = rows.findIndex(
    (row) => row.kind === 'file' && row.section.file.path === pinnedPath,
  );
  const active = activeId ? rows.findIndex(({ key }) => key === activeId) : -1;
  useEffect(() => {
    const index = reader.rows.findIndex(({ key }) => key === activeId);
    if (index >= 0) reader.reveal(index);
  }, [reader, activeId]);

  return (
    <div className="flex min-h-0 min-w-0 flex-1 flex-col">
      <div
        ref={scroller}
        id={diffsId}
        role="group"
        aria-label="Diffs"
        tabIndex={0}
        className={`holds-virtual-list min-h-0 flex-1 overflow-y-auto outline-none contain-strict [overflow-anchor:none] ${wraps ? '' : 'does-not-wrap'}`}
        onWheel={() => reader.viewport.release()}
        {...handlers}
      >
        <PinnedContext value={pinned}>
          <Virtualizer
            ref={list}
            data={rows}
            item={Item}
            itemSize={20}
            bufferSize={300}
            keepMounted={[pinned, active].filter((index) => index >= 0)}
            onResize={() => {
              queueMicrotask(() => reader.viewport.settle());
              look();
            }}
            onScroll={() => {
              reader.notePlace();
              look();
            }}
          >
            {(row) => <RowView key={row.key} row={row} isSplit={isSplit} />}
          </Virtualizer>
        </PinnedContext>
      </div>
      {!wraps && <SideScroller of={scroller} />}
    </div>
  );
}

function Item({ style, index, children, ref }: CustomItemComponentProps): ReactNode {
  const isPinned = use(PinnedContext) === index;
  return (
    <div ref={ref} style={isPinned ? { ...style, position: 'sticky', top: 0, zIndex: 2 } : style}>
      {children}
    </div>
  );
}
