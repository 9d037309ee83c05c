import { Aglet, type AgletProxy, type Message, type ServiceName } from 'aglets';

/** A protocol. With it, a wrong kind, argument or reply is a type error, in the shop and in the shopper. */
interface Selling {
  price(item: string): number | null;
  buy(item: string): string;
  close(): void;
}

const SHOP: ServiceName<{ sells: string[] }, Selling> = 'shop';

export class Shop extends Aglet {
  prices = new Map<string, number>();

  override onCreation(priceOfTea: number): void {
    const context = this.getAgletContext();
    this.prices.set('tea', priceOfTea);
    context.getDirectory().register(SHOP, { sells: [...this.prices.keys()] });
    // The shopper may crash, or not get through to say that it is done.
    context.setAlarm('close', 10 * 60_000);
  }

  override handleMessage(message: Message) {
    return message.answer<Selling>({
      close: () => this.dispose(),
      price: (item) => this.prices.get(item) ?? null,
      buy: (item) => `${item} at ${this.getAgletContext().getHostingURL()} for ${this.prices.get(item)}`,
    });
  }
}

/** Compares the shops' prices, and buys from the cheapest that is still alive. */
export default class Shopper extends Aglet {
  opened: AgletProxy[] = [];

  override async onCreation(): Promise<void> {
    const context = this.getAgletContext();
    for (const [index, { name, address }] of context.getHosts().entries()) {
      try {
        const shop = await context.createAgletAt(address, null, Shop, 3 + index);
        this.opened.push(shop);
        console.log(`Tea costs ${await shop.ask('price', 'tea')} at ${name}`);
      } catch {
        console.log(`Skipping ${name}`);
      }
    }
  }

  override async run(): Promise<void> {
    const { entries } = await this.getAgletContext().getDirectory().searchAll(SHOP);
    const asking = entries
      .filter(({ description }) => description.sells.includes('tea'))
      .map(async ({ proxy: shop }) => ({ shop, price: await shop.ask('price', 'tea').catch(() => null) }));
    const offers = (await Promise.all(asking)).flatMap(({ shop, price }) => (price === null ? [] : { shop, price }));

    // Bad luck: the cheapest shop closes, between its offer and our order.
    await this.opened[0]?.dispose().catch(() => {});

    // A shop that dies while it sells may have sold, so this can buy twice. `ContractNet` tells the two cases apart.
    for (const { shop } of offers.sort((one, other) => one.price - other.price)) {
      try {
        console.log(`Bought ${await shop.ask('buy', 'tea')}`);
        break;
      } catch (error) {
        console.log(`A shop has failed: ${(error as Error).message}`);
      }
    }
    await Promise.allSettled(this.opened.map((shop) => shop.dispose()));
    await this.dispose();
  }
}
