import { createContext } from 'react';

/** True inside the item that a search jumped to, which must expand so that the match is visible. */
export const RevealedContext = createContext(false);
