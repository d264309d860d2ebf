import { test } from '@playwright/test';

export interface Row {
  readonly measure: string;
  readonly unit: 'ms' | 'KB' | 'MB' | '%';
  readonly holdfast: number;
  /** What the target is relative to. It has no value if it was left out of the run. */
  readonly reference?: { readonly name: string; readonly value?: number };
  /** Holdfast may take `ratio` times the reference, plus `plusMs`. */
  readonly target?: { readonly ratio: number; readonly plusMs?: number };
  /** Further figures, by name. */
  readonly beside?: Record<string, number | undefined>;
}

export function report(row: Row) {
  test.info().annotations.push({ type: 'row', description: JSON.stringify(row) });
}

/** By nearest rank. Undefined for a contender that was left out. */
function percentile(share: number, samples?: number[]) {
  if (!samples) return undefined;
  if (samples.length === 0 || !samples.every((sample) => sample > 0)) {
    throw new Error(`These samples cannot be right: [${samples.join(', ')}]`);
  }
  return samples.toSorted((a, b) => a - b)[Math.ceil(share * samples.length) - 1];
}

export const median = (samples?: number[]) => percentile(0.5, samples);
export const p95 = (samples?: number[]) => percentile(0.95, samples);

export function againstFloor(samples: Record<string, number[]>, summary: typeof median) {
  return {
    holdfast: summary(samples.holdfast),
    reference: { name: 'floor', value: summary(samples.floor) },
    beside: { peer: summary(samples.peer) },
  };
}

/** Takes turns, and moves the first turn on each round, so that drift falls on all alike. */
export async function interleave<One extends { name: string }, Sample>(
  contenders: One[],
  rounds: number,
  sample: (contender: One) => Promise<Sample | Sample[]>,
) {
  const samples: Record<string, Sample[]> = {};
  for (let round = 0; round < rounds; round++) {
    for (const index of contenders.keys()) {
      const contender = contenders[(index + round) % contenders.length];
      samples[contender.name] = (samples[contender.name] ?? []).concat(await sample(contender));
    }
  }
  return samples;
}
