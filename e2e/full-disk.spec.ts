import { test as base, expect, type Launcher } from './support/app';
import { png } from '../testing/png';
import { isAlive } from '../testing/scratch';
import { SmallDisk } from './support/small-disk';

const test = base.extend<{ disk: SmallDisk }>({
  disk: async ({ scratch, holdfast }, use) => {
    const disk = await SmallDisk.mount(scratch);
    holdfast.executable = disk.electron;
    await use(disk);
  },
});

test('on a full disk nothing is sent or lost, and all goes on once there is room', async ({
  holdfast,
  disk,
  agent,
}) => {
  const app = await holdfast.openProject();
  await app.turn('before');
  disk.fill();

  await app.send('precious');
  await expect(app.page.getByRole('alert')).toContainText('not saved. The disk is full.');
  await expect(app.message).toHaveValue('precious');
  const screenshot = png(300, 200);
  await app.message.evaluate(
    (field, bytes) => {
      const [text, image] = [new DataTransfer(), new DataTransfer()];
      text.setData('text/plain', 'a long paste '.repeat(1000));
      image.items.add(new File([new Uint8Array(bytes)], 'image.png'));
      for (const clipboardData of [text, image]) {
        field.dispatchEvent(new ClipboardEvent('paste', { clipboardData, bubbles: true }));
      }
    },
    [...screenshot],
  );
  await expect(app.attachments).toHaveText([/Reading/, /Reading/]);
  expect(agent.texts).toEqual(['before']);

  disk.makeRoom();
  await expect(app.attachments).toHaveText([/Text · 13 KB/, /Image/]);
  await expect(app.page.getByRole('alert')).toHaveCount(0);
  await app.kill();

  const again = await holdfast.open();
  await expect(again.message).toHaveValue('precious');
  await again.message.press('Enter');
  await expect(again.transcript).toContainText('echo: precious');
  expect(agent.texts).toEqual(['before', 'precious']);
  const [, paste, image] = agent.prompts[1].prompt;
  expect(paste.text).toContain('a long paste '.repeat(1000));
  expect(image.data).toBe(screenshot.toString('base64'));
});

test('a disk that fills in mid-turn stops the turn and its tool, and keeps the output', async ({
  holdfast,
  disk,
  scratch,
  agent,
}) => {
  const steps = [{ run: scratch.stubbornTool() }, { say: 'stored, ' }, { gate: 'full' }];
  agent.on('work', ...steps, { say: 'and not yet stored' }, { untilCancelled: true });
  const app = await holdfast.openProject();
  await app.send('work');
  await expect(app.transcript).toContainText('stored, ');
  await expect.poll(() => scratch.pidIn('tool-child.pid')).toBeTruthy();
  await app.send('queued');
  await expect(app.queue).toContainText('queued');

  disk.fill();
  agent.open('full');
  await expect(app.status).toHaveText('Failed');
  expect(isAlive(scratch.pidIn('tool-child.pid'))).toBe(false);

  disk.makeRoom();
  await expect(app.transcript).toContainText('stored, and not yet stored');
  await expect(app.transcript).toContainText('could not be saved. The disk is full.');
  expect(agent.texts).toEqual(['work']);
  await app.queue.getByRole('button', { name: 'Continue' }).click();
  await expect(app.transcript).toContainText('echo: queued');
});

/** A launch that is refused says why on stderr, as well as in a dialog. */
async function expectRefusal(holdfast: Launcher, cause: string) {
  const refused = holdfast.run();
  await expect.poll(() => refused.stderr).toContain(cause);
  refused.child.kill('SIGKILL');
  await refused.code;
}

test('a launch on a full disk or a read-only folder is refused, and harms nothing', async ({
  holdfast,
  disk,
}) => {
  const app = await holdfast.openProject();
  await app.message.fill('precious');
  await app.electron.close();

  await expect(() => disk.remount('ro')).toPass();
  await expectRefusal(holdfast, 'The data folder is read-only.');
  disk.remount('rw');
  disk.fill();
  await expectRefusal(holdfast, 'The disk is full');
  disk.makeRoom();

  const again = await holdfast.open();
  await expect(again.message).toHaveValue('precious');
});
