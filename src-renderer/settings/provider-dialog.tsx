import type { ReactNode } from 'react';
import { flushSync } from 'react-dom';
import { builtinAgentId } from '#contract/profile';
import { focusComposer } from '../ui/composer-focus';
import { Dialog } from '../ui/dialog';
import { useStores } from '../use-stores';
import { ProviderSetup } from './provider-setup';
import { useSettingsView } from './use-settings';

/** The short way from an empty page to the built-in agent. */
export default function ProviderDialog({ presetId }: { presetId: string }): ReactNode {
  const { overlays, navigation } = useStores();
  const view = useSettingsView();
  const chooseForDraft = (model: string): void => {
    const { editor } = navigation;
    const profile = { agent: builtinAgentId, model, mode: null, effort: null };
    editor?.edit({ profile: { ...editor.content.profile, ...profile } });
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
