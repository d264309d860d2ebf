import { expect, test } from 'vitest';
import { launchBuiltin } from '../../../testing/builtin';
import { sh } from '../../../testing/folders';
import { until } from '../../../testing/in-process';
import { launchRemote } from '../../../testing/remote';

const shop = 'orchard/packages/shop';

/** Opens a subfolder of a repository that has instructions and skills at several levels. */
async function launchInSubfolder(place: string) {
  const { main, scratch, server } = await launchBuiltin({ settings: { permissionMode: 'ask' } });
  const files = {
    'AGENTS.md': 'Outside the repository.',
    'orchard/AGENTS.md': 'Prices are whole cents.',
    'orchard/packages/AGENTS.md': 'Packages share nothing.',
    [`${shop}/AGENTS.md`]: 'The shop uses tabs.',
    'orchard/.agents/skills/release/SKILL.md':
      '---\r\nname: release\r\ndescription: >-\r\n  Cut a release:\r\n  tag it\r\n---\r\nTag $ARGUMENTS.',
    'orchard/.agents/skills/release/steps.md': 'First bump the version.',
    'orchard/.agents/skills/tidy/SKILL.md': 'The repository’s way.',
    'orchard/.agents/skills/LICENSE': 'A file, not a skill.',
    'orchard/.agents/skills/undo/SKILL.md': 'Holdfast runs this command itself.',
    'orchard/.claude/skills/lore/SKILL.md': '---\nuser-invocable: false\n---\nFor the model only.',
    'orchard/kept/tidy/SKILL.md': '---\ndescription: "Sort lines"\n---\nThe shop’s way.',
  };
  for (const [path, text] of Object.entries(files)) scratch.write(path, text);
  sh(
    scratch,
    'git init -q; cd packages/shop; mkdir -p .claude/skills; ln -s ../../../../kept/tidy .claude/skills',
  );
  const folder = `${scratch.root}/${shop}`;
  if (place === 'over SSH') return { server, ...(await launchRemote(main, folder)) };
  const { id } = await main.parts.workspaces.openProject(folder);
  const draft = main.parts.drafts.active({ workspaceId: id, sessionId: null });
  return { server, scratch, window: await main.window(draft.id) };
}

test.for(['locally', 'over SSH'])(
  'a subfolder gets the instructions and skills from the repository’s root down, %s',
  async (place) => {
    const { server, scratch, window } = await launchInSubfolder(place);
    expect(await window.stores.drafting.listCommands(window.editor, 'builtin')).toMatchObject([
      { name: 'compact' },
      { name: 'release', description: 'Cut a release: tag it' },
      { name: 'tidy', description: 'Sort lines' },
    ]);

    const path = `${scratch.project}/.agents/skills/release/steps.md`;
    server.reply({ call: 'read', input: { path } });
    await window.turn('/release v2 $&');
    expect(server.said('system')[0]).toMatch(/whole cents[^]*share nothing[^]*uses tabs/);
    expect(server.said('system')[0]).not.toContain('Outside');
    expect(server.said('user')[0]).toContain('\n\nTag v2 $&.\n</skill>');
    expect(server.said('tool')).toEqual([expect.stringContaining('First bump the version.')]);
    expect(window.texts('user')).toEqual(['/release v2 $&']);
  },
);

test('a skill comes with a briefing, can be steered, and leaves other slashes alone', async () => {
  const { server, window } = await launchInSubfolder('locally');
  await window.turn('!echo missed');
  const released = Promise.withResolvers();
  server.reply({ text: 'Slowly' }, () => released.promise);
  await window.send('/release');
  await until(() => window.texts('assistant').includes('Slowly'));
  expect(server.said('user').join()).toMatch(/\$ echo missed[^]*Tag \./);

  await window.send('/tidy', { steers: true });
  released.resolve();
  await window.quiet();
  expect(server.said('user').join()).toContain('The shop’s way.');

  await window.turn('/lore is hidden');
  expect(server.said('user').at(-1)).toBe('/lore is hidden');
});
