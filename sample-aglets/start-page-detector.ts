import { Aglet, DIGEST_PORT, type Digest, type Message, type WatchOrders } from 'aglets';

/** The least that a detector must do, for `aglets watch --aglet`. It reports a site's start page on each `sync`. */
export default class StartPageDetector extends Aglet {
  orders!: WatchOrders;
  seq = 0;
  request = 0;

  override onCreation(orders: WatchOrders): void {
    this.orders = orders;
  }

  override async run(): Promise<void> {
    if (this.getAgletInfo().getHopCount() === 0) await this.dispatch(this.orders.host);
    else if (this.seq === 0) await this.post({ status: 'ready' });
  }

  override async handleMessage(message: Message): Promise<boolean> {
    if (!message.sameKind('sync')) return false;
    if (message.getArg<number>() <= this.request) return true;
    this.request = message.getArg<number>();
    const site = this.getAgletContext().getSite(this.orders.site);
    await site.survey();
    const [page] = await site.read([site.url], this.orders.rules);
    if (page?.status === 'failed') await this.post({ status: 'failed', error: page.reason });
    else {
      const changes: Digest['changes'] = [
        page?.status === 'page'
          ? { change: 'added', url: site.url, version: page.version }
          : { change: 'removed', url: site.url },
      ];
      await this.post({ status: 'done', changes, isWhole: true });
    }
    return true;
  }

  private async post(news: Pick<Digest, 'status'> & Partial<Digest>): Promise<void> {
    const { site, epoch } = this.orders;
    const context = this.getAgletContext();
    const progress = { checked: 1, remaining: 0 };
    const digest = {
      site,
      epoch,
      seq: this.seq + 1,
      request: this.request,
      changes: [],
      failures: [],
      progress,
      ...news,
    };
    await context.getPort(DIGEST_PORT, this.getAgletInfo().getOrigin()).post(await context.getSite(site).pack(digest));
    this.seq++;
  }
}
