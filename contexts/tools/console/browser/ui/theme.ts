import { Cell } from '../live/cell.ts';
import { readStored, writeStored } from '../live/storage.ts';

const CHOICE = 'aglets-theme';
const system = matchMedia('(prefers-color-scheme: dark)');
const chosen = readStored(CHOICE);

/** It follows the system until it is set otherwise, as for a projector. What is drawn on a canvas must follow it. */
export const isDark = new Cell(chosen ? chosen === 'dark' : system.matches);

function apply(): void {
  const theme = isDark.value ? 'dark' : 'light';
  document.documentElement.dataset.theme = theme;
  writeStored(CHOICE, isDark.value === system.matches ? undefined : theme);
}

isDark.listen(apply);
system.addEventListener('change', () => {
  isDark.value = system.matches;
});
apply();

/** The colours that say how something stands. */
export type Tone = 'neutral' | 'info' | 'good' | 'warn' | 'bad';
