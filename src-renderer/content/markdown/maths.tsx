import katex from 'katex';
import 'katex/dist/katex.min.css';
import { useLayoutEffect, useRef, type ReactNode } from 'react';
import { parseBudget } from './parse-budget';

/** KaTeX's `trust` stays off, so maths cannot add links or images. Invalid maths is shown as source. */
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
      parseBudget.spend(() => katex.render(text, element, { ...options, displayMode: isDisplay }));
    if (parseBudget.hasTimeLeft) return typeset();
    element.textContent = text;
    return parseBudget.defer(typeset);
  }, [text, isDisplay]);
  return (
    <span ref={holder} className={isDisplay ? 'block overflow-x-auto overflow-y-hidden' : ''} />
  );
}
