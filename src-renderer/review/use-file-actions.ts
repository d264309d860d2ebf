import { use } from 'react';
import type { DiffLine } from '#contract/diff';
import type { Payload } from '#contract/requests';
import { useStoreOf } from '../base/use-store-of';
import { codeOf } from '../content/diff/diff';
import { ShownFolderContext } from '../content/shown-folder';
import { Panel } from '../navigation/panel';
import { FileActions } from './file-actions';
import { focusDiffs } from './diffs-focus';
import type { Section } from './review-rows';
import { useReview } from './use-review';

export function useFileActions() {
  const { editor, listings, state } = useReview();
  const actions = useStoreOf(FileActions);
  const panel = useStoreOf(Panel);
  const isLocal = use(ShownFolderContext).open !== null;
  const draftId = editor.id;

  function revert(path: string, drawn: Payload<'revertChange'>['drawn']): void {
    const scope = listings.state.getState().query?.scope;
    // The button is about to be removed, so move the focus first.
    focusDiffs();
    if (scope) void actions.revert({ draftId, scope, path, drawn }).then(() => listings.refresh());
  }

  /** The selected line, or else the first change. */
  function currentLine({ file: { path }, loaded }: Section): DiffLine | undefined {
    const { cursor } = state.getState();
    const lines = loaded?.content.kind === 'text' ? loaded.content.diff.lines : [];
    const chosen = cursor?.path === path ? lines[cursor.lines?.to ?? -1] : undefined;
    return chosen ?? lines.find(({ sign }) => sign !== ' ');
  }

  function edit(section: Section, line = currentLine(section)): void {
    const code = line && line.sign !== '-' ? codeOf(line) : undefined;
    panel.showFile({ path: section.file.path, line: line && numberOf(line), code });
  }

  function showTurn(section: Section, line = currentLine(section)): void {
    if (!line) return;
    const side = line.sign === '-' ? 'old' : 'new';
    void actions.showTurn({
      draftId,
      file: section.loaded?.file ?? section.file,
      side,
      line: line[side],
    });
  }

  function openInEditor(section: Section): void {
    const line = currentLine(section);
    actions.openInEditor({ draftId, path: section.file.path, line: line && numberOf(line) });
  }

  return { revert, edit, showTurn, openInEditor: isLocal ? openInEditor : null };
}

/** A line's number in the new version. A removed line gives the number of the line that follows it. */
function numberOf(line: DiffLine): number {
  return line.new + Number(line.sign === '-');
}
