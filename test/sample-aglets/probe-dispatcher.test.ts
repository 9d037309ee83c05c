import { expect } from 'chai';
import { packageFile } from '../../contexts/common/package-files.ts';
import type { StandInWeb } from '../../contexts/tools/testing/index.ts';
import type { Candidates, ProbingTerms } from '../../lib/index.ts';
import { describeOnNetworks } from '../support/networks.ts';

const TERMS: ProbingTerms = { probes: 3, requestMs: 1000, deadlineMs: 5000, retriesMs: [10_000, 100_000] };

describeOnNetworks("the probes' dispatcher", (start) => {
  /** `fates` gets what becomes of each name, in order. */
  async function dispatch(names: string[], web: StandInWeb, terms = TERMS) {
    const rows = names.map((name) => ({ name, attempts: 0, dueAt: 0, isLeased: false, fates: [] as string[] }));
    const settle = async (id: number, fate: string, dueAt = Number.POSITIVE_INFINITY) => {
      Object.assign(rows[id], { dueAt, isLeased: false }).fates.push(fate);
    };
    const candidates: Candidates = {
      async begin() {
        for (const row of rows) if (row.isLeased) Object.assign(row, { isLeased: false, dueAt: 0 });
        return terms;
      },
      async lease(forMs) {
        const id = rows.findIndex(({ dueAt }) => dueAt <= network.now);
        if (id < 0) return undefined;
        const row = Object.assign(rows[id], { isLeased: true, dueAt: network.now + forMs });
        return { id, urls: [`https://${row.name}/`, `http://${row.name}/`], attempts: ++row.attempts };
      },
      async timeToNext() {
        const dueAt = Math.min(...rows.map((row) => row.dueAt));
        return Number.isFinite(dueAt) ? dueAt - network.now : undefined;
      },
      push: async (id, site) => (site.includes('closed') ? 'not trusted' : void settle(id, `push ${site}`)),
      handOver: (id, { site }, remark) => settle(id, [site, remark].filter(Boolean).join(', ')),
      postpone: (id, forMs, reason) => settle(id, `wait ${forMs}: ${reason}`, network.now + forMs),
      giveUp: (id, state, reason) => settle(id, `${state}: ${reason}`),
    };
    const network = await start({ hosts: [{ name: 'home', web, services: { candidates } }] });
    const [home] = network.hosts;
    await home.create(packageFile('sample-aglets/probe-dispatcher.ts'));
    const probes = () => home.list().filter(({ className }) => className === 'Probe');
    return { network, home, probes, fates: rows.map(({ fates }) => fates) };
  }

  it('tells sites that serve HTML, or offer a server, from those that do not', async () => {
    const web: Record<string, ReturnType<StandInWeb>> = {
      'https://plain/': 'refused',
      'https://www/': { status: 301, location: 'https://www.www/en/' },
      'https://lodger/': { status: 302, location: 'https://hotel/lodger/a.html' },
      'https://away/': { status: 301, location: 'https://outside/' },
      'https://outside/': 'out-of-scope',
      'https://loop/': { status: 301, location: '/' },
      'https://shy/': { isAllowed: false, offer: 'atp://shy' },
      'https://api/': { mediaType: 'application/json' },
      'https://open/': { offer: 'atp://open' },
      'https://closed/': { offer: 'atp://closed' },
    };
    const expected = {
      plain: 'http://plain/',
      www: 'https://www.www/',
      lodger: 'https://hotel/lodger/',
      away: 'rejected: it redirects out of scope: https://outside/ is outside the scope.',
      loop: 'rejected: https://loop/ redirects more than 5 times',
      shy: 'rejected: robots.txt does not allow https://shy/',
      api: 'rejected: https://api/ is application/json, not HTML',
      open: 'push https://open/',
      closed: 'https://closed/, its aglet server cannot be used: not trusted',
    };
    const { network, fates, probes } = await dispatch(Object.keys(expected), (url) => web[url] ?? {});
    await network.advance(1000);
    expect(fates.flat()).to.deep.equal(Object.values(expected));
    expect(probes()).to.have.length(0);
  });

  it('keeps its probes few, and tries silent sites again until it gives them up', async () => {
    const { network, fates, probes } = await dispatch([...'abcdefg'], () => 'silent');
    expect(probes()).to.have.length(3);
    await network.advance(3_600_000);
    for (const each of fates)
      expect(each.map((fate) => fate.split(':')[0])).to.deep.equal(['wait 10000', 'wait 100000', 'silent']);
    expect(probes()).to.have.length(0);
  });

  it('ends a probe that hangs, and goes on after one that vanishes', async () => {
    let responseMs = 1e8;
    const terms = { ...TERMS, requestMs: 1e9 };
    const { network, home, fates, probes } = await dispatch(['a', 'b'], () => ({ responseMs }), terms);
    responseMs = 0;
    await home.context.getAgletProxy(probes()[0].id)?.dispose();
    await network.advance(60_000);
    expect(fates.map(([first]) => first).join('\n')).to.match(/^(wait 10000: its probe did not finish.*\n?){2}$/);
    expect(fates.map(([, second]) => second)).to.deep.equal(['https://a/', 'https://b/']);
    expect(probes()).to.have.length(0);
  });

  it('takes up the outstanding ones after a crash, and leaves no probe behind', async () => {
    const { network, home, fates, probes } = await dispatch([...'abcd'], () => ({ responseMs: 500 }));
    await home.crash();
    await home.start();
    await network.advance(61_000);
    expect(fates).to.deep.equal([...'abcd'].map((name) => [`https://${name}/`]));
    expect(probes()).to.have.length(0);
  });
});
