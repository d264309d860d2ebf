import { createElement, useEffect, type ComponentType, type ReactNode } from 'react';
import { createStore, useStore } from 'zustand';
import { hasModifier } from './keys';

type Load<Props> = () => Promise<{ default: ComponentType<Props> }>;
type Loaded<Props> = { readonly View?: ComponentType<Props>; readonly failure?: unknown };

/** Loads a component's code on first use. React 19's `lazy` would delay showing it by 300 ms. */
export function onDemand<Props extends object>(load: Load<Props>, fallback: ReactNode = null) {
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
    return View ? createElement(View, props) : fallback;
  };
}

/** Like `onDemand`, but keys typed during loading go to the component's input and not to the draft. */
export function onDemandWithKeys<Props extends object>(load: Load<Props>) {
  return onDemand(load, <HeldKeys />);
}

function HeldKeys(): null {
  useEffect(() => {
    let text = '';
    const hold = (event: KeyboardEvent): void => {
      if (event.key === 'Escape' || hasModifier(event)) return;
      event.preventDefault();
      event.stopPropagation();
      if (event.key.length === 1) text += event.key;
    };
    const handOver = ({ target }: FocusEvent): void => {
      // A dialog that has just closed may first give the focus back to the place where it was opened.
      if (!(target instanceof HTMLInputElement && target.closest('[role=dialog]'))) return;
      window.removeEventListener('focusin', handOver);
      // A dialog selects its field's text right after focusing the field, so insert the text after that.
      if (text) queueMicrotask(() => document.execCommand('insertText', false, text));
    };
    window.addEventListener('keydown', hold, { capture: true });
    window.addEventListener('focusin', handOver);
    return () => {
      window.removeEventListener('keydown', hold, { capture: true });
      setTimeout(() => window.removeEventListener('focusin', handOver));
    };
  }, []);
  return null;
}
