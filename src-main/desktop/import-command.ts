import fs from 'node:fs';
import { describeLines } from '#contract/transfer';
import { needsLongUpgrade } from '../database/open';
import { describeError } from '../database/storage-failure';
import type { TransferParts } from '../library/transfer/transfer-parts';
import { exitWith } from './launch';

export async function importAndExit(
  open: () => TransferParts & { close(): Promise<void> },
  dataFolder: string,
  path: string,
): Promise<void> {
  // Scripts count the output lines, so line breaks in file names are replaced.
  const print = (to: 1 | 2, line: string): void =>
    void fs.writeSync(to, `${line.replace(/\p{Cc}+/gu, ' ')}\n`);
  try {
    if (needsLongUpgrade(dataFolder)) print(2, 'Upgrading the data folder first…');
    const parts = open();
    const { importSessions } = await import('../library/transfer/import');
    const results = await importSessions(parts, [path]);
    await parts.close();

    for (const result of results) {
      if (result.outcome !== 'imported') print(1, `${result.file}: ${result.reason}`);
      else if (result.damagedLines.length > 0) {
        print(2, `${result.file}: ${describeLines(result.damagedLines, Infinity)}`);
      }
    }
    const refused = results.filter(({ outcome }) => outcome !== 'imported').length;
    print(1, `${results.length - refused} imported, ${refused} refused`);
    exitWith(refused > 0 ? 1 : 0);
  } catch (error) {
    exitWith(
      1,
      `Holdfast’s database cannot be read, so nothing was imported. ${describeError(error)}`,
    );
  }
}
