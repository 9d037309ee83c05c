/** The pause before trying again: `firstMs`, doubled for each pause that came before it, up to `longestMs`. */
export function backOff(earlierPauses: number, firstMs: number, longestMs = Number.POSITIVE_INFINITY): number {
  return Math.min(firstMs * 2 ** earlierPauses, longestMs);
}
