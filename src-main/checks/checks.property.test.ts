import fs from 'node:fs';
import { expect, test } from 'vitest';
import { checker, launchChecked } from '../../testing/checks';
import { sh } from '../../testing/folders';
import { Random } from '../../testing/random';
import { cardsIn, tryApply, turnAt } from '../../testing/undo';

/** The check keeps its own record of the files on which it exits with 0, and exits with 0 when it is stopped. */
const check = `trap 'exit 0' TERM; sleep 0.1; seen=$(cat a b | tr -d '\\n'); sleep 0.1; case $seen in *x*) exit 1;; esac; echo $seen >> ../passed`;

test.for([1, 2])(
  'Passed is shown only for files on which the command exited with 0 (seed %i)',
  { timeout: 120_000 },
  async (seed) => {
    const random = new Random(seed);
    const launched = await launchChecked(
      { check, checkAfterTurn: true },
      { script: 'echo 1 > a; echo 1 > b; touch ../passed' },
    );
    const { scratch, agent } = launched;
    let { main, window } = launched;
    const edit = () =>
      `echo ${random.pick(['1', '1', '1', '2', '2', 'x'])} > ${random.pick(['a', 'b'])}`;
    const steps = {
      edit: () => sh(scratch, edit()),
      check: () => checker(window).ask('runCheck'),
      wait: () => checker(window).settled(),
      stop: () => checker(window).ask('stopCheck'),
      turn(step) {
        agent.on(`turn ${step}`, { command: edit() });
        return window.turn(`turn ${step}`);
      },
      undo: () =>
        cardsIn(window).length > 0 && tryApply(window, turnAt(window, 'undo'), { tick: 'all' }),
      async kill() {
        main = await main.crash();
        window = await main.window(window.editor.id);
        await main.parts.ledger.clean(main.parts.hosts.local);
      },
    };

    for (let step = 0; step < 40; step++) {
      await steps[
        random.pick([
          'edit',
          'edit',
          'check',
          'check',
          'check',
          'wait',
          'wait',
          'wait',
          'turn',
          'turn',
          'undo',
          'stop',
          'kill',
        ])
      ](step);
      if ((await checker(window).status()) !== 'passed') continue;
      const now = sh(scratch, "cat a b | tr -d '\\n'");
      expect(fs.readFileSync(`${scratch.root}/passed`, 'utf8').split('\n')).toContain(now);
    }
    await checker(window).settled();
    sh(scratch, 'echo 1 > a; echo 1 > b');
    expect((await checker(window).run()).status).toBe('passed');
  },
);
