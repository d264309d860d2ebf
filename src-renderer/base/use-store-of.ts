import { createContext, use } from 'react';

export const StoresContext = createContext<readonly unknown[]>([]);

/**
 * The window's store of this class. A component has to import the class to ask for it, so the rule on
 * the direction of imports also governs which stores it can reach.
 */
export function useStoreOf<Store>(kind: new (...parts: never[]) => Store): Store {
  const store = use(StoresContext).find((one): one is Store => one instanceof kind);
  if (!store) throw new Error('This component is outside the app.');
  return store;
}
