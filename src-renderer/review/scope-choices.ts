import type { Scope } from '#contract/review';

/** The scopes that the Changes tab always offers. `base` is the branch that the current one is compared with. */
export function scopeChoices(base?: string | null): { name: string; scope: Scope }[] {
  return [
    { name: 'Last turn', scope: { kind: 'turn' } },
    { name: 'This session', scope: { kind: 'session' } },
    { name: 'Since I looked', scope: { kind: 'viewed' } },
    { name: 'Uncommitted', scope: { kind: 'uncommitted' } },
    { name: base ? `Branch, against ${base}` : 'Branch', scope: { kind: 'branch' } },
  ];
}
