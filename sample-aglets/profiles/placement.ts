import { likeness } from './interests.ts';
import type { Centre, Seeker } from './ontologies.ts';

const MOST_REGIONS = 16;
/** People are like-minded from this likeness on. */
export const ALIKE = 0.3;
/** A move must gain this much, so that nobody goes to and fro. */
const MARGIN = 0.1;

/** Where a profile belongs: in another region, by its ID, in a new one, or where it is. */
export function placeFor({ interests, home }: Seeker, regions: Map<string, Centre>): { id: string } | 'new' | 'stay' {
  const [best] = [...regions]
    .filter(([id]) => id !== home?.id)
    .map(([id, centre]) => ({ id, members: centre.members, likeness: likeness(interests, centre.interests) }))
    .sort((one, other) => other.likeness - one.likeness);
  const here = home?.likeness ?? Number.NEGATIVE_INFINITY;
  const gain = best ? best.likeness - here : 0;

  if (best && best.likeness >= ALIKE) {
    // Of two regions that have grown alike, the larger takes in the smaller.
    const isMerger = best.members > (home?.others ?? 0) && gain > -MARGIN / 2;
    if (gain > MARGIN || isMerger) return best;
  }
  if (home && (home.others === 0 || here >= ALIKE - MARGIN)) return 'stay';
  if (regions.size < MOST_REGIONS) return 'new';
  return best && gain > MARGIN ? best : 'stay';
}
