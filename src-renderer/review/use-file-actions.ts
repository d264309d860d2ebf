import { use } from 'react';
import type { Payload } from '#contract/requests';
import { useStoreOf } from '../base/use-store-of';
import { ShownFolderContext } from '../content/shown-folder';
import { FileActions } from './file-actions';
import { focusDiffs } from './diffs-focus';
import type { Section } from './review-rows';
import { useReview } from './use-review';

export function useFileActions() {
  const { editor, listings, state } = useReview();
  const actions = useStoreOf(FileActions);
  const isLocal = use(ShownFolderContext).open !== null;
  const draftId = editor.id;

  function revert(path: string, drawn: Payload<'revertChange'>['drawn']): void {
    const scope = listings.state.getState().query?.scope;
    // The button is about to be removed, so move the focus first.
    focusDiffs();
    if (scope) void actions.revert({ draftId, scope, path, drawn }).then(() => listings.refresh());
  }

  /** Opens at the selected line, or else at the first change. */
  function openInEditor({ file: { path }, loaded }: Section): void {
    const { cursor } = state.getState();
    const lines = loaded?.content.kind === 'text' ? loaded.content.diff.lines : [];
    const chosen = cursor?.path === path ? lines[cursor.lines?.to ?? -1] : undefined;
    const line = chosen ?? lines.find(({ sign }) => sign !== ' ');
    actions.openInEditor({ draftId, path, line: line && line.new + Number(line.sign === '-') });
  }

  return { revert, openInEditor: isLocal ? openInEditor : null };
}
