import { createElement, useEffect, type ComponentType, type ReactNode } from 'react';
import { createStore, useStore } from 'zustand';

type Loaded<Props> = { readonly View?: ComponentType<Props>; readonly failure?: unknown };

/** A component whose code is loaded when it is first shown. `lazy` would hold it back for 300 ms. */
export function onDemand<Props extends object>(
  load: () => Promise<{ default: ComponentType<Props> }>,
) {
  const loaded = createStore<Loaded<Props>>(() => ({}));

  return function OnDemand(props: Props): ReactNode {
    const { View, failure } = useStore(loaded);
    useEffect(() => {
      if (loaded.getState().View) return;
      load().then(
        (module) => loaded.setState({ View: module.default }),
        (error: unknown) => loaded.setState({ failure: error }),
      );
    }, []);
    if (failure) throw new Error('Its code did not load.', { cause: failure });
    return View && createElement(View, props);
  };
}
