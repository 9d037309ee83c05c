import { messageOf } from '../../../lib/error-record.ts';
import { deferred } from '../../runtime/time/deferred.ts';
import { codeOf } from '../file-system.ts';
import { isHtmlName } from '../sources/public-names.ts';
import { Deploy, type Patience } from './deploy.ts';
import { fileKeyOf } from './file-key.ts';
import { looksHalfWritten } from './half-written.ts';
import { type Change, RootWatcher } from './root-watcher.ts';
import type { Watch } from './watching.ts';

interface LiveRootParts {
  site: string;
  root: string;
  robotsFile: string;
  watch: Watch;
  patience: Patience;
  isSitemap(key: string): boolean;
  /** A report is coming. */
  onFirstEdit(): void;
  /** The root has settled. It is not called again until it has resolved, and must not reject. */
  onSettled(changes: { keys: string[]; needsSurvey: boolean }): Promise<void>;
  onFailure(reason: string): void;
}

const SHORTAGES: Record<string, string> = {
  ENOSPC: 'the system has no more watches (raise fs.inotify.max_user_watches)',
  EMFILE: 'the system has no more watchers (raise fs.inotify.max_user_instances, or the limit on open files)',
};

/** Watches a document root, and reports its edits once they have settled. While nothing changes, no timer runs. */
export class LiveRoot {
  readonly #parts: LiveRootParts;
  readonly #watcher: RootWatcher;
  readonly #deploy: Deploy;
  #settling = deferred<void>();
  #reporting = Promise.resolve();
  #timer: NodeJS.Timeout | undefined;
  #editCount = 0;
  #isClosed = false;

  constructor(parts: LiveRootParts) {
    this.#parts = parts;
    this.#deploy = new Deploy(parts.patience);
    this.#watcher = new RootWatcher({
      ...parts,
      onChange: (change) => this.#note(change),
      onFailure: (error) => {
        this.close();
        parts.onFailure(SHORTAGES[codeOf(error)] ?? messageOf(error));
      },
    });
  }

  /** Resolves when all is watched and no deploy is under way, to a mark for `isDisturbedSince`. */
  async settled(): Promise<number> {
    await this.#watcher.caughtUp();
    if (this.#deploy.isUnderWay && !this.#isClosed) await this.#settling.promise;
    return this.#editCount;
  }

  async isDisturbedSince(mark: number): Promise<boolean> {
    await this.#watcher.caughtUp();
    return this.#editCount !== mark;
  }

  close(): void {
    this.#isClosed = true;
    this.#watcher.close();
    clearTimeout(this.#timer);
    this.#settling.resolve();
  }

  async #note({ file, names, isWide, isGone }: Change): Promise<void> {
    const { site, isSitemap } = this.#parts;
    const allKeys = names.map((name) => fileKeyOf(site, name));
    const keys = allKeys.filter(isHtmlName);
    const needsSurvey = isWide || allKeys.some(isSitemap);
    if (!needsSurvey && keys.length === 0) return this.#deploy.note(file, performance.now());

    if (this.#deploy.dueAt === undefined) this.#parts.onFirstEdit();
    const isUnfinished = isGone || (!needsSurvey && (await looksHalfWritten(file)));
    this.#deploy.note(file, performance.now(), { keys, needsSurvey, isUnfinished });
    if (this.#deploy.isUnderWay) this.#editCount++;
    this.#schedule();
  }

  #schedule(): void {
    clearTimeout(this.#timer);
    const { dueAt } = this.#deploy;
    if (dueAt === undefined || this.#isClosed) return;
    this.#timer = setTimeout(() => this.#reportIfDue(), Math.max(dueAt - performance.now(), 0));
  }

  async #reportIfDue(): Promise<void> {
    await this.#reporting;
    await this.#watcher.caughtUp();
    if (this.#isClosed || (this.#deploy.dueAt ?? Infinity) > performance.now()) return this.#schedule();
    this.#reporting = this.#parts.onSettled(this.#deploy.take());
    this.#settling.resolve();
    this.#settling = deferred();
  }
}
