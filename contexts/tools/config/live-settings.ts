import fs from 'node:fs';
import PQueue from 'p-queue';
import { messageOf } from '../../../lib/error-record.ts';
import type { AgletServer } from '../../server/aglet-server.ts';
import { differences, type Reloaded } from '../../server/reload.ts';
import { doubtsAbout } from './doubts.ts';
import { type LoadedSettings, loadSettings, type SettingsSource } from './load.ts';
import { checkNamedFiles } from './named-files.ts';
import { type Settings, serverOptionsOf } from './settings.ts';

export interface ConfigReport extends LoadedSettings {
  /** The settings that the file gives otherwise than they are in force. */
  pending?: string[];
  /** Why the file could not be put in force. */
  problem?: string;
}

type ReloadReport = Reloaded & { file?: string; doubts: string[] };

export type ConfigCommands = {
  config(args: object): Promise<ConfigReport>;
  reload(args: object): Promise<ReloadReport>;
};

/** The settings of a server in this process, and where they come from. */
export class LiveSettings {
  inForce: Settings;
  file: string | undefined;
  readonly #source: SettingsSource;
  readonly #turns = new PQueue({ concurrency: 1 });

  static async load(source: SettingsSource): Promise<LiveSettings> {
    return new LiveSettings(source, await loadSettings(source));
  }

  private constructor(source: SettingsSource, { settings, file }: LoadedSettings) {
    this.#source = source;
    this.inForce = settings;
    this.file = file;
  }

  get options(): ReturnType<typeof serverOptionsOf> {
    return serverOptionsOf(this.inForce, this.file);
  }

  async report(): Promise<ConfigReport> {
    const report = { file: this.file, settings: this.inForce };
    try {
      const { file, settings } = await this.#read();
      checkNamedFiles(settings);
      return { ...report, file, pending: differences(this.inForce, settings) };
    } catch (error) {
      return { ...report, problem: messageOf(error) };
    }
  }

  reload(server: AgletServer): Promise<ReloadReport> {
    return this.#turns.add(async () => {
      const { file, settings } = await this.#read();
      const changed = differences(this.inForce, settings);
      // A setting that was taken out of the file must be seen to change.
      const cleared = Object.keys(this.options).map((name) => [name, undefined]);
      const outcome = await server.reload({ ...Object.fromEntries(cleared), ...serverOptionsOf(settings, file) });
      const needRestart = changed.filter((name) => outcome.needRestart.includes(name));
      const applied = changed.filter((name) => !needRestart.includes(name));
      this.inForce = { ...this.inForce, ...Object.fromEntries(applied.map((name) => [name, settings[name]])) };
      this.file = file;
      return { file, applied, needRestart, doubts: doubtsAbout(this.inForce) };
    });
  }

  /** A file that has gone, or is being written just now, must not pass for a wish to drop every site and key. */
  async #read(): Promise<LoadedSettings> {
    const loaded = await loadSettings({ ...this.#source, file: this.file });
    if (loaded.file !== undefined && fs.statSync(loaded.file).size === 0)
      throw new Error(`${loaded.file} is empty. If the defaults are meant, put a comment in it.`);
    return loaded;
  }
}
