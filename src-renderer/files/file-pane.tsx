import { openSearchPanel } from '@codemirror/search';
import type { EditorView } from '@codemirror/view';
import { BookOpen, MessageSquarePlus, Search, SquareArrowOutUpRight } from 'lucide-react';
import { use, useEffect, useMemo, useState, type ReactNode } from 'react';
import { useStore } from 'zustand';
import { commands } from '#contract/commands';
import { DraftWrites } from '../base/draft-writes';
import { useStoreOf } from '../base/use-store-of';
import { FileName } from '../content/file-summary';
import { ShownFolderContext } from '../content/shown-folder';
import type { FileTarget } from '../navigation/panel';
import { describeSize } from '#contract/amounts';
import { Button, IconButton } from '../ui/button';
import { Callout } from '../ui/callout';
import { withModifier } from '../ui/keys';
import ConflictDialog from '../undo/conflicts/conflict-dialog';
import type { Commenting } from '../review/commenting';
import { FileActions } from '../review/file-actions';
import { selectedAnchor } from './comment-slots';
import { FileEditor } from './file-editor';
import { goTo } from './file-view';
import { Files } from './files';
import { OpenFile } from './open-file';
import { canRender, Picture, Rendered } from './rendered';
import { usePolling } from '../base/use-polling';

interface FilePaneProps {
  readonly draftId: string;
  readonly path: string;
  /** Where the user asked to go. The editor takes the focus for each new target. */
  readonly target: FileTarget | null;
  readonly commenting: Commenting;
}

export function FilePane({ draftId, path, target, commenting }: FilePaneProps): ReactNode {
  const files = useStoreOf(Files);
  const actions = useStoreOf(FileActions);
  const isLocal = use(ShownFolderContext).open !== null;
  const file = useMemo(() => OpenFile.of(files, draftId, path), [files, draftId, path]);
  const { view: content, isDirty, conflicts, version } = useStore(file.state);
  const [view, setView] = useState<EditorView | null>(null);
  // The rendered view ends when the user asks for another place in the file.
  const [rendering, setRendering] = useState<{ target: FileTarget | null } | null>(null);
  const isRendered = rendering?.target === target;

  usePolling(file, 1000);
  useEffect(() => files.show(file), [files, file]);
  useEffect(() => void commenting.reanchor(), [commenting, version]);
  useEffect(() => void (view && target && goTo(view, target)), [view, target]);

  return (
    <div className="flex min-h-0 min-w-0 flex-1 flex-col">
      <div
        role="group"
        aria-label={path}
        data-actions="Files"
        className="flex h-9 shrink-0 items-center gap-0.5 border-b bg-side pr-2 pl-3"
      >
        <FileName path={path} />
        {content?.kind === 'text' && canRender(path) && (
          <IconButton
            icon={BookOpen}
            label="Rendered view"
            aria-pressed={isRendered}
            className="aria-pressed:bg-chosen"
            onClick={() => setRendering(isRendered ? null : { target })}
          />
        )}
        {view && !isRendered && (
          <>
            <IconButton
              icon={Search}
              label="Find in the file"
              onClick={() => openSearchPanel(view)}
            />
            <IconButton
              icon={MessageSquarePlus}
              label="Comment on the selected lines"
              onClick={() => commenting.begin(path, selectedAnchor(view.state))}
            />
          </>
        )}
        {isLocal && (
          <IconButton
            icon={SquareArrowOutUpRight}
            label="Open in editor"
            onClick={() => {
              const line = view?.state.doc.lineAt(view.state.selection.main.head).number;
              actions.openInEditor({ draftId, path, line });
            }}
          />
        )}
        {isDirty && (
          <Button look="quiet" onClick={() => (file.discard(), view?.focus())}>
            Discard
          </Button>
        )}
        {content?.kind === 'text' && (
          <Button
            look={isDirty ? 'primary' : 'plain'}
            disabled={!isDirty}
            title={withModifier(commands['save-file'].keys)}
            className="ml-1"
            onClick={() => (view?.focus(), void file.save())}
          >
            Save
          </Button>
        )}
      </div>
      <Notices file={file} />
      {content?.kind === 'none' && (
        <p className="px-6 py-12 text-center text-soft">{content.reason}</p>
      )}
      {content?.kind === 'image' && (
        <Picture path={path} url={content.url} caption={describeSize(content.size)} />
      )}
      {content?.kind === 'text' && isRendered && (
        <Rendered path={path} text={file.doc.toString()} />
      )}
      {content?.kind === 'text' && (
        <div className={isRendered ? 'hidden' : 'contents'}>
          <FileEditor
            file={file}
            commenting={commenting}
            isReadOnly={content.readOnly !== null}
            view={view}
            onView={setView}
          />
        </div>
      )}
      {conflicts && (
        <ConflictDialog
          conflicts={conflicts}
          onDone={(resolutions) => file.save(resolutions)}
          onCancel={() => file.state.setState({ conflicts: null })}
        />
      )}
    </div>
  );
}

function Notices({ file }: { file: OpenFile }): ReactNode {
  const { view, isDirty, isBehind, problem } = useStore(file.state);
  const unstored = useStore(useStoreOf(DraftWrites).state, (state) => state.problem);
  const note =
    isDirty && isBehind
      ? 'This file has changed on disk. Save merges your edit with those changes.'
      : view?.kind === 'text' && view.readOnly;
  const failure =
    problem ??
    (isDirty && unstored && `Your edit is not stored yet, so a crash would lose it. ${unstored}`);
  return (
    <>
      {failure && (
        <div className="border-b p-2">
          <Callout tone="warning" role="alert">
            {failure}
          </Callout>
        </div>
      )}
      {note && (
        <p role="status" className="border-b px-3 py-1.5 text-xs text-soft">
          {note}
        </p>
      )}
    </>
  );
}
