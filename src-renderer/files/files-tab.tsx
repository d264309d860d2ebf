import { ListTree } from 'lucide-react';
import { useEffect, useMemo, useRef, type ReactNode } from 'react';
import { useStore } from 'zustand';
import { commands } from '#contract/commands';
import { useStoreOf } from '../base/use-store-of';
import type { DraftEditor } from '../composer/draft-editor';
import { Overlays } from '../navigation/overlays';
import { Panel } from '../navigation/panel';
import { Button, IconButton } from '../ui/button';
import { Callout } from '../ui/callout';
import { withModifier } from '../ui/keys';
import { Commenting } from '../review/commenting';
import { ReviewParts } from '../review/review-parts';
import { FileBrowser } from './file-browser';
import { FilePane } from './file-pane';
import { FileTree } from './file-tree';
import { Files } from './files';
import { usePolling } from '../base/use-polling';

export default function FilesTab({ editor }: { editor: DraftEditor }): ReactNode {
  const files = useStoreOf(Files);
  const reviewParts = useStoreOf(ReviewParts);
  const listsFiles = useStore(useStoreOf(Panel).layout, (layout) => layout.listsFiles);
  const browser = useMemo(() => new FileBrowser(files.parts, editor.id), [files, editor]);
  const commenting = useMemo(() => new Commenting(reviewParts, editor), [reviewParts, editor]);
  const { path, target, phrase } = useStore(browser.state);
  useEffect(() => browser.start(), [browser]);
  useEffect(() => commenting.start(), [commenting]);
  usePolling(browser, 3000);

  const besideFile =
    'max-h-[30%] shrink-0 border-b @3xl:max-h-none @3xl:w-64 @3xl:border-r @3xl:border-b-0';
  return (
    <>
      <Toolbar browser={browser} />
      <Unsaved browser={browser} />
      <div className="flex min-h-0 flex-1 flex-col @3xl:flex-row">
        {(listsFiles || !path || phrase) && (
          <div className={`flex min-h-0 min-w-0 flex-col pt-1.5 ${path ? besideFile : 'flex-1'}`}>
            <Status browser={browser} />
            <FileTree browser={browser} />
          </div>
        )}
        {path && (
          <FilePane
            key={path}
            draftId={editor.id}
            path={path}
            target={target}
            commenting={commenting}
          />
        )}
      </div>
    </>
  );
}

function Toolbar({ browser }: { browser: FileBrowser }): ReactNode {
  const panel = useStoreOf(Panel);
  const overlays = useStoreOf(Overlays);
  const listsFiles = useStore(panel.layout, (layout) => layout.listsFiles);
  const { path, target, phrase } = useStore(browser.state);
  const field = useRef<HTMLInputElement>(null);
  useEffect(() => void (target && !target.path && field.current?.focus()), [target]);

  return (
    <div data-actions="Files" className="flex h-10 shrink-0 items-center gap-0.5 border-b px-2">
      <input
        ref={field}
        type="search"
        aria-label="Search in files"
        placeholder="Search in files"
        maxLength={200}
        value={phrase}
        className="field mr-1 min-w-0"
        onChange={({ currentTarget }) => browser.setPhrase(currentTarget.value)}
        onKeyDown={({ key }) => key === 'Escape' && browser.setPhrase('')}
      />
      <Button
        look="quiet"
        title={withModifier(commands['open-file'].keys)}
        onClick={() => overlays.open({ kind: 'open-file' })}
      >
        Open file…
      </Button>
      {path && (
        <IconButton
          icon={ListTree}
          label="List of files"
          aria-pressed={listsFiles}
          className="aria-pressed:bg-chosen"
          onClick={() => panel.change({ listsFiles: !listsFiles })}
        />
      )}
    </div>
  );
}

function Unsaved({ browser }: { browser: FileBrowser }): ReactNode {
  const { unsaved, path } = useStore(browser.state);
  const others = unsaved.filter((one) => one !== path);
  if (others.length === 0) return null;
  return (
    <div
      role="group"
      aria-label="Unsaved edits"
      className="flex max-h-20 shrink-0 flex-wrap items-center overflow-y-auto border-b px-3 py-0.5 text-xs"
    >
      <span className="text-warn">Unsaved edits:</span>
      {others.map((one) => (
        <Button
          key={one}
          look="quiet"
          className="max-w-full font-mono"
          onClick={() => browser.open({ path: one })}
        >
          <span className="truncate">{one}</span>
        </Button>
      ))}
    </div>
  );
}

function Status({ browser }: { browser: FileBrowser }): ReactNode {
  const { entries, found, problem, isLoaded } = useStore(browser.state);
  if (problem?.reason === 'not_found') {
    return (
      <p role="status" className="px-6 py-10 text-center wrap-anywhere text-soft">
        {problem.message}
      </p>
    );
  }
  if (problem) {
    const retry = (
      <Button onClick={() => void browser.refresh({ connects: true })}>Try again</Button>
    );
    return (
      <div className="px-2 pb-2">
        <Callout tone="warning" role="alert" actions={retry}>
          {problem.message}
        </Callout>
      </div>
    );
  }
  const text = found
    ? (found.hasMore && `These are the first ${found.matches.length} matches.`) ||
      (found.matches.length === 0 && 'No file contains that.')
    : isLoaded && entries.length === 0 && 'This folder is empty.';
  return (
    text && (
      <p role="status" className="px-3 pb-1.5 text-xs text-soft">
        {text}
      </p>
    )
  );
}
