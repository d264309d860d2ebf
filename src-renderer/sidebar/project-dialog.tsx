import { FolderOpen } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Payload } from '#contract/requests';
import { useStoreOf } from '../base/use-store-of';
import { ProjectActions } from '../library/project-actions';
import { useWorkspace } from '../library/use-library';
import { Navigation } from '../navigation/navigation';
import { Overlays } from '../navigation/overlays';
import { Button } from '../ui/button';
import { Dialog } from '../ui/dialog';
import { Form, TextField } from '../ui/form';
import { Spinner } from '../ui/status';
import { useRequest } from '../ui/use-request';

/** Opens a project, or asks for the new location of the project `movedId`. */
export default function ProjectDialog({ movedId }: { movedId?: string }): ReactNode {
  const overlays = useStoreOf(Overlays);
  const projects = useStoreOf(ProjectActions);
  const navigation = useStoreOf(Navigation);
  const moved = useWorkspace(movedId);
  const { make, problem, isBusy } = useRequest();

  function choose(typed?: Payload<'openProject'>): Promise<void> {
    const dialog = overlays.shown;
    return navigation.go(async () => {
      const workspace = await make(movedId ? projects.locate(movedId, typed) : projects.add(typed));
      if (!workspace || overlays.shown !== dialog) return null;
      overlays.close();
      return movedId ? null : { workspaceId: workspace.id };
    });
  }

  return (
    <Dialog
      title={moved ? `Locate ${moved.name}` : 'Open project'}
      width="w-130"
      onClose={overlays.close}
    >
      {moved && (
        <p className="wrap-anywhere text-soft">
          It was at {moved.path}. Its sessions stay with it.
        </p>
      )}
      <Button look="primary" onClick={() => void (isBusy || choose())}>
        <FolderOpen /> Choose a folder…
      </Button>
      <Form
        className="flex items-end gap-2"
        onSubmit={(field) => isBusy || choose({ local: field('local') })}
      >
        <TextField label="Or type its path" name="local" required placeholder="~/code/shop" />
        <Button type="submit">Open</Button>
      </Form>
      <Form
        className="flex items-start gap-2 border-t pt-4"
        onSubmit={(field) => isBusy || choose({ remote: field('remote') })}
      >
        <TextField
          label="Or a folder on another machine"
          name="remote"
          required
          placeholder="ssh://user@host:port/path"
          hint="It uses your own ssh configuration and keys."
          defaultValue={moved?.connection ? (moved.path ?? '') : ''}
        />
        <Button type="submit" className="mt-6">
          {isBusy && <Spinner />} Connect
        </Button>
      </Form>
      {problem}
    </Dialog>
  );
}
