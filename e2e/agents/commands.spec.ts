import fs from 'node:fs';
import path from 'node:path';
import { sh } from '../../testing/folders';
import { png } from '../../testing/png';
import { configurations } from './support/configurations';
import { expect, test } from './support/real-agent';

const task = 'Sort the lines of';
const typed = '/tidy a.txt';

/** For each agent, the file under the home folder that defines a command, and the mark for its arguments. */
const commands = [
  { id: 'claude', file: '.claude/commands/tidy.md', mark: '$ARGUMENTS', message: typed },
  { id: 'codex', file: '.codex/skills/tidy/SKILL.md', mark: 'a.txt', message: '/$tidy' },
  { id: 'codex', message: `/review ${task} a.txt` },
  { id: 'pi', file: '.pi/agent/prompts/tidy.md', mark: 'a.txt $@', message: '/tidy' },
  { id: 'opencode', file: '.config/opencode/command/tidy.md', mark: '$ARGUMENTS', message: typed },
  { id: 'qwen', file: '.qwen/commands/tidy.md', mark: '{{args}}', message: typed },
];

/** OpenCode would run the part in backticks if this text became a command's arguments. */
const notes = 'pears "ripe"\n    indented !`touch ran`';

async function attach(app, ...files: string[]) {
  for (const file of files) {
    await app.page.locator('input[type=file]').setInputFiles(file);
    await expect(app.attachments.last()).toContainText(path.basename(file));
  }
}

/** What the model was told, followed by the contents of each file that it was given a path to. */
function withFilesRead(said: string): string {
  const paths = [...said.matchAll(/<attachment [^>]*path="?([^">]*?)"? \/>/g)];
  return [said, ...paths.map(([, file]) => fs.readFileSync(file, 'latin1'))].join('\n');
}

for (const { id, file, mark, message } of commands) {
  const [name] = message.split(' ');
  test(`${configurations[id].name} runs ${name} with files and comments, and is briefed afterwards`, async ({
    install,
    model,
    holdfast,
    scratch,
  }) => {
    const agent = install(id);
    if (file) {
      const definition = path.join(scratch.home, file);
      fs.mkdirSync(path.dirname(definition), { recursive: true });
      fs.writeFileSync(definition, `---\nname: tidy\ndescription: Tidy\n---\n${task} ${mark}`);
    }
    sh(scratch, 'git init -q');
    const app = await holdfast.openProject();
    // This gives the agent something to be briefed on, before it has ever reported its commands.
    await app.send('!echo missed-$((6 * 7)) | tee a.txt');
    await expect(app.changes).toContainText('a.txt');

    await app.button('Changes').click();
    await app.button('Comment on line 1').click();
    await app.page.keyboard.type('Why so short?');
    await attach(
      app,
      scratch.write('notes.txt', notes),
      scratch.write('orchard/own file.txt', 'quinces'),
      scratch.write('tree.png', png(8, 8)),
    );
    model.on(`${task} a.txt`, { say: 'They are sorted.' });
    await app.send(message);
    await expect.poll(() => model.timesAsked(`${task} a.txt`)).toBeGreaterThan(0);
    await expect(app.status).toHaveText('Idle');

    const given = withFilesRead(model.request(`${task} a.txt`).user);
    for (const text of [notes, 'quinces', 'Why so short?']) expect(given).toContain(text);
    expect(given + JSON.stringify(model.rawRequest(task))).toMatch(/IHDR|image\/png/);
    expect(fs.existsSync(path.join(scratch.project, 'ran'))).toBe(false);

    await agent.reply(app, 'What did I run?', 'An echo.');
    expect(model.request('What did I run?').user).toContain('$ echo missed-$((6 * 7))');
  });
}

for (const [id, command, answer] of [
  ['claude', '/context', 'Context Usage'],
  ['codex', '/status', 'Model:'],
  ['pi', '/session', 'Messages:'],
  ['qwen', '/status', 'Qwen Code v'],
  ['gemini', '/about', 'Version'],
]) {
  test(`${configurations[id].name} answers ${command} itself, although files are attached`, async ({
    install,
    model,
    holdfast,
    scratch,
  }) => {
    install(id);
    const app = await holdfast.openProject();
    await attach(app, scratch.write('notes.txt', notes), scratch.write('tree.png', png(8, 8)));
    model.on(command, { say: 'The model was asked.' });
    await app.send(command);
    await expect(app.transcript).toContainText(answer);
    await expect(app.status).toHaveText('Idle');
    await app.transcript.press('Home');
    await expect(app.transcript).toContainText('takes no attachments');
    expect(model.timesAsked(command)).toBe(0);
  });
}
