import { useEffect, useRef, useState, type ReactNode } from 'react';
import { useStore } from 'zustand';
import { deviceWidths } from '#contract/preview';
import { unlessOutdated } from '../base/unless-outdated';
import { useStoreOf } from '../base/use-store-of';
import { Preview } from './preview';
import { useIsCovered } from './use-is-covered';

/** How long the page may stay in front of a menu while its still picture is taken. */
const stillWaitMs = 100;

/**
 * A placeholder for the previewed page. That page is a native view, which covers everything that
 * React draws. So while a menu or a dialog is open, the view is hidden and a screenshot is shown in
 * its place.
 */
export function PageFrame(): ReactNode {
  const preview = useStoreOf(Preview);
  const deviceWidth = deviceWidths[useStore(preview.state, ({ device }) => device)];
  const area = useRef<HTMLDivElement>(null);
  const frame = useRef<HTMLDivElement>(null);
  const isCovered = useIsCovered(frame);
  const [still, setStill] = useState<string | null>(null);

  useEffect(() => {
    if (isCovered) {
      const timer = setTimeout(() => preview.place(null), stillWaitMs);
      const cancel = unlessOutdated(preview.takeStill(), (taken) =>
        setStill((last) => taken ?? last),
      );
      return () => {
        clearTimeout(timer);
        cancel();
      };
    }
    const place = (): void => {
      if (!frame.current) return;
      const { x, y, width, height } = frame.current.getBoundingClientRect();
      preview.place({ x, y, width, height, pageWidth: deviceWidth ?? width });
    };
    // The frame can move and keep its size, when its area or the window is resized.
    const resizes = new ResizeObserver(place);
    for (const element of [area.current, document.body]) if (element) resizes.observe(element);
    return () => resizes.disconnect();
  }, [preview, isCovered, deviceWidth]);

  return (
    // The padding keeps the panel's resize edge clear of the native view.
    <div ref={area} className="flex min-h-0 flex-1 justify-center bg-well pl-0.5">
      <div
        ref={frame}
        data-page-frame
        className="w-full overflow-hidden bg-white"
        style={{ maxWidth: deviceWidth ?? undefined }}
      >
        {still && (
          <img
            src={still}
            alt="The page, as it last looked"
            aria-hidden={!isCovered}
            className="size-full object-cover object-top-left"
            onLoad={() => isCovered && preview.place(null)}
          />
        )}
      </div>
    </div>
  );
}
