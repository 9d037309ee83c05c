import type { ProtectionDomain, RealmHost } from '../../runtime/domains/domain.ts';
import type { StepRunner } from './step-runner.ts';

const MAX_HELD_REPORTS = 1000;

/** The same domain, with each command run to its end as one step of the `StepRunner`. */
export function steppedDomain(domain: ProtectionDomain, stepRunner: StepRunner, name: string): ProtectionDomain {
  let isClosed = false;
  return {
    openRealm(owner, bundle, host, terms) {
      const { holding, release } = holdReports(host);
      const realm = domain.openRealm(owner, bundle, holding, terms);
      let isOpen = true;
      return {
        deliver: (command) =>
          stepRunner.add(`${name} ${command.instance}`, async () => {
            if (isClosed || !isOpen) return;
            realm.deliver(command);
            await domain.whenIdle();
            if (!isClosed) release();
          }),
        close() {
          isOpen = false;
          realm.close();
        },
      };
    },
    whenIdle: () => domain.whenIdle(),
    close() {
      isClosed = true;
      return domain.close();
    },
  };
}

/** A sandbox's reports come from another thread, in batches that real time decides. Held back, they come as one. */
function holdReports(host: RealmHost): { holding: RealmHost; release(): void } {
  const reports: unknown[] = [];
  const release = (): void => {
    for (const report of reports.splice(0)) host.receive(report);
  };
  const afterReports =
    <Args extends unknown[], Result>(hear: (...args: Args) => Result) =>
    (...args: Args): Result => {
      release();
      return hear.apply(host, args);
    };
  const holding: RealmHost = {
    receive(report) {
      if (reports.push(report) >= MAX_HELD_REPORTS) release();
    },
    answer: afterReports(host.answer),
    stopped: afterReports(host.stopped),
    lost: afterReports(host.lost),
  };
  return { holding, release };
}
