import http from 'node:http';
import { expect } from 'chai';
import { useWebServers } from '../../../../support/indexing.ts';
import { useFetchers } from '../support.ts';

describe("a group's share of the connections", () => {
  const listen = useWebServers();
  const fetcherWith = useFetchers();

  it('leaves room for another group while its own sites hang, and grows when that group is gone', async () => {
    const silent = [await listen(http.createServer()), await listen(http.createServer())];
    const quick = await listen(http.createServer((_, response) => response.end('ok')));
    const fetcher = fetcherWith({ connections: 4 });
    const hanging = () => silent.reduce((sum, origin) => sum + fetcher.stateOf(origin).active, 0);
    for (const origin of silent) fetcher.group(origin, 1);
    fetcher.group(quick, 2);
    for (const origin of [...silent, ...silent, ...silent]) fetcher.get(`${origin}/`).catch(() => {});

    const replies = await Promise.all([1, 2, 3, 4, 5].map((page) => fetcher.get(`${quick}/${page}`)));
    expect(replies.map(({ status }) => status)).to.deep.equal([200, 200, 200, 200, 200]);
    // Their share of two, and one that they have borrowed.
    expect(hanging()).to.equal(3);

    fetcher.group(quick, undefined);
    expect(hanging()).to.equal(4);
  });

  it('takes back what it has lent, before the borrower gets more', async () => {
    const [borrower, lender] = [await listen(http.createServer()), await listen(http.createServer())];
    const fetcher = fetcherWith({ connections: 4 });
    fetcher.group(borrower, 1);
    fetcher.group(lender, 2);
    const first = new AbortController();
    const ending = fetcher.get(`${borrower}/`, { signal: first.signal }).catch(() => {});
    for (const origin of [borrower, borrower, borrower, lender, lender]) fetcher.get(`${origin}/`).catch(() => {});
    const active = () => [borrower, lender].map((origin) => fetcher.stateOf(origin).active);
    expect(active()).to.deep.equal([3, 1]);
    first.abort();
    await ending;
    expect(active()).to.deep.equal([2, 2]);
  });
});
