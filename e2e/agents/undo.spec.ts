import { commitAll, contentsOf, sh } from '../../testing/folders';
import { configurations } from './support/configurations';
import { expect, test } from './support/real-agent';

const forking = ['claude', 'codex'];

for (const [id, { name, read, edit, shell }] of Object.entries(configurations)) {
  test(`${name}’s edit and command are undone, and it forgets what is rewound`, async ({
    install,
    holdfast,
    scratch,
    model,
  }) => {
    const agent = install(id, { permissionMode: 'allow' });
    const file = scratch.write('orchard/fruit.txt', 'pear\n');
    sh(scratch, commitAll);
    const before = contentsOf(scratch.project);
    const app = await holdfast.openProject();
    await agent.call(app, 'Read the fruit', read(file));
    await agent.call(app, 'Change the fruit', edit(file, 'pear', 'plum'));
    await expect(app.changes).toHaveText([/fruit\.txt\+1−1/]);
    await app.confirm(app.changes, 'Undo');
    expect(contentsOf(scratch.project)).toEqual(before);

    await agent.call(app, 'Plant a quince', shell('touch quince'));
    await expect(app.changes.last()).toContainText('quince');
    await app.confirm(app.changes.last(), 'Undo');
    expect(contentsOf(scratch.project)).toEqual(before);
    await app.confirm(app.changes.last(), 'Redo');

    await app.confirm(app.sent('Plant a quince'), 'Rewind');
    expect(contentsOf(scratch.project)).toEqual(before);
    await expect(app.message).toHaveValue('Plant a quince');
    await agent.reply(app, 'Name a tree', 'A medlar.');
    const request = JSON.stringify(model.rawRequest('Name a tree'));
    expect(request).toMatch(/Read the fruit.*Change the fruit.*undid/s);
    expect(request).not.toContain('quince');
    expect(request.includes('This is the session so far')).toBe(!forking.includes(id));

    await agent.reply(app, 'Name a shrub', 'A gooseberry.');
    await app.confirm(app.sent('Name a shrub'), 'Rewind');
    await agent.reply(app, 'Name a vine', 'A hop.');
    const second = JSON.stringify(model.rawRequest('Name a vine'));
    expect(second).toMatch(/Change the fruit.*A medlar/s);
    expect(second).not.toMatch(/quince|gooseberry|Name a shrub/);
  });
}
