import os from 'node:os';
import type { Reporter, TestCase, TestResult } from '@playwright/test/reporter';
import type { Row } from './figures';

const heading = ['Measure', 'Holdfast', 'Reference', 'Ratio', 'Target', 'Result', 'Beside it'];

function cellsOf({ measure, unit, holdfast, reference, target, beside = {} }: Row): string[] {
  const figure = (value: number) => `${value.toFixed(value < 100 ? 1 : 0)} ${unit}`;
  const others = Object.entries(beside)
    .map(([name, value]) => `${name} ${figure(value)}`)
    .join(', ');
  const aim = target
    ? `≤ ${target.ratio}${target.plusMs ? `, plus ${Math.round(target.plusMs)} ms` : ''}`
    : '';
  if (!reference?.value) {
    return [measure, figure(holdfast), '', '', aim, target ? 'not compared' : '', others];
  }

  const isMet = target && holdfast <= reference.value * target.ratio + (target.plusMs ?? 0);
  return [
    measure,
    figure(holdfast),
    `${reference.name} ${figure(reference.value)}`,
    (holdfast / reference.value).toFixed(2),
    aim,
    target ? (isMet ? 'met' : 'missed') : '',
    others,
  ];
}

/** Prints the rows of the measures that worked as one Markdown table. */
export default class TableReporter implements Reporter {
  readonly #rows: Row[] = [];

  onTestEnd(_: TestCase, { status, annotations }: TestResult) {
    if (status !== 'passed') return;
    const rows = annotations.filter(({ type }) => type === 'row');
    this.#rows.push(...rows.map(({ description }) => JSON.parse(description)));
  }

  onEnd() {
    const lines = [heading, heading.map(() => '---'), ...this.#rows.map(cellsOf)];
    const gigabytes = Math.round(os.totalmem() / 2 ** 30);
    console.log(`\n${lines.map((cells) => `| ${cells.join(' | ')} |`).join('\n')}\n`);
    console.log(`${os.availableParallelism()} cores of ${os.cpus()[0].model}, ${gigabytes} GB`);
  }
}
