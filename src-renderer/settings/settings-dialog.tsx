import type { ReactNode } from 'react';
import { Button } from '../ui/button';
import { Dialog } from '../ui/dialog';
import { useStores } from '../use-stores';

export default function SettingsDialog(): ReactNode {
  const { overlay, connection, toasts } = useStores();
  return (
    <Dialog title="Settings" onClose={() => overlay.setState(null)}>
      <p className="text-soft">
        Agents, MCP servers and preferences are in settings.json. Changes apply as you save it.
      </p>
      <Button onClick={() => void toasts.report(connection.once('openSettingsFile', {}))}>
        Open settings.json
      </Button>
    </Dialog>
  );
}
