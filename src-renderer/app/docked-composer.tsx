import type { ReactNode } from 'react';
import { useStore } from 'zustand';
import { Asides } from '../aside/asides';
import { Answers } from '../asks/answers';
import { useStoreOf } from '../base/use-store-of';
import { Composer } from '../composer/composer';
import type { DraftEditor } from '../composer/draft-editor';
import { useProfile } from '../composer/use-profile';
import { TurnControls } from '../operations/turn-controls';
import { Undoing } from '../undo/undoing';
import { TranscriptStore } from '../transcript/transcript-store';

export function DockedComposer({ editor }: { editor: DraftEditor }): ReactNode {
  const turns = useStoreOf(TurnControls);
  const answers = useStoreOf(Answers);
  const asides = useStoreOf(Asides);
  const { agent } = useProfile(editor);
  const undoing = useStoreOf(Undoing);
  const { state } = useStoreOf(TranscriptStore);
  const arePermissionsPending = useStore(
    state,
    ({ activity }) => activity?.arePermissionsPending ?? false,
  );
  const canSteer = useStore(state, ({ activity }) => !!activity?.steerableAgent);
  const shownAskId = useStore(state, ({ activity }) => activity?.asks[0]?.id);
  const askId = useStore(answers.state, ({ explaining }) => explaining);

  return (
    <Composer
      editor={editor}
      arePermissionsPending={arePermissionsPending}
      canSteer={canSteer}
      isCompact={shownAskId !== undefined}
      rejecting={askId === shownAskId ? { askId, cancel: () => answers.explain(null) } : null}
      onCommand={(kind) => undoing.propose({ kind })}
      takeAside={() => asides.takeFrom(editor, agent)}
      onStop={() => void turns.stop(editor)}
    />
  );
}
