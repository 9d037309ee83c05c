import { expect } from 'chai';
import { packageFile } from '../../contexts/common/package-files.ts';
import { ProfileAgents } from '../../contexts/indexer/steering/profiles/profile-agents.ts';
import { parseInterests } from '../../contexts/indexer/steering/profiles/stated-interests.ts';
import { TestNetwork } from '../../contexts/tools/testing/index.ts';
import { type AgletProxy, Message, type ProfileService, type RegionalWishes } from '../../lib/index.ts';
import { DAY_MS } from '../../lib/time-units.ts';

/** Each page's URL is its text. */
const PAGES = ['crane hire', 'crane lorry', 'crane bird', 'crane bird nest', 'heron bird', 'heron nest', 'lorry hire'];

describe('the personal, middle and regional agents', () => {
  let network: TestNetwork;
  let agents: ProfileAgents;
  let middle: AgletProxy;
  let wishes: Map<string, RegionalWishes>;

  const has = (page: string, words: string) => words.split(' ').every((word) => page.split(' ').includes(word));
  const profile = (id: string) => ({ id, name: '', createdAt: '' });
  const settled = async <Result>(work: Promise<Result>) => {
    const result = await work;
    await network.advance(500);
    return result;
  };
  const state = (id: string, ...interests: string[]) => settled(agents.state(profile(id), parseInterests(interests)));
  const search = (id: string, text: string, shown = 10) =>
    settled(agents.search(profile(id), { text, keywords: text.split(' '), shown }));
  const facts = (id: string) => agents.facts(profile(id));
  const regionOf = async (id: string) => (await facts(id)).region;
  const sizes = () =>
    Array.from(wishes.values(), ({ members }) => members)
      .filter(Boolean)
      .sort();
  const listed = (name: string) => network.hosts[0].list().filter(({ className }) => className === name);

  beforeEach(async () => {
    wishes = new Map();
    const profiles: ProfileService = {
      search: async ({ text }) => PAGES.filter((page) => has(page, text)),
      rate: async (urls, interests) => urls.map((url) => interests.map((words) => Number(has(url, words)))),
      steer: async (region, given) => void (given ? wishes.set(region, given) : wishes.delete(region)),
      reopen: async () => {},
    };
    network = await TestNetwork.start({ domain: 'trusted', hosts: [{ name: 'indexer', services: { profiles } }] });
    middle = await network.hosts[0].create(packageFile('sample-aglets/middle-agent.ts'));
    agents = new ProfileAgents({ send: (_name, kind, arg) => middle.sendMessage(new Message(kind, arg)) });
  });
  afterEach(async () => {
    const { failures } = network;
    await network.stop();
    expect(failures).to.deep.equal([]);
  });

  it('rank by stated interests, and by learnt ones until they have faded', async () => {
    await state('ada', 'nest');
    expect((await search('ada', 'crane')).order[0]).to.equal('crane bird nest');
    expect((await search('bob', 'crane')).order).to.deep.equal(PAGES.slice(0, 4));
    await search('bob', 'heron bird');
    expect((await search('bob', 'crane')).order[0]).to.equal('crane bird');

    await network.advance(7 * DAY_MS);
    expect((await facts('bob')).learnt.find(({ words }) => words === 'bird')?.weight).to.be.closeTo(0.5, 0.01);
    await network.advance(40 * DAY_MS);
    expect(await facts('bob')).to.deep.equal({ stated: [], learnt: [], searches: [], region: undefined });
    expect((await search('bob', 'crane')).order).to.deep.equal(PAGES.slice(0, 4));
    expect((await search('ada', 'crane')).order[0]).to.equal('crane bird nest');
  });

  it('learn nothing from a later page', async () => {
    await search('ada', 'crane', 0);
    expect(await facts('ada')).to.deep.include({ learnt: [], searches: [] });
  });

  it('sleep when idle, wake for a search, and lose nothing in a crash', async () => {
    await search('ada', 'nest');
    await network.advance(61_000);
    expect(listed('PersonalAgent')[0].state).to.equal('inactive');
    await search('ada', 'nest');
    expect(listed('PersonalAgent')[0].state).to.equal('active');
    await network.hosts[0].crash();
    wishes.clear();
    await settled(network.hosts[0].start());
    expect(sizes()).to.deep.equal([1]);
    expect((await facts('ada')).learnt[0].weight).to.be.closeTo(2, 0.01);
  });

  it('suggest only what two like-minded others have found, and forget a deleted one', async () => {
    for (const id of ['ada', 'bob', 'cy']) await state(id, 'bird');
    for (const id of ['dee', 'eve']) await state(id, 'lorry');
    for (const id of ['dee', 'eve']) await search(id, 'crane lorry');
    await search('bob', 'crane nest');
    expect((await search('ada', 'crane egg')).suggestions).to.deep.equal([]);
    await search('cy', 'crane nest');
    expect((await search('ada', 'crane egg')).suggestions).to.deep.equal(['crane bird nest']);
    await agents.forget(profile('cy'));
    expect((await search('ada', 'crane egg')).suggestions).to.deep.equal([]);
  });

  it('gather like profiles in regions, move them as they drift, and end empty regions', async () => {
    await Promise.all([
      state('ada', 'bird', 'nest'),
      state('bob', 'bird'),
      state('cy', 'lorry'),
      state('dee', 'lorry'),
    ]);
    expect(sizes()).to.deep.equal([2, 2]);
    expect(await regionOf('ada')).to.equal(await regionOf('bob'));

    await state('bob', 'opera');
    expect(sizes()).to.deep.equal([1, 1, 2]);
    await state('bob');
    await search('bob', 'lorry hire');
    expect(await regionOf('bob')).to.equal(await regionOf('cy'));
    await state('ada', 'lorry');
    expect(sizes()).to.deep.equal([4]);
    expect(listed('RegionalAgent')).to.have.length(1);
  });

  it('make no more than 16 regions, and let no newcomer go to and fro', async () => {
    for (let number = 0; number < 18; number++) await state(`p${number}`, `subject${number}`);
    expect(listed('RegionalAgent')).to.have.length(16);
    const region = await regionOf('p17');
    await network.advance(61_000);
    expect(await regionOf('p17'))
      .to.be.a('string')
      .and.equal(region);
  });

  it('replace any of their number that the operator disposes of', async () => {
    await state('ada', 'nest');
    for (const name of ['SearchAgent', 'RegionalAgent', 'PersonalAgent']) {
      await network.hosts[0].context.getAgletProxy(listed(name)[0].id)?.dispose();
    }
    await settled(search('ada', 'crane').catch(() => {}));
    expect((await search('ada', 'crane')).order[0]).to.equal('crane bird nest');
    expect(sizes()).to.deep.equal([1]);
  });

  it('use every performative, and log no word of anyone', async () => {
    await state('ada', 'nest');
    await search('ada', 'crane');
    await agents.forget(profile('ada'));
    const spoken = new Set(network.output.map((line) => /^said \((\S+)/.exec(line)?.[1]));
    expect([...spoken]).to.include.members(['advertise', 'ask-one', 'recommend-one', 'subscribe', 'tell', 'sorry']);
    expect(network.output.join('\n')).not.to.match(/nest|crane|\bada\b/);
  });
});
