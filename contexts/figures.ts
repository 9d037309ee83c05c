// Figures in words for people. The console's page uses this too, so it imports nothing.

/** @example counted(2, 'entry', 'entries') */
export function counted(count: number, one: string, several = `${one}s`): string {
  return `${count.toLocaleString('en')} ${count === 1 ? one : several}`;
}

export function percent(share: number): string {
  return `${Math.round(share * 100)}%`;
}
