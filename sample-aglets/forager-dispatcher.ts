import { Aglet, type Message, type Routes, type Traffic } from 'aglets';
import { Crew } from './scouting/crew.ts';
import { Forager } from './scouting/forager.ts';
import { groupOf } from './scouting/groups.ts';

export { Crew, Forager };

const ORIGINS_AT_ONCE = 1000;

/** Divides the sites that have passed among the foraging groups, and brings each forager the news of its own. */
export default class ForagerDispatcher extends Aglet {
  crew = new Crew();
  /** How many groups the routes were last divided among. */
  groups = 0;

  override async handleMessage(message: Message): Promise<boolean> {
    if (!message.sameKind('wake') && !message.sameKind('traffic')) return false;
    const { groups } = await this.routes.settings();
    if (groups !== this.groups) await this.divideAmong(groups);
    if (message.sameKind('wake')) await this.share('adopt', await this.routes.unstarted(), (origin) => origin);
    else await this.share('traffic', message.getArg<Traffic>(), ([origin]) => origin);
    return true;
  }

  private get routes(): Routes {
    return this.getAgletContext().getService<Routes>('routes');
  }

  private async divideAmong(groups: number): Promise<void> {
    const moved = (await this.routes.groups()).filter(([origin, group]) => group !== groupOf(origin, groups));
    await this.share(
      'adopt',
      moved.map(([origin]) => origin),
      (origin) => origin,
      groups,
    );
    for (const group of this.crew.members.keys()) if (group > groups) await this.crew.dismiss(group);
    this.groups = groups;
  }

  /** Sends each forager the items of its own origins. */
  private async share<Item>(
    kind: string,
    items: Item[],
    originOf: (item: Item) => string,
    groups = this.groups,
  ): Promise<void> {
    for (let start = 0; start < items.length; start += ORIGINS_AT_ONCE) {
      const shares = new Map<number, Item[]>();
      for (const item of items.slice(start, start + ORIGINS_AT_ONCE)) {
        const group = groupOf(originOf(item), groups);
        if (!shares.has(group)) shares.set(group, []);
        shares.get(group)?.push(item);
      }
      await Promise.all([...shares].map(([group, share]) => this.crew.send(this, Forager, group, kind, share)));
    }
  }
}
