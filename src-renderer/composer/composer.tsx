import { isBlank, isShellCommand, shellCommandOf } from '#contract/draft';
import { standaloneWorkspaceId } from '#contract/session';
import { ArrowUp, ListPlus, Square, Terminal } from 'lucide-react';
import { Fragment, type MouseEvent, type ReactNode } from 'react';
import { useStore } from 'zustand';
import { ownCommandIn, type OwnCommand } from '#contract/own-commands';
import { useStoreOf } from '../base/use-store-of';
import { Library } from '../library/library';
import { useSetup } from '../library/use-library';
import { Navigation } from '../navigation/navigation';
import { RunInTerminalButton } from '../terminal/terminal-button';
import { Terminals } from '../terminal/terminals';
import { IconButton } from '../ui/button';
import { composerId, focusComposer } from '../ui/composer-focus';
import { altEnter, withModifier } from '../ui/keys';
import { canStop } from '../ui/status';
import { AttachButton } from './attach-button';
import { DraftActions } from './draft-actions';
import { DraftAttachments } from './draft-attachments';
import type { DraftEditor } from './draft-editor';
import { DraftNotices } from './draft-notices';
import { InstallOffer } from './install-offer';
import { MessageField } from './message-field';
import { ProfilePickers } from './pickers/profile-pickers';
import { useIsClosing } from './use-is-closing';
import { useProfile } from './use-profile';
import { WorksIn } from './works-in';

interface ComposerProps {
  readonly editor: DraftEditor;
  readonly onStop: () => void;
  readonly onCommand: (id: OwnCommand['id']) => void;
  /** Returns true if the text is a question aside, which must not be sent. */
  readonly takeAside: () => boolean;
  readonly arePermissionsPending: boolean;
  readonly canSteer: boolean;
  /** While a request waits, the Composer shrinks to one line to leave room for it. */
  readonly isCompact: boolean;
  /** Set while the message is to be the reason for rejecting a request. */
  readonly rejecting: { readonly askId: string; readonly cancel: () => void } | null;
}

export function Composer({
  editor,
  onStop,
  onCommand,
  takeAside,
  arePermissionsPending,
  canSteer,
  isCompact,
  rejecting,
}: ComposerProps): ReactNode {
  const library = useStoreOf(Library);
  const navigation = useStoreOf(Navigation);
  const terminals = useStoreOf(Terminals);
  const { sendKey } = useSetup();
  const arrivals = useStore(navigation.state, (state) => state.arrivals);
  const sessionId = useStore(editor.state, ({ stored }) => stored.sessionId);
  const beginsInProject = useStore(
    editor.state,
    ({ stored }) => !stored.sessionId && stored.workspaceId !== standaloneWorkspaceId,
  );
  const isEmpty = useStore(editor.state, ({ content }) => isBlank(content));
  const isShell = useStore(editor.state, ({ content }) => isShellCommand(content.text));
  const isRunning = useStore(library.state, ({ sessions }) =>
    canStop(sessions.get(sessionId ?? '')?.status),
  );
  const isClosing = useIsClosing();
  const { agent } = useProfile(editor);

  const send = (steers = false): void => {
    if (takeAside()) return;
    const own = ownCommandIn(editor.content.text, agent);
    if (!own) return editor.send(rejecting ? { rejects: rejecting.askId } : { steers });
    editor.edit({ text: '', caret: 0 });
    onCommand(own.id);
  };
  const runInTerminal = async (): Promise<void> => {
    const { text } = editor.content;
    const line = shellCommandOf(text).trim();
    const hasOpened = line && (await terminals.runLine(line));
    if (hasOpened && editor.content.text === text) editor.edit({ text: '', caret: 0 });
  };
  const whileRunning = canSteer
    ? `Queue a follow-up, or steer with ${altEnter}`
    : 'Queue a follow-up';
  const placeholder = isRunning
    ? whileRunning
    : 'Describe a task. @ for files, / for commands, ! for the shell';

  /** Moves the focus to the Composer, for a button that its own click disables or removes. */
  const refocusing = (act: () => unknown) => ({
    onMouseDown: (event: MouseEvent): void => event.preventDefault(),
    onClick(): void {
      act();
      focusComposer();
    },
  });

  return (
    <div className="shrink-0 space-y-2" inert={isClosing}>
      <DraftNotices editor={editor} />
      {!isShell && <InstallOffer key={editor.id} editor={editor} />}
      {beginsInProject && <WorksIn editor={editor} />}
      <div
        data-compact={isCompact || undefined}
        className="relative flex flex-wrap items-end rounded-xl border border-edge bg-card shadow-card has-[textarea:focus]:border-accent"
      >
        {arrivals > 1 && !sessionId && (
          <div
            key={arrivals}
            className="pointer-events-none absolute inset-0 animate-arrive rounded-xl opacity-0 ring-4 ring-accent/35"
          />
        )}
        <Fragment key={editor.id}>
          <DraftAttachments editor={editor} label="Attachments" />
          <MessageField
            id={composerId}
            label="Message"
            editor={editor}
            focusKey={arrivals}
            isMonospace={isShell}
            placeholder={rejecting ? 'Say why, or what to do instead' : placeholder}
            onSubmit={send}
            onEscape={rejecting?.cancel}
          />
        </Fragment>
        {/* Everything is in one row that wraps, so that the order is the same at every width. */}
        <div className="flex w-full flex-wrap items-center gap-0.5 px-2 pb-2 in-data-compact:ml-auto in-data-compact:w-auto in-data-compact:py-1.5">
          <div data-actions="Composer" className="contents">
            <AttachButton editor={editor} />
            {isShell ? (
              <>
                <span className="flex h-7 items-center gap-1.5 px-2 text-accent">
                  <Terminal /> Runs as a shell command
                </span>
                <RunInTerminalButton look="quiet" onClick={runInTerminal} />
              </>
            ) : (
              <ProfilePickers editor={editor} arePermissionsPending={arePermissionsPending} />
            )}
          </div>
          <div className="ml-auto flex gap-1">
            <div data-actions="Composer" className="contents">
              {!isEmpty && <DraftActions editor={editor} />}
            </div>
            {/* Stop does not replace Send, or a double click on Send would stop the turn. */}
            {isRunning && (
              <IconButton
                icon={Square}
                label="Stop"
                title="Stop (Esc)"
                look="plain"
                className="[&_svg]:size-3 [&_svg]:fill-current"
                {...refocusing(onStop)}
              />
            )}
            <IconButton
              icon={isRunning ? ListPlus : ArrowUp}
              label="Send"
              title={`${isRunning && !rejecting ? 'Queue' : 'Send'} (${sendKey === 'enter' ? 'Enter' : withModifier('Enter')})`}
              look="primary"
              disabled={isEmpty}
              {...refocusing(() => send())}
            />
          </div>
        </div>
      </div>
    </div>
  );
}
