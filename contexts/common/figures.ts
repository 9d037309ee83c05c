// Figures in words for people. The console's page uses this too, so it imports nothing.

/** As `toLocaleString('en')`, whose first call takes a tenth of a short command's time. */
export function grouped(count: number): string {
  return Number.isSafeInteger(count) ? String(count).replace(/\B(?=(\d{3})+$)/g, ',') : count.toLocaleString('en');
}

/** @example counted(2, 'entry', 'entries') */
export function counted(count: number, one: string, several = `${one}s`): string {
  return `${grouped(count)} ${count === 1 ? one : several}`;
}

export function percent(share: number): string {
  return `${Math.round(share * 100)}%`;
}
