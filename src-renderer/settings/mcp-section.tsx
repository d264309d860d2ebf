import { useState, type ReactNode } from 'react';
import type { McpTest, ProgramView, SettingsView } from '#contract/settings';
import { useStoreOf } from '../base/use-store-of';
import { counted } from '#contract/amounts';
import { Button } from '../ui/button';
import { Callout } from '../ui/callout';
import { Spinner } from '../ui/status';
import { ProgramForm } from './program-form';
import { ProgramRow } from './program-row';
import { SettingsStore } from './settings-store';
import { useSettingsForm } from './use-settings';

export function McpSection({ view }: { view: SettingsView }): ReactNode {
  return (
    <>
      <p className="text-soft">
        MCP servers give an agent more tools. The Composer turns each on or off.
      </p>
      <ul aria-label="MCP servers" className="divide-y rounded-lg border empty:hidden">
        {view.mcpServers.map((server) => (
          <ServerRow key={server.id} server={server} hasKeyStore={view.hasKeyStore} />
        ))}
      </ul>
      <ProgramForm setting="mcpServers" taken={view.mcpServers} />
    </>
  );
}

function ServerRow({
  server,
  hasKeyStore,
}: {
  server: ProgramView;
  hasKeyStore: boolean;
}): ReactNode {
  const settings = useStoreOf(SettingsStore);
  const { make, set, problem, isBusy } = useSettingsForm();
  const [result, setResult] = useState<McpTest>();
  const { id, commandOrUrl, isDisabled, isSignedIn } = server;

  async function test(): Promise<void> {
    setResult(undefined);
    setResult(await make(settings.testMcpServer(id)));
  }
  async function signIn(): Promise<void> {
    if ((await make(settings.signInToMcpServer(id))) !== undefined) await test();
  }
  async function signOut(): Promise<void> {
    setResult(undefined);
    await make(settings.signOutOfMcpServer(id));
  }
  async function remove(): Promise<void> {
    if (isSignedIn) await signOut();
    await set(['mcpServers', id]);
  }

  const signInButton = (
    <Button look="primary" onClick={() => void signIn()}>
      Sign in
    </Button>
  );
  const below = (
    <>
      {problem}
      {result && 'tools' in result && <Tools {...result} />}
      {result && 'needsSignIn' in result && (
        <Callout tone="warning" actions={signInButton}>
          This server needs you to sign in, which opens your browser.
          {!hasKeyStore &&
            ' This system has no key store, so that lasts only until Holdfast quits.'}
        </Callout>
      )}
    </>
  );
  return (
    <ProgramRow name={id} detail={commandOrUrl} below={below}>
      {isBusy && <Spinner />}
      {isDisabled && (
        <Button onClick={() => void set(['mcpServers', id, 'disabled'])}>Turn on</Button>
      )}
      {isSignedIn && <Button onClick={() => void signOut()}>Sign out</Button>}
      <Button onClick={() => void test()}>Test</Button>
      <Button onClick={() => void remove()}>Remove</Button>
    </ProgramRow>
  );
}

function Tools({ tools, problems }: Extract<McpTest, { tools: unknown }>): ReactNode {
  return (
    <>
      <p role="status" className="text-good">
        It works, and has {counted(tools.length, 'tool')}.
      </p>
      {problems.length > 0 && <Callout tone="warning">{problems.join(' ')}</Callout>}
      <ul aria-label="Tools" className="flex flex-wrap gap-1.5 empty:hidden">
        {tools.map(({ id, description }) => (
          <li
            key={id}
            title={description ?? undefined}
            className="truncate rounded-md bg-well px-2 py-0.5 font-mono text-xs"
          >
            {id}
          </li>
        ))}
      </ul>
    </>
  );
}
