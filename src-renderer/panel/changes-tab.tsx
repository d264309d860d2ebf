import { useEffect, type ReactNode } from 'react';
import { useStore } from 'zustand';
import type { Scope } from '#contract/review';
import { useStoreOf } from '../base/use-store-of';
import type { DraftEditor } from '../composer/draft-editor';
import { useSession } from '../library/use-library';
import { Panel } from '../navigation/panel';
import { Button } from '../ui/button';
import { Callout } from '../ui/callout';
import { DiffList } from '../review/diff-list';
import { focusDiffs } from '../review/diffs-focus';
import { FileList } from '../review/file-list';
import { PanelToolbar } from '../review/panel-toolbar';
import { PublishBar } from './publish-bar';
import { ReviewContext, useNewReview, useReview, useShownFiles } from '../review/use-review';

const nothing: Record<Scope['kind'], string> = {
  turn: 'No turn’s changes are here to show.',
  session: 'This session has not changed any file.',
  uncommitted: 'Everything is committed.',
  branch: 'This branch does not differ from its base.',
  viewed: 'Nothing has changed since you marked the files as viewed.',
};

export function ChangesTab({ editor }: { editor: DraftEditor }): ReactNode {
  const panel = useStoreOf(Panel);
  const review = useNewReview(editor);
  const listsFiles = useStore(panel.layout, (layout) => layout.listsFiles);
  const hasFiles = useStore(review.listings.state, ({ files }) => files.length > 0);
  const sessionId = useStore(editor.state, ({ stored }) => stored.sessionId);
  const isAbsent = useSession(sessionId)?.worktree?.isPresent === false;

  useEffect(() => {
    if (panel.requested.getState()) focusDiffs();
  }, [panel]);

  return (
    <ReviewContext value={review}>
      <PanelToolbar />
      {isAbsent ? (
        <p className="px-6 py-12 text-center text-soft">This session’s worktree is not on disk.</p>
      ) : (
        <>
          <div className="flex min-h-0 flex-1 flex-col @3xl:flex-row">
            {listsFiles && hasFiles && <FileList />}
            <div className="flex min-h-0 min-w-0 flex-1 flex-col">
              <Status />
              <DiffList />
            </div>
          </div>
          <PublishBar />
        </>
      )}
    </ReviewContext>
  );
}

function Status(): ReactNode {
  const { listings } = useReview();
  const { query, files, problem, failure } = useStore(listings.state);
  const shown = useShownFiles();

  if (failure ?? problem) {
    const retry = failure && (
      <Button onClick={() => listings.refresh({ connects: true })}>Try again</Button>
    );
    return (
      <div className="p-3">
        <Callout tone={failure ? 'warning' : 'info'} role="alert" actions={retry}>
          {failure ?? problem}
        </Callout>
      </div>
    );
  }
  if (shown.length > 0) return null;
  const empty = query && (files.length > 0 ? 'No file matches.' : nothing[query.scope.kind]);
  return <p className="px-6 py-12 text-center text-soft">{empty ?? 'Looking at the files…'}</p>;
}
