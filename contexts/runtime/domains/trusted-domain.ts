import fs from 'node:fs';
import vm from 'node:vm';
import { messageOf } from '../../../lib/error-record.ts';
import { nodeBase64 } from '../../../lib/values/base64.ts';
import { builtFile } from '../../common/package-files.ts';
import type { Bundle } from '../bundler/bundle.ts';
import { BUNDLE_FILE, KERNEL_FILE } from '../bundler/realm-names.ts';
import { NO_LIMITS } from '../wasm/budget.ts';
import { WasmEngine } from '../wasm/wasm-engine.ts';
import type { ProtectionDomain, Realm, RealmHost } from './domain.ts';
import { compute } from './natives.ts';
import type { Command, Crossings, Kernel, KernelPorts } from './protocol.ts';

/** Aglets that only message each other never wait for I/O, and would starve the server of it. */
const BATCHES_PER_YIELD = 64;

/** Running any script makes a context run its promise jobs. */
const runJobs = new vm.Script('');
let kernelScript: vm.Script | undefined;

/**
 * The `Promise.prototype` of each realm. The kernel cannot track what a native `async` function returns, such as one
 * made by `eval`, and its rejection must not end the server.
 */
const realmPromises = new WeakSet<object>();

/** Native V8 on the server's own thread: fast and open to the inspector, with no limits and no security claim. */
export class TrustedDomain implements ProtectionDomain {
  readonly #realms = new Set<Realm>();
  readonly #compile: (bundle: Bundle) => vm.Script;

  /** A debugger supplies its own `compile`, to add a source map. */
  constructor(compile = ({ code }: Bundle): vm.Script => new vm.Script(code, { filename: BUNDLE_FILE })) {
    this.#compile = compile;
  }

  openRealm(_owner: string, bundle: Bundle, host: RealmHost): Realm {
    kernelScript ??= new vm.Script(fs.readFileSync(builtFile(KERNEL_FILE), 'utf8'), { filename: KERNEL_FILE });
    if (!process.listeners('unhandledRejection').includes(onUnhandledRejection)) {
      process.on('unhandledRejection', onUnhandledRejection);
    }
    const realm = this.#newRealm(kernelScript, bundle, host);
    this.#realms.add(realm);
    return realm;
  }

  whenIdle(): Promise<void> {
    return new Promise(setImmediate);
  }

  async close(): Promise<void> {
    this.#realms.clear();
  }

  #newRealm(boot: vm.Script, unloaded: Bundle | undefined, host: RealmHost): Realm {
    // With an object for its globals, every use of one, even `JSON` or `Promise`, would call out of the engine.
    const context = vm.createContext(vm.constants.DONT_CONTEXTIFY, { microtaskMode: 'afterEvaluate' });
    const ports: KernelPorts = {
      report: (report) => void host.receive(report),
      query: (query) => host.answer(query),
      compute,
      base64: nodeBase64,
      wasm: new WasmEngine(NO_LIMITS, (call) => kernel.callImport(call)).port,
    };
    const kernel: Kernel = (boot.runInContext(context) as Crossings).byCopy(ports);
    realmPromises.add(vm.runInContext('Promise.prototype', context));
    const commands: Command[] = [];
    let batches = 0;

    const runCommands = (): void => {
      for (const command of commands.splice(0)) {
        if (!this.#realms.has(realm)) return;
        try {
          if (unloaded) kernel.load(this.#compile(unloaded).runInContext(context));
          unloaded = undefined;
          kernel.deliver(command);
          do runJobs.runInContext(context);
          while (!kernel.finish());
        } catch (error) {
          realm.close();
          host.lost((each) => each === command.instance, `its code broke its realm (${messageOf(error)})`);
        }
      }
    };
    const realm: Realm = {
      deliver(command) {
        if (commands.push(command) > 1) return;
        if (++batches % BATCHES_PER_YIELD === 0) setImmediate(runCommands);
        else void Promise.resolve().then(runCommands);
      },
      close: () => void this.#realms.delete(realm),
    };
    return realm;
  }
}

function onUnhandledRejection(reason: unknown, promise: Promise<unknown>): void {
  for (let link: object | null = promise; link; link = Object.getPrototypeOf(link)) if (realmPromises.has(link)) return;
  // Listening switches off Node's own reaction, so restore it for the rest of the program.
  if (process.listenerCount('unhandledRejection') === 1) throw reason;
}
