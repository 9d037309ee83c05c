import { expect } from 'chai';
import { Recording } from '../../../../contexts/tools/student/recording.ts';
import { KEPT_BEATS, Reel } from '../../../../contexts/tools/student/reel.ts';
import type { Beat } from '../../../../contexts/tools/student/story.ts';

const beat = (aglet: string, facts: Partial<Beat> = {}): Beat => ({
  ...{ type: 'output', time: 0, host: 'host1', aglet, id: aglet, text: '' },
  ...facts,
});

describe("A run's recording", () => {
  it('knows where the living are after it has let go of how they came there', () => {
    const reel = new Reel();
    reel.add(beat('Gone', { type: 'life', change: 'disposed of' }));
    reel.add(beat('Sleeper', { type: 'move', from: 'host1', host: 'host2' }));
    reel.add(beat('Sleeper', { type: 'life', change: 'deactivated', host: 'host2' }));
    for (let count = 0; count < 3 * KEPT_BEATS.most; count++) reel.add(beat('Talker'));

    expect(reel.last).to.equal(3 + 3 * KEPT_BEATS.most);
    expect(reel.last - reel.first).to.be.within(KEPT_BEATS.least, KEPT_BEATS.most);
    const scene = new Reel(JSON.parse(JSON.stringify(reel.toRecord()))).sceneAt(reel.first);
    expect([...scene.keys()]).to.deep.equal(['Sleeper', 'Talker']);
    expect(scene.get('Sleeper')).to.include({ host: 'host2', life: 'asleep', hops: 1 });
  });

  it('gives a follower each beat, and a new reel when it has fallen behind or another run begins', async () => {
    const recording = new Recording();
    const stopped = new AbortController();
    const items = recording.follow(stopped.signal);
    const next = async () => (await items.next()).value;
    recording.begin([], 'a.ts');
    expect((await next()).setting.run).to.equal(1);

    const coming = next();
    recording.add(beat('Talker', { text: 'x'.repeat(100_000), value: 'large' }));
    const { beat: told } = await coming;
    expect(told.text).to.have.length(1001);
    expect(told).not.to.have.property('value');

    for (let count = 0; count < 2 * KEPT_BEATS.most; count++) recording.add(beat('Talker'));
    recording.conclude({ type: 'end', text: 'Over.' });
    expect((await next()).reel.first).to.be.above(1);
    expect((await next()).conclusion.text).to.equal('Over.');

    recording.begin([], 'a.ts');
    expect((await next()).reel.beats).to.deep.equal([]);
    const last = items.next();
    stopped.abort();
    expect((await last).done).to.equal(true);
  });
});
