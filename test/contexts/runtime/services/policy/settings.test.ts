import { expect } from 'chai';
import { generateKeys, Identity } from '../../../../../atp/identity/identity.ts';
import { effectivePolicy, offersPage } from '../../../../../contexts/runtime/services/policy/effective.ts';
import { nextOpening } from '../../../../../contexts/runtime/services/policy/hours.ts';
import { policySchema, settingsSchema } from '../../../../../contexts/runtime/services/policy/schema.ts';

describe('the settings of a policy', () => {
  const [self, owner] = [0, 1].map(() => new Identity(generateKeys()).owner) as [string, string];

  it('are read as people write them, and again from what that gives', () => {
    const read = settingsSchema.parse({
      cpu: '25 %',
      memory: '64MiB',
      hours: '22:00 – 6:00',
      sites: 'https://a.example',
    });
    expect(read).to.eql({ cpu: 0.25, memory: 2 ** 26, hours: ['22:00 – 6:00'], sites: ['https://a.example/'] });
    expect(settingsSchema.parse(read)).to.eql(read);
  });

  for (const [setting, value, advice] of [
    ['cpu', 50, 'percent sign'],
    ['memory', 256, 'between 16MB and 2GB'],
    ['aglets', -1, 'whole number'],
    ['paths', ['docs/'], 'Start it with /'],
    ['hours', '9-17', '22:00-06:00'],
    ['hours', [], 'span of hours'],
    ['timeZone', 'Berlin', 'Europe/Berlin'],
  ] as const) {
    it(`refuse ${setting}: ${JSON.stringify(value)}, with advice`, () => {
      expect(settingsSchema.safeParse({ [setting]: value }).error?.issues[0]?.message).to.include(advice);
    });
  }

  it("come from the trust command, the owner's entry and the defaults, in that order", () => {
    const defaults = { aglets: 1, clones: 1, storage: 1, sites: 'https://a.example/' };
    const config = policySchema.parse({ defaults, owners: { [owner]: { aglets: 2, clones: 2 } } });
    const trust = { key: owner, domain: 'sandbox', sites: 'all', policy: { aglets: 3 } } as const;
    expect(effectivePolicy({ owner, self, trust, config })).to.deep.include({
      aglets: 3,
      clones: 2,
      storage: 1,
      sites: ['https://a.example/'],
    });
    expect(effectivePolicy({ owner, self, trust: undefined, config }).sites).to.eql([]);
    expect(effectivePolicy({ owner: self, self, trust: undefined, config })).to.include({ sites: 'all', reach: 'any' });
  });

  it('offer no excluded page under another spelling', () => {
    const config = policySchema.parse({ owners: { [self]: { paths: '/docs/', excludePaths: '/docs/café/' } } });
    const policy = effectivePolicy({ owner: self, self, trust: undefined, config });
    const paths = [
      'docs/a',
      'blog/a',
      'docs/caf%C3%A9/a',
      'docs/%63af%c3%a9/a',
      'docs/caf%C3%A9/100%',
      'docs/caf%C3%A9/%FF',
    ];
    expect(paths.filter((path) => offersPage(policy, `https://a.example/${path}`))).to.eql(['docs/a']);
  });
});

describe('working hours', () => {
  for (const [window, zone, now, opening] of [
    ['22:00-06:00', 'UTC', '2027-01-05T23:10:30', '2027-01-05T23:10:30'],
    ['22:00-06:00', 'UTC', '2027-01-05T05:59:59', '2027-01-05T05:59:59'],
    ['22:00-06:00', 'UTC', '2027-01-05T06:00:00', '2027-01-05T22:00:00'],
    ['Fri 22:00-06:00', 'UTC', '2027-01-09T03:00:00', '2027-01-09T03:00:00'],
    ['Sat-Sun 00:00-24:00', 'Asia/Kathmandu', '2027-01-05T12:00:01', '2027-01-08T18:15:00'],
    // The clocks go forward that night: once before the span, and once past its start.
    ['09:00-17:00', 'Europe/Berlin', '2027-03-27T20:00:00', '2027-03-28T07:00:00'],
    ['02:15-04:00', 'Europe/Berlin', '2027-03-27T20:00:00', '2027-03-28T01:00:00'],
  ] as const) {
    it(`${window} in ${zone} are open from ${opening}, seen at ${now}`, () => {
      expect(nextOpening([window], zone, Date.parse(`${now}Z`))).to.equal(Date.parse(`${opening}Z`));
    });
  }
});
