import type { Link } from '../../../../atp/transport.ts';

const welcoming = new WeakSet<Link>();
const underWay = new WeakMap<Link, Promise<unknown>>();

/**
 * A server hangs up on a large body from a peer that it has not admitted on that link, so `knock` asks for admission
 * first. Other requests wait for its answer too, or they would overtake the large one.
 */
export async function sendInTurn<Result>(
  link: Link,
  send: () => Promise<Result>,
  knock?: () => Promise<unknown>,
): Promise<Result> {
  while (underWay.has(link)) await underWay.get(link);
  if (knock && !welcoming.has(link)) {
    const answer = knock().finally(() => underWay.delete(link));
    underWay.set(
      link,
      answer.catch(() => {}),
    );
    await answer;
    welcoming.add(link);
  }
  return send();
}
