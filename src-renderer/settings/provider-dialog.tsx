import type { ReactNode } from 'react';
import { flushSync } from 'react-dom';
import { builtinAgentId } from '#contract/profile';
import { useStoreOf } from '../base/use-store-of';
import { useShownEditor } from '../composer/use-shown-editor';
import { Overlays } from '../navigation/overlays';
import { focusComposer } from '../ui/composer-focus';
import { Dialog } from '../ui/dialog';
import { ProviderSetup } from './provider-setup';
import { useSettingsView } from './use-settings';

/** Connects a model provider, and selects the built-in agent for the shown draft. */
export default function ProviderDialog({ presetId }: { presetId: string }): ReactNode {
  const overlays = useStoreOf(Overlays);
  const editor = useShownEditor();
  const view = useSettingsView();
  const chooseForDraft = (model: string): void => {
    const profile = { agent: builtinAgentId, model, mode: null, effort: null };
    editor.edit({ profile: { ...editor.content.profile, ...profile } });
    flushSync(overlays.close);
    focusComposer();
  };

  return (
    view && (
      <Dialog title="Connect a model" width="w-130" onClose={overlays.close}>
        <ProviderSetup view={view} presetId={presetId} onDone={chooseForDraft} />
      </Dialog>
    )
  );
}
