import { createContext, use } from 'react';

export const StoresContext = createContext<readonly unknown[]>([]);

/**
 * Returns the window's instance of a store class. A component must import the class to call this, so the
 * import-direction lint rule also limits which stores the component can use.
 */
export function useStoreOf<Store>(kind: new (...parts: never[]) => Store): Store {
  const store = use(StoresContext).find((one): one is Store => one instanceof kind);
  if (!store) throw new Error('This component is outside the app.');
  return store;
}
