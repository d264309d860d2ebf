import type { ReactNode } from 'react';
import { useStoreOf } from '../base/use-store-of';
import { useSession } from '../library/use-library';
import { WorktreeActions } from './worktree-actions';
import { Overlays } from '../navigation/overlays';
import { Dialog, DialogButtons } from '../ui/dialog';
import { Form, TextField } from '../ui/form';
import { useRequest } from '../ui/use-request';

export default function BranchDialog({ sessionId }: { sessionId: string }): ReactNode {
  const overlays = useStoreOf(Overlays);
  const worktrees = useStoreOf(WorktreeActions);
  const branch = useSession(sessionId)?.worktree?.branch ?? '';
  const { make, problem, isBusy } = useRequest();
  const rename = async (field: (name: string) => string): Promise<void> => {
    if ((await make(worktrees.renameBranch(sessionId, field('branch')))) === null) overlays.close();
  };

  return (
    <Dialog title="Rename branch" onClose={overlays.close}>
      <Form onSubmit={rename}>
        <TextField
          label="Branch"
          name="branch"
          hint="A copy that has been pushed keeps its old name."
          required
          pattern=".*\S.*"
          maxLength={200}
          defaultValue={branch}
        />
        {problem}
        <DialogButtons disabled={isBusy} onCancel={overlays.close}>
          Rename
        </DialogButtons>
      </Form>
    </Dialog>
  );
}
