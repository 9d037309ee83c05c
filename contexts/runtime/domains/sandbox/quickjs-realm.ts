import type { QuickJSContext, QuickJSHandle, QuickJSRuntime, QuickJSWASMModule } from 'quickjs-emscripten-core';
import { BUNDLE_FILE, KERNEL_FILE } from '../../bundler/realm-names.ts';
import type { KernelPorts } from '../protocol.ts';

/** Well within the engine's own stack, so that deep recursion is an ordinary error. */
const STACK_BYTES = 2 << 20;

export interface RealmScripts {
  kernel: string;
  bundle: string;
}

/** The kernel and one bundle in a QuickJS runtime of their own. */
export class QuickJsRealm {
  readonly #runtime: QuickJSRuntime;
  readonly #context: QuickJSContext;
  readonly #deliver: QuickJSHandle;
  readonly #finish: QuickJSHandle;

  constructor(engine: QuickJSWASMModule, scripts: RealmScripts, ports: KernelPorts, shouldStop: () => boolean) {
    this.#runtime = engine.newRuntime({ maxStackSizeBytes: STACK_BYTES, interruptHandler: shouldStop });
    this.#context = this.#runtime.newContext();
    const context = this.#context;

    const boot = context.unwrapResult(context.evalCode(scripts.kernel, KERNEL_FILE, { type: 'global' }));
    const portsObject = this.#expose(ports);
    const kernel = context.unwrapResult(context.callFunction(boot, context.undefined, portsObject));
    const load = context.getProp(kernel, 'load');
    this.#deliver = context.getProp(kernel, 'deliver');
    this.#finish = context.getProp(kernel, 'finish');
    const bundle = context.unwrapResult(context.evalCode(scripts.bundle, BUNDLE_FILE, { type: 'global' }));
    context.unwrapResult(context.callFunction(load, context.undefined, bundle)).dispose();
    for (const handle of [boot, portsObject, kernel, load, bundle]) handle.dispose();
  }

  /** Run a command and all its promise jobs. The kernel reports failures itself, so results are not read. */
  deliver(command: string): void {
    const text = this.#context.newString(command);
    this.#context.callFunction(this.#deliver, this.#context.undefined, text).dispose();
    text.dispose();
    while (this.#runtime.hasPendingJob()) this.#runtime.executePendingJobs().dispose();
    this.#context.callFunction(this.#finish, this.#context.undefined).dispose();
  }

  dispose(): void {
    this.#deliver.dispose();
    this.#finish.dispose();
    this.#context.dispose();
    this.#runtime.dispose();
  }

  #expose(ports: KernelPorts): QuickJSHandle {
    const context = this.#context;
    const object = context.newObject();
    for (const [name, port] of Object.entries(ports) as [string, (text: string) => string | undefined][]) {
      const exposed = context.newFunction(name, (text) => {
        const result = port(context.getString(text));
        return result === undefined ? context.undefined : context.newString(result);
      });
      context.setProp(object, name, exposed);
      exposed.dispose();
    }
    return object;
  }
}
