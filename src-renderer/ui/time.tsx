import type { ReactNode } from 'react';
import { describeTime } from '#contract/describe-time';
import { everySecond, useNow } from './ticker';
import { describeDuration } from './times';

/** CSS draws the text, so that copying or searching a message does not include the time. */
export function Time({ at }: { at: number | null | undefined }): ReactNode {
  if (!at) return null;
  return (
    <time
      dateTime={new Date(at).toISOString()}
      data-text={describeTime(at)}
      className="flex h-7 shrink-0 items-center px-1.5 text-xs text-soft tabular-nums before:content-[attr(data-text)]"
    />
  );
}

export function Elapsed({ since }: { since: number }): ReactNode {
  return <span className="tabular-nums">{describeDuration(useNow(everySecond) - since)}</span>;
}
