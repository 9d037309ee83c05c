import fs from 'node:fs';
import vm from 'node:vm';
import { builtFile } from '../../contexts/common/package-files.ts';
import type { Bundle } from '../../contexts/runtime/bundler/bundle.ts';
import { KERNEL_FILE } from '../../contexts/runtime/bundler/realm-names.ts';
import type { ProtectionDomain, Realm, RealmHost } from '../../contexts/runtime/domains/domain.ts';
import { compute } from '../../contexts/runtime/domains/natives.ts';
import type { Command, Kernel, KernelPorts } from '../../contexts/runtime/domains/protocol.ts';
import { NO_LIMITS } from '../../contexts/runtime/wasm/budget.ts';
import { WasmEngine } from '../../contexts/runtime/wasm/wasm-engine.ts';
import { nodeBase64 } from '../../lib/values/base64.ts';
import type { WitnessFor } from './script.ts';
import { steadyWeakRefs } from './weak-refs.ts';

const boot = new vm.Script(fs.readFileSync(builtFile(KERNEL_FILE), 'utf8'), { filename: KERNEL_FILE });
const runJobs = new vm.Script('');

/** The real kernel, with one bundle loaded. Starting one takes milliseconds, so it serves one realm after another. */
class Engine {
  host?: RealmHost;
  witnessFor?: WitnessFor;
  readonly weakRefs = steadyWeakRefs();
  readonly #context = vm.createContext({ WeakRef: this.weakRefs.WeakRef }, { microtaskMode: 'afterEvaluate' });
  readonly #kernel: Kernel;

  constructor({ code }: Bundle) {
    const ports: KernelPorts = {
      report: (report) => void this.host?.receive(report),
      query: (query) => (this.host as RealmHost).answer(query),
      compute,
      base64: nodeBase64,
      wasm: new WasmEngine(NO_LIMITS, (call) => this.#kernel.callImport(call)).port,
    };
    this.#kernel = boot.runInContext(this.#context).byCopy(ports);
    this.#context.witnessFor = (agletId: string) => this.witnessFor?.(agletId);
    this.#kernel.load(vm.runInContext(code, this.#context));
  }

  run(command: Command): void {
    this.#kernel.deliver(command);
    do runJobs.runInContext(this.#context);
    while (!this.#kernel.finish());
  }
}

const spareEngines = new Map<string, Engine[]>();

/** Runs aglets on this thread and within the step that causes it, so that the seed decides every order. */
export class SimulatedDomain implements ProtectionDomain {
  witnessFor?: WitnessFor;
  readonly #realms = new Set<Realm>();
  #isClosed = false;

  openRealm(_owner: string, bundle: Bundle, host: RealmHost): Realm {
    if (this.#isClosed) return { deliver: () => {}, close: () => {} };
    const spare = spareEngines.get(bundle.hash) ?? [];
    spareEngines.set(bundle.hash, spare);
    const engine = spare.pop() ?? new Engine(bundle);
    engine.host = host;
    engine.witnessFor = this.witnessFor;
    const instances = new Set<number>();
    const realm: Realm = {
      deliver: (command) => {
        instances.add(command.instance);
        queueMicrotask(() => this.#realms.has(realm) && engine.run(command));
      },
      close: () => {
        if (!this.#realms.delete(realm)) return;
        engine.host = undefined;
        for (const instance of instances) engine.run({ op: 'drop', instance });
        engine.weakRefs.collect();
        spare.push(engine);
      },
    };
    this.#realms.add(realm);
    return realm;
  }

  async whenIdle(): Promise<void> {}

  async close(): Promise<void> {
    this.#isClosed = true;
    for (const realm of this.#realms) realm.close();
  }
}
