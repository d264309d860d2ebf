import type { ReactNode } from 'react';
import { useStore } from 'zustand';
import type { DraftEditor } from '../composer/draft-editor';
import { useWorkspace } from '../library/use-library';
import { AgentChoices } from './agent-choices';

/** The page of a draft that has no session yet. */
export function Welcome({ editor }: { editor: DraftEditor }): ReactNode {
  const workspaceId = useStore(editor.state, ({ stored }) => stored.workspaceId);
  const workspace = useWorkspace(workspaceId);

  return (
    <div className="flex h-full overflow-y-auto">
      <div className="column m-auto space-y-2 py-6 text-center">
        <h2 className="text-xl font-semibold tracking-tight">
          {workspace?.path
            ? `What should happen in ${workspace.name}?`
            : 'What would you like to do?'}
        </h2>
        <p className="wrap-anywhere text-soft">
          {workspace?.path ??
            'This chat gets a private folder of its own. Open a project to work on code.'}
        </p>
        <AgentChoices editor={editor} />
      </div>
    </div>
  );
}
