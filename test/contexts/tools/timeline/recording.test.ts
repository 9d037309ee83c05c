import { expect } from 'chai';
import type { TimelineEntry } from '../../../../contexts/tools/timeline/entry.ts';
import { Recording } from '../../../../contexts/tools/timeline/recording.ts';
import { KEPT_ENTRIES, Timeline } from '../../../../contexts/tools/timeline/timeline.ts';

const entry = (aglet: string, facts: Partial<TimelineEntry> = {}): TimelineEntry => ({
  ...{ type: 'output', time: 0, host: 'host1', aglet, id: aglet, text: '' },
  ...facts,
});

describe("A run's recording", () => {
  it('knows where the living are after it has let go of how they came there', () => {
    const timeline = new Timeline();
    timeline.add(entry('Gone', { type: 'life', change: 'disposed of' }));
    timeline.add(entry('Sleeper', { type: 'move', from: 'host1', host: 'host2' }));
    timeline.add(entry('Sleeper', { type: 'life', change: 'deactivated', host: 'host2' }));
    for (let count = 0; count < 3 * KEPT_ENTRIES.most; count++) timeline.add(entry('Talker'));

    expect(timeline.last).to.equal(3 + 3 * KEPT_ENTRIES.most);
    expect(timeline.last - timeline.first).to.be.within(KEPT_ENTRIES.least, KEPT_ENTRIES.most);
    const shownAglets = new Timeline(JSON.parse(JSON.stringify(timeline.toRecord()))).agletsAt(timeline.first);
    expect([...shownAglets.keys()]).to.deep.equal(['Sleeper', 'Talker']);
    expect(shownAglets.get('Sleeper')).to.include({ host: 'host2', life: 'asleep', hops: 1 });
  });

  it('gives a follower each entry, and a new timeline when it has fallen behind or another run begins', async () => {
    const recording = new Recording();
    const stopped = new AbortController();
    const items = recording.follow(stopped.signal);
    const next = async () => (await items.next()).value;
    recording.begin([], 'a.ts');
    expect((await next()).setup.run).to.equal(1);

    const coming = next();
    recording.add(entry('Talker', { text: 'x'.repeat(100_000), value: 'large' }));
    const { entry: told } = await coming;
    expect(told.text).to.have.length(1001);
    expect(told).not.to.have.property('value');

    for (let count = 0; count < 2 * KEPT_ENTRIES.most; count++) recording.add(entry('Talker'));
    recording.conclude({ type: 'end', text: 'Over.' });
    expect((await next()).timeline.first).to.be.above(1);
    expect((await next()).conclusion.text).to.equal('Over.');

    recording.begin([], 'a.ts');
    expect((await next()).timeline.entries).to.deep.equal([]);
    const last = items.next();
    stopped.abort();
    expect((await last).done).to.equal(true);
  });
});
