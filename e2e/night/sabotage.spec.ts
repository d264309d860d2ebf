// Spoils a real night, to show that the evidence is collected well enough for the judge to see it.
import { spawn } from 'node:child_process';
import fs from 'node:fs';
import { expect, test } from '../support/app';
import { judge } from './judge';
import { runNight } from './night';
import { steps, type PlannedSession } from './plan';

const calm = (name: string): PlannedSession => ({
  name,
  agent: 'builtin',
  mishaps: [],
  tasks: steps,
});

test('the judge sees each rule broken in a real night', async ({ holdfast, scratch }) => {
  const plan: PlannedSession[] = [
    calm('quince'),
    calm('medlar'),
    calm('damson'),
    // No check is sent back in this session, so this refusal never comes.
    { ...calm('walnut'), mishaps: [{ kind: 'refusal', at: 'fix-1', status: 529, times: 1 }] },
  ];
  const evidence = await runNight(holdfast, plan, {
    queues: {
      quince: ['step-1', 'step-2', 'step-2', 'step-3'],
      medlar: ['step-1', 'step-3', 'step-2'],
    },
    colleaguesFile: 'fence.rotten',
    beforeMorning(project) {
      fs.writeFileSync(`${project.worktreeOf('damson')}/stray`, '');
      // The scratch home marks this process as the test's own, so the fixture ends it.
      spawn('sleep', ['3599'], { env: scratch.environment, stdio: 'ignore' });
    },
  });

  // A row learns of the stray file when the window gets the focus, which may be after the row is read.
  const findings = judge(plan, evidence).filter(({ text }) => !text.startsWith('Its row says'));
  expect(findings.map(({ rule, about, text }) => `${rule}, ${about}: ${text}`)).toEqual([
    'order, quince: The model was asked step-1, step-2, step-2, not step-1, step-2, step-3.',
    'order, quince: Its commands ran as quince-step-1, quince-step-2, quince-step-2, quince-step-3.',
    'order, medlar: The model was asked step-1, step-3, not step-1, step-2, step-3.',
    'order, medlar: Its commands ran as medlar-step-1, medlar-step-3, medlar-step-2.',
    'ending, damson: It shows Idle, Changed since, and the queue “”.',
    'writes, damson: No turn’s card names stray.',
    'mishaps, walnut: The refusal at fix-1 never came.',
    'landing, night: Main lacks damson-step-1, damson-step-2, damson-step-3, stray.',
    'landing, night: The check fails on main.',
    'processes, night: “sleep 3599” outlived the app.',
  ]);
});
