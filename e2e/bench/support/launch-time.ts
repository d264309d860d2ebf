import { warmUp } from './bench';
import type { Contender } from './contenders';
import { interleave } from './figures';

export async function launchTimes(contenders: Contender[]) {
  // Chromium keeps a script's compiled code only from its second run.
  await warmUp([...contenders, ...contenders]);
  return interleave(contenders, 7, (contender) =>
    contender.visit(async (app, launchMs) => {
      await contender.tryComposer(app);
      return launchMs;
    }),
  );
}
