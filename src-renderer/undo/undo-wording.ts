import type { UndoTarget } from '#contract/changes';

export const wording = {
  undo: {
    title: 'Undo changes',
    action: 'Undo',
    lead: 'Takes this turn’s changes out of your files. Your own edits stay.',
  },
  redo: {
    title: 'Redo changes',
    action: 'Redo',
    lead: 'Brings back the changes that were undone. Your later edits stay.',
  },
  unrevert: {
    title: 'Undo the revert',
    action: 'Undo',
    lead: 'Brings back what you reverted. Your later edits stay.',
  },
  apply: {
    title: 'Apply changes',
    action: 'Apply',
    lead: 'Copies the new changes in this worktree, committed or not, into the project folder. Edits made there stay.',
  },
  unapply: {
    title: 'Undo the Apply',
    action: 'Undo',
    lead: 'Takes these changes out of the project folder again. The worktree keeps them, and they can be applied again.',
  },
  unsave: {
    title: 'Undo the save',
    action: 'Undo',
    lead: 'Takes what you saved out of the file again. Later edits stay.',
  },
  rewind: {
    title: 'Rewind',
    action: 'Rewind',
    lead: 'Takes this message and all after it out of the conversation, and returns it to the Composer.',
  },
};

export function leadOf(target: UndoTarget): string {
  return target.kind === 'undo' && target.ofOthers
    ? 'These files were edited while none of the turn’s tools ran: by you, another session, or a program such as a file watcher.'
    : wording[target.kind].lead;
}
