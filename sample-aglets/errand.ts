import { Aglet } from 'aglets';

/**
 * Posts itself to the port of a given name, wherever that lives, and waits there for a collector. Sender and
 * collector need never be up at the same time, and nobody has to be able to dial either.
 *
 *   aglets create sample-aglets/errand.ts --init '"jobs"'
 */
export default class Errand extends Aglet {
  port = '';
  postedAt = 0;

  override onCreation(port = 'jobs'): void {
    this.port = port;
  }

  override async run(): Promise<void> {
    const context = this.getAgletContext();
    if (this.postedAt === 0) {
      this.postedAt = Date.now();
      await context.findPort(this.port).postAglet(this.getProxy());
    }
    console.log(`Collected by ${context.getHostingURL()} after ${Math.round((Date.now() - this.postedAt) / 1000)} s`);
    await this.dispose();
  }
}
