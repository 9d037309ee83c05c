import { startPair } from '../../support/indexing.ts';

/** For tests of the indexer's side: the host runs the detector without a sandbox, which takes most of a start. */
export const startTrustingPair: typeof startPair = async (...args) => {
  const pair = await startPair(...args);
  await pair.host.trust(pair.indexer, { domain: 'trusted' });
  return pair;
};
