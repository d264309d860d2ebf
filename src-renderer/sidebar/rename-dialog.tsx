import type { ReactNode } from 'react';
import { useStoreOf } from '../base/use-store-of';
import { SessionActions } from '../library/session-actions';
import { useSession } from '../library/use-library';
import { Overlays } from '../navigation/overlays';
import { Dialog, DialogButtons } from '../ui/dialog';
import { Form, TextField } from '../ui/form';

export default function RenameDialog({ sessionId }: { sessionId: string }): ReactNode {
  const overlays = useStoreOf(Overlays);
  const sessions = useStoreOf(SessionActions);
  const title = useSession(sessionId)?.title;
  const rename = async (field: (name: string) => string): Promise<void> => {
    if (await sessions.change([{ id: sessionId }], { title: field('title') })) overlays.close();
  };

  return (
    <Dialog title="Rename session" onClose={overlays.close}>
      <Form onSubmit={rename}>
        <TextField
          label="Title"
          name="title"
          required
          pattern=".*\S.*"
          maxLength={200}
          defaultValue={title}
        />
        <DialogButtons onCancel={overlays.close}>Rename</DialogButtons>
      </Form>
    </Dialog>
  );
}
