import { flushSync } from 'react-dom';
import { createRoot } from 'react-dom/client';
import type { Bridge } from '#contract/bridge';
import { App } from './app/app';
import { createStores } from './app/stores';
import { StoresContext } from './base/use-store-of';
import { prepareImage } from './composer/prepare-image';

declare global {
  interface Window {
    readonly holdfast: Bridge;
  }
}

const stores = createStores(window.holdfast, prepareImage);
const root = createRoot(document.getElementById('app') ?? document.body);

const starting = stores.start();

// The first text layout initializes fonts. Force that now, while waiting for main's reply.
document.getElementById('warm-up')?.getBoundingClientRect();

void starting.then((problem) => {
  const page = problem ? (
    <p role="alert" className="p-8 text-danger">
      Holdfast could not read its data. {problem}
    </p>
  ) : (
    <StoresContext value={Object.values(stores)}>
      <App />
    </StoresContext>
  );
  flushSync(() => root.render(page));
});
