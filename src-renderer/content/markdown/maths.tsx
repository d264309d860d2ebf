import katex from 'katex';
import 'katex/dist/katex.min.css';
import { useLayoutEffect, useRef, type ReactNode } from 'react';
import { parsingTime } from './parse-budget';

/** Untrusted, so it makes no link and loads no image. What it cannot read is shown as it was written. */
const options = { throwOnError: false, strict: false, maxSize: 20, errorColor: 'inherit' };

export default function Maths({
  text,
  isDisplay,
}: {
  text: string;
  isDisplay: boolean;
}): ReactNode {
  const holder = useRef<HTMLSpanElement>(null);
  useLayoutEffect(() => {
    const element = holder.current;
    if (!element) return;
    const typeset = (): void =>
      parsingTime.spend(() => katex.render(text, element, { ...options, displayMode: isDisplay }));
    if (parsingTime.isLeft) return typeset();
    element.textContent = text;
    return parsingTime.await(typeset);
  }, [text, isDisplay]);
  return (
    <span ref={holder} className={isDisplay ? 'block overflow-x-auto overflow-y-hidden' : ''} />
  );
}
