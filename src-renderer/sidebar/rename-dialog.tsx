import type { ReactNode } from 'react';
import { Button } from '../ui/button';
import { Dialog } from '../ui/dialog';
import { Form, TextField } from '../ui/form';
import { useSession, useStores } from '../use-stores';

export default function RenameDialog({ sessionId }: { sessionId: string }): ReactNode {
  const { overlays, sessions } = useStores();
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
        <div className="flex justify-end gap-2">
          <Button onClick={overlays.close}>Cancel</Button>
          <Button look="primary" type="submit">
            Rename
          </Button>
        </div>
      </Form>
    </Dialog>
  );
}
