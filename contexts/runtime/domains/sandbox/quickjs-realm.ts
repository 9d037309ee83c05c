import type { QuickJSContext, QuickJSHandle, QuickJSRuntime, QuickJSWASMModule } from 'quickjs-emscripten-core';
import { nodeBase64 } from '../../../../lib/values/base64.ts';
import { BUNDLE_FILE, KERNEL_FILE } from '../../bundler/realm-names.ts';
import type { WasmLimits } from '../../wasm/budget.ts';
import { WasmEngine } from '../../wasm/wasm-engine.ts';
import { MAX_GATHERED_REPORTS, type TextPorts } from '../protocol.ts';

/** Well within the engine's own stack, so that deep recursion is an ordinary error. */
const STACK_BYTES = 2 << 20;

const STOPPED = JSON.stringify({ error: { name: 'Error', message: 'The aglet is being stopped.' } });

export interface RealmScripts {
  kernel: string;
  bundle: string;
}

export type RealmPorts = Omit<TextPorts, 'wasm' | 'base64'>;

/** The kernel and one bundle in a QuickJS runtime of their own. */
export class QuickJsRealm {
  readonly #runtime: QuickJSRuntime;
  readonly #context: QuickJSContext;
  readonly #deliver: QuickJSHandle;
  readonly #finish: QuickJSHandle;
  readonly #callImport: QuickJSHandle;
  readonly #wasm: WasmEngine;
  readonly #shouldStop: () => boolean;
  /** What cut QuickJS short in a call from a module, which may have left it little of the thread's stack. */
  #breakage?: unknown;

  constructor(
    engine: QuickJSWASMModule,
    scripts: RealmScripts,
    ports: RealmPorts,
    wasmLimits: WasmLimits,
    shouldStop: () => boolean,
  ) {
    this.#shouldStop = () => shouldStop() || this.#breakage !== undefined;
    this.#wasm = new WasmEngine(wasmLimits, (call) => this.#answerModule(call));
    this.#runtime = engine.newRuntime({ maxStackSizeBytes: STACK_BYTES, interruptHandler: this.#shouldStop });
    this.#context = this.#runtime.newContext();
    const context = this.#context;

    const boot = context
      .unwrapResult(context.evalCode(scripts.kernel, KERNEL_FILE, { type: 'global' }))
      .consume((crossings) => context.getProp(crossings, 'byText'));
    const portsObject = this.#expose(ports);
    const kernel = context.unwrapResult(context.callFunction(boot, context.undefined, portsObject));
    const load = context.getProp(kernel, 'load');
    this.#deliver = context.getProp(kernel, 'deliver');
    this.#finish = context.getProp(kernel, 'finish');
    this.#callImport = context.getProp(kernel, 'callImport');
    const bundle = context.unwrapResult(context.evalCode(scripts.bundle, BUNDLE_FILE, { type: 'global' }));
    context.unwrapResult(context.callFunction(load, context.undefined, bundle)).dispose();
    for (const handle of [boot, portsObject, kernel, load, bundle]) handle.dispose();
  }

  /** Run a command and all its promise jobs, and give the reports that it has gathered. Failures are reported too. */
  deliver(command: string, gathersAll: boolean): string[] {
    const context = this.#context;
    const text = context.newString(command);
    context.callFunction(this.#deliver, context.undefined, text, gathersAll ? context.true : context.false).dispose();
    text.dispose();
    let gathered: string | undefined;
    do {
      while (this.#runtime.hasPendingJob()) this.#runtime.executePendingJobs().dispose();
      gathered = this.#tryToFinish();
    } while (gathered === undefined);
    if (this.#breakage) throw this.#breakage;
    return gathered ? gathered.split('\n', MAX_GATHERED_REPORTS) : [];
  }

  dispose(): void {
    this.#deliver.dispose();
    this.#finish.dispose();
    this.#callImport.dispose();
    this.#wasm.close();
    this.#context.dispose();
    this.#runtime.dispose();
  }

  #tryToFinish(): string | undefined {
    const context = this.#context;
    const result = context.callFunction(this.#finish, context.undefined);
    const isOver = result.error !== undefined || !context.eq(result.value, context.false);
    const gathered = isOver && !result.error ? context.getString(result.value) : '';
    result.dispose();
    return isOver ? gathered : undefined;
  }

  #expose(ports: RealmPorts): QuickJSHandle {
    const context = this.#context;
    const object = context.newObject();
    const base64 = context.newObject();
    const add = (holder: QuickJSHandle, name: string, call: (...args: QuickJSHandle[]) => QuickJSHandle): void =>
      context.newFunction(name, call).consume((exposed) => context.setProp(holder, name, exposed));
    for (const [name, port] of Object.entries(ports) as [string, (text: string) => string | undefined][]) {
      add(object, name, (text) => {
        const result = port(context.getString(text));
        return result === undefined ? context.undefined : context.newString(result);
      });
    }
    add(object, 'wasm', (text, bytes) => this.#askModules(text, bytes));
    add(base64, 'toBase64', (bytes) => context.newString(nodeBase64.toBase64(this.#bytesOf(bytes))));
    add(base64, 'fromBase64', (text) => context.newArrayBuffer(nodeBase64.fromBase64(context.getString(text))));
    base64.consume((each) => context.setProp(object, 'base64', each));
    return object;
  }

  #bytesOf(handle: QuickJSHandle): ArrayBuffer {
    return this.#context.getArrayBuffer(handle).consume(({ value }) => value.slice().buffer);
  }

  #askModules(text: QuickJSHandle, handle?: QuickJSHandle): QuickJSHandle {
    const context = this.#context;
    if (this.#shouldStop()) return context.newString(STOPPED);
    const hasBytes = handle && context.typeof(handle) === 'object';
    const bytes = hasBytes ? this.#bytesOf(handle) : undefined;
    const answer = this.#wasm.port(context.getString(text), bytes);
    return typeof answer === 'string' ? context.newString(answer) : context.newArrayBuffer(answer);
  }

  #answerModule(call: string): string {
    const context = this.#context;
    if (this.#shouldStop()) return 'null';
    try {
      const result = context
        .newString(call)
        .consume((text) => context.callFunction(this.#callImport, context.undefined, text));
      const answer = result.error ? 'null' : context.getString(result.value);
      result.dispose();
      return answer;
    } catch (error) {
      this.#breakage = error;
      return 'null';
    }
  }
}
