const [minute, hour, day] = [60_000, 3_600_000, 86_400_000];

/** Such as `2m 10s`. */
export function describeDuration(ms: number): string {
  const [hours, minutes, seconds] = [ms / hour, (ms % hour) / minute, (ms % minute) / 1000].map(
    Math.floor,
  );
  if (ms >= hour) return `${hours}h ${minutes}m`;
  return ms >= minute ? `${minutes}m ${seconds}s` : `${Math.max(0, seconds ?? 0)}s`;
}

export function describeAge(at: number, now: number): string {
  const ms = now - at;
  if (ms < minute) return 'now';
  if (ms < day) return ms < hour ? `${Math.floor(ms / minute)}m` : `${Math.floor(ms / hour)}h`;
  return ms < 365 * day ? `${Math.floor(ms / day)}d` : `${Math.floor(ms / (365 * day))}y`;
}
