import { expect } from 'chai';
import { systemClock } from '../../../../contexts/common/time/clock.ts';
import { Alerts } from '../../../../contexts/indexer/supervision/alerts.ts';
import { Store } from '../../../../contexts/runtime/store/store.ts';
import { SITE } from '../../../support/indexing.ts';
import { scratchFolder } from '../../../support/scratch.ts';

describe('alerts', () => {
  it('reach each listener once, across a restart, even if another listener fails', async () => {
    const store = new Store(`${scratchFolder()}/aglets.db`);
    const heard: string[] = [];
    for (const isLast of [false, true]) {
      const alerts = new Alerts(store.notes('outages'), systemClock, () => {});
      alerts.listen(() => Promise.reject(new Error('No room.')));
      alerts.listen(({ type, reason }) => heard.push(`${type}: ${reason}`));
      await Promise.all([alerts.raise(SITE, 'first'), alerts.raise(SITE, 'second')]);
      if (isLast) await Promise.all([alerts.end(SITE), alerts.end(SITE)]);
    }
    store.close();
    expect(heard).to.eql(['outage: first', 'recovery: first']);
  });
});
