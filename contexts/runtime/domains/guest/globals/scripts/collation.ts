import type { Compute } from '../../outcome.ts';

/** What one call to the host may hold. Past it, the texts known so far are forgotten. */
const MAX_TEXTS = 90_000;
const MAX_CHARACTERS = 1_000_000;
/** Of a longer text only pairs are compared. */
const MAX_RANKED_LENGTH = 1000;
const UNRANKED = -1;

/**
 * A collator's `compare`. A sort compares each text many times, and a call to the host costs far more than a look-up.
 * So once there have been about as many calls as texts, the host ranks all those texts in one go.
 */
export function comparer(compute: Compute, settings: string): (one: string, other: string) => number {
  const ranks = new Map<string, number>();
  let characters = 0;
  let calls = 0;

  function remember(text: string): void {
    if (text.length > MAX_RANKED_LENGTH || ranks.has(text)) return;
    if (ranks.size === MAX_TEXTS || characters + text.length > MAX_CHARACTERS) {
      ranks.clear();
      characters = 0;
    }
    ranks.set(text, UNRANKED);
    characters += text.length;
  }

  function rankAll(): void {
    calls = 0;
    const texts = [...ranks.keys()];
    const found = compute('rankTexts', settings, texts);
    for (let index = 0; index < texts.length; index++) ranks.set(texts[index] as string, found[index] as number);
  }

  return (one, other) => {
    const first = ranks.get(one) ?? UNRANKED;
    const second = ranks.get(other) ?? UNRANKED;
    if (first !== UNRANKED && second !== UNRANKED) return first < second ? -1 : first > second ? 1 : 0;
    const order = compute('callIntl', settings, 'compare', [one, other]) as number;
    remember(one);
    remember(other);
    if (++calls > 16 + ranks.size / 3) rankAll();
    return order;
  };
}
