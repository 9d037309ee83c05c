import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import path from 'node:path';
import express from 'express';
import type { Sketch } from '../../../lib/machine/sketch.ts';
import type { Bundle } from '../../runtime/bundler/bundle.ts';
import { Store } from '../../runtime/store/store.ts';
import { DataFolder } from '../../server/data-folder.ts';
import type { About } from '../console/calls/all.ts';
import type { StudentCalls } from '../console/calls/student.ts';
import { ConsoleEntrance } from '../console/entrance.ts';
import { control } from '../control/control-client.ts';
import { Recording } from '../timeline/recording.ts';
import type { Host } from './throwaway-network.ts';

/** The console of `aglets run`. It has a port of its own, since the hosts are new at each rerun. */
export class RunConsole {
  readonly recording = new Recording();
  readonly #entrance = new ConsoleEntrance(new Store(':memory:'), async () => () => this.#calls());
  readonly #file: string;
  readonly #sketches = new Map<string, Promise<Sketch | null>>();
  #port = 0;
  #hosts: Host[] = [];
  #bundle?: Bundle;

  static async start(file: string): Promise<RunConsole> {
    const runConsole = new RunConsole(file);
    const entrance = runConsole.#entrance;
    const server = express().disable('x-powered-by').use(entrance.route).listen(0, '127.0.0.1');
    await once(server.on('upgrade', entrance.upgrade), 'listening');
    runConsole.#port = (server.address() as AddressInfo).port;
    await entrance.listensOn(runConsole.#port);
    return runConsole;
  }

  private constructor(file: string) {
    this.#file = file;
  }

  async newLink(): Promise<string> {
    return (await this.#entrance.commands.consoleLink({})).url;
  }

  /** Show another run from now on. */
  follow(hosts: Host[], bundle: Bundle): void {
    this.#hosts = hosts;
    this.#bundle = bundle;
    this.#sketches.clear();
    this.recording.begin(hosts, path.basename(this.#file));
  }

  /** From the code, since the aglet itself is often gone by the time that somebody looks. */
  async #sketchOf(className: string): Promise<Sketch | null> {
    const bundle = this.#bundle;
    return bundle ? (await import('../drawing/sketch-bundle.ts')).sketchBundle(bundle, className) : null;
  }

  #calls(): StudentCalls & { about(): Promise<About> } {
    const calls: StudentCalls = {
      recording: async (_args, { item, signal }) => {
        for await (const each of this.recording.follow(signal)) await item(each);
      },
      sketch: ({ className }) => {
        const sketch = this.#sketches.get(className) ?? this.#sketchOf(className);
        this.#sketches.set(className, sketch);
        return sketch;
      },
      hostConsole: async ({ host }) => {
        const found = this.#hosts.find(({ name }) => name === host);
        if (!found) throw new Error(`This run has no host named "${host}".`);
        return control(new DataFolder(found.data), 'consoleLink', {});
      },
    };
    const url = `http://127.0.0.1:${this.#port}/`;
    return { ...calls, about: async () => ({ url, id: '', folder: '', role: 'run', calls: Object.keys(calls) }) };
  }
}
