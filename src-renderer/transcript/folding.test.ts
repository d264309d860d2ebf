import { expect, test } from 'vitest';
import { emptyToolCall } from '#contract/transcript';
import { rowsOf } from './folding';
import { outputForPeople } from './tool-words';

const tool = { ...emptyToolCall, type: 'tool', status: 'completed' };
const bodies = {
  U: { type: 'user' },
  S: { type: 'user', isSteered: true },
  A: { type: 'assistant' },
  r: { ...tool, kind: 'read' },
  e: { ...tool, kind: 'edit' },
  f: { ...tool, kind: 'read', status: 'failed' },
  n: { ...tool, kind: 'edit', permission: 'rejected' },
  q: { ...tool, kind: 'edit', decision: 'Allow', permission: 'granted' },
  // A steer that was sent while the agent waited for its model, and two replies' parts.
  L: { type: 'user', isSteered: true, waitsForResponse: true },
  1: { type: 'assistant', messageId: '1' },
  2: { type: 'assistant', messageId: '2' },
  3: { type: 'assistant', messageId: '3' },
  t: { type: 'thought' },
  P: { type: 'task', kind: 'plan', status: 'completed', text: '# Harvest\n' },
  p: { ...tool, kind: 'switch_mode', plan: '# Harvest', decision: 'Yes', permission: 'granted' },
  s: { type: 'plan', steps: [{ content: 'Pick', status: 'in_progress' }] },
  d: { type: 'plan', steps: [{ content: 'Pick', status: 'completed' }] },
  N: { type: 'notice' },
  X: { type: 'ending' },
};

/** A letter for each item, `W` for a turn's work and `R` for a run of routine calls. */
function rowsFor(letters, options = {}) {
  const items = [...letters].map((letter, position) => ({
    key: `${position}`,
    position,
    turnId: 't',
    body: bodies[letter],
  }));
  return rowsOf(items, { isRunning: false, choices: new Map(), keptOpen: [], ...options });
}

test.each([
  ['UrreA', {}, 'UWA'],
  ['UreA', {}, 'UreA'],
  ['UArfnqeA', {}, 'UWfnA'],
  ['Ur1S1r2r3rA', {}, 'UWS2A'],
  ['Ur1S12r3rA', {}, 'UWS2A'],
  ['Ur1SS1r2r3rA', {}, 'UWSS2A'],
  ['UrSt1r2rA', {}, 'UWS1A'],
  ['UrL1r2r3rA', {}, 'UWL2A'],
  ['UrLr1r2rA', {}, 'UWL1A'],
  ['UPA', {}, 'UPA'],
  ['UrrPpeA', {}, 'UWpA'],
  ['Use', { isRunning: true, runningTurnId: 't' }, 'Ue'],
  ['Ude', { isRunning: true, runningTurnId: 't' }, 'Ude'],
  ['UseX', {}, 'UseX'],
  ['UrrAe', {}, 'UWA'],
  ['UrSAreA', {}, 'UWSAA'],
  ['UArreAANf', {}, 'UWAANf'],
  ['UrrreX', {}, 'UReX'],
  ['UrrreAUrrre', { isRunning: true }, 'UWAURe'],
  ['UrrreA', { marked: 2 }, 'UWRrrreA'],
  ['UrrreA', { keptOpen: ['t'] }, 'UWReA'],
])('%s with %j is shown as %s', (letters, options, shown) => {
  const letterOf = ({ fold, position }) => (fold ? fold.kind[0].toUpperCase() : letters[position]);
  expect(rowsFor(letters, options).map(letterOf).join('')).toBe(shown);
});

test('the turns of a fork, which share an id, fold apart', () => {
  expect(new Set(rowsFor('UrreAUrreA').map(({ key }) => key)).size).toBe(6);
});

test('a reminder to the model is left out', () => {
  const output = '1 pear\n\n<system-reminder>\nMind Array<T>.\n</system-reminder>\n';
  expect(outputForPeople({ ...bodies.r, output }).trim()).toBe('1 pear');
});
