import { createContext } from 'react';

/** True inside the item that a search led to, which must not hide its match in a fold. */
export const RevealedContext = createContext(false);
