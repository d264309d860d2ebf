import { ChevronRight, FileText } from 'lucide-react';
import {
  useEffect,
  useEffectEvent,
  useId,
  useMemo,
  useRef,
  useState,
  type KeyboardEvent,
  type ReactNode,
} from 'react';
import { Virtualizer, type VirtualizerHandle } from 'virtua';
import { useStore } from 'zustand';
import type { FileBrowser } from './file-browser';
import { rowsOfMatches, rowsOfTree, type TreeRow } from './tree-rows';

const rowHeight = 24;

/** Shows the folder's tree, or the matches of a search. The tree itself holds the focus, not its rows. */
export function FileTree({ browser }: { browser: FileBrowser }): ReactNode {
  const { entries, expanded, found, path } = useStore(browser.state);
  const rows = useMemo(
    () => (found ? rowsOfMatches(found.matches) : rowsOfTree(entries, expanded)),
    [found, entries, expanded],
  );
  const id = useId();
  const list = useRef<VirtualizerHandle>(null);
  const keyOf = (row: TreeRow): string => `${row.kind} ${row.line} ${row.path}`;
  const [activeKey, setActiveKey] = useState<string>();
  const opened = found ? -1 : rows.findIndex((row) => row.path === path);
  const active = Math.max(
    0,
    activeKey ? rows.findIndex((row) => keyOf(row) === activeKey) : opened,
  );

  const isOpenedListed = opened >= 0;
  const revealOpened = useEffectEvent(() =>
    list.current?.scrollToIndex(opened, { align: 'nearest' }),
  );
  useEffect(() => void (isOpenedListed && revealOpened()), [path, isOpenedListed]);

  function choose(row: TreeRow): void {
    setActiveKey(keyOf(row));
    if (row.kind === 'folder') browser.toggle(row.path);
    else browser.open({ path: row.path, line: row.line });
  }

  function moveTo(index: number): void {
    if (!rows[index]) return;
    setActiveKey(keyOf(rows[index]));
    list.current?.scrollToIndex(index, { align: 'nearest' });
  }

  function onKeyDown(event: KeyboardEvent): void {
    const row = rows[active];
    if (!row || event.altKey || event.ctrlKey || event.metaKey) return;
    const isOpen = expanded.has(row.path);
    const parent = (): number =>
      rows.findLastIndex(({ level }, index) => index < active && level < row.level);
    const actions: Record<string, (() => void) | undefined> = {
      ArrowDown: () => moveTo(active + 1),
      ArrowUp: () => moveTo(active - 1),
      ArrowRight: () => (row.kind === 'folder' && !isOpen ? choose(row) : moveTo(active + 1)),
      ArrowLeft: () => (row.kind === 'folder' && isOpen ? choose(row) : moveTo(parent())),
      Home: () => moveTo(0),
      End: () => moveTo(rows.length - 1),
      Enter: () => choose(row),
    };
    if (actions[event.key]) event.preventDefault();
    actions[event.key]?.();
  }

  if (rows.length === 0) return null;
  return (
    <div
      role="tree"
      aria-label={found ? 'Matches' : 'Files of the folder'}
      aria-activedescendant={`${id}-${active}`}
      tabIndex={0}
      className="holds-virtual-list group min-h-0 overflow-y-auto px-1.5 pb-1.5 outline-none [overflow-anchor:none]"
      onKeyDown={onKeyDown}
    >
      <Virtualizer ref={list} data={rows} itemSize={rowHeight} keepMounted={[active]}>
        {(row, index) => (
          <div
            key={keyOf(row)}
            id={`${id}-${index}`}
            role="treeitem"
            aria-level={row.level}
            aria-selected={index === opened}
            aria-expanded={row.kind === 'folder' ? expanded.has(row.path) : undefined}
            title={row.path}
            style={{ height: rowHeight, paddingLeft: row.level * 14 - 8 }}
            className={`flex items-center gap-1.5 rounded-md pr-2 -outline-offset-1 outline-accent hover:bg-hover aria-selected:bg-chosen ${index === active ? 'group-focus-visible:outline-2' : ''}`}
            onClick={() => choose(row)}
          >
            {row.kind === 'folder' && (
              <ChevronRight
                className={`size-3.5 text-soft ${expanded.has(row.path) ? 'rotate-90' : ''}`}
              />
            )}
            {row.kind === 'file' && <FileText className="size-3.5 text-soft" />}
            {row.kind === 'match' && (
              <span className="min-w-6 shrink-0 text-right text-xs text-soft">{row.line} </span>
            )}
            <span className={`truncate ${row.kind === 'match' ? 'font-mono text-xs' : ''}`}>
              {row.label}
            </span>
          </div>
        )}
      </Virtualizer>
    </div>
  );
}
