let formats: Record<'today' | 'earlier', Intl.DateTimeFormat> | undefined;

/** The time of day, with its date unless that is today's. */
export function describeTime(at: number): string {
  const time = { hour: 'numeric', minute: '2-digit' } as const;
  formats ??= {
    today: new Intl.DateTimeFormat(undefined, time),
    earlier: new Intl.DateTimeFormat(undefined, { ...time, month: 'short', day: 'numeric' }),
  };
  const isToday = new Date(at).toDateString() === new Date().toDateString();
  return formats[isToday ? 'today' : 'earlier'].format(at);
}
