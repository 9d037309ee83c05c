import { createContext } from 'preact';
import { useContext } from 'preact/hooks';
import type { About } from '../../calls/all.ts';

export const AboutContext = createContext<About>(undefined as never);

/** The server that this console shows. */
export function useAbout(): About {
  return useContext(AboutContext);
}
