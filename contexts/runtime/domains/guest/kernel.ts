import { holdRecentProxies, shareProxiesInRealm } from '../../../../lib/aglet-proxy.ts';
import { toErrorRecord } from '../../../../lib/error-record.ts';
import { observers } from '../../../../lib/machine/notes.ts';
import { deserialize, serialize } from '../../../../lib/serialization.ts';
import { toThrownRecord } from '../../../../lib/thrown-values.ts';
import { useBase64 } from '../../../../lib/values/base64.ts';
import { findKeysOfViewsBy, recogniseProxiesBy } from '../../../../lib/values/writer.ts';
import { closeUnusedInstances, useWasmEngine } from '../../../../lib/wasm/engine-link.ts';
import { callImport } from '../../../../lib/wasm/imports.ts';
import { setJourneyHost } from '../../../../lib/way-home.ts';
import type { Command, Kernel, KernelPorts, MessageTask, Outcome, Task } from '../protocol.ts';
import { trackKeysOfViews } from './added-keys.ts';
import { AgletClasses, type BundleFunction } from './aglet-classes.ts';
import { keepAsyncFunctionsRecognisable } from './async-functions.ts';
import { noteCombinations } from './awaited.ts';
import { consoleWritingTo } from './console.ts';
import { installStandardGlobals } from './globals/install.ts';
import { setVirtualTime } from './globals/local-time.ts';
import { setSeed } from './globals/random.ts';
import { Guest } from './guest.ts';
import { GuestLink, unfinished } from './guest-link.ts';
import { computeThrough, whenDone } from './outcome.ts';
import { Rejections } from './rejections.ts';
import { StateKeeper } from './state-keeper.ts';
import { trackPromises } from './tracked-promise.ts';

interface Instance {
  link: GuestLink;
  guest?: Guest;
}

/**
 * The first code in every realm, in either protection domain. It sets up the globals and carries out commands.
 *
 * A domain runs all the promise jobs of one command before the next, so whatever code is running belongs to
 * the instance of the latest command. That is how the shared `setTimeout` and `console` know their caller.
 */
export function boot(ports: KernelPorts): Kernel {
  const instances = new Map<number, Instance>();
  let classes: AgletClasses;
  let running: GuestLink;
  /** Under which the top of the file ran, if that was only to find its class. */
  let topLevel: GuestLink | undefined;
  const rejections = new Rejections(() => running);
  /** The `done` reports of this command. They go last, since the host may end an instance on hearing one. */
  const ends: (() => void)[] = [];

  const { isAwaited, watchLoose } = trackPromises(rejections);
  keepAsyncFunctionsRecognisable();
  installGlobals(ports, () => running);
  noteCombinations(() => running?.awaited);
  // First, since the proxies that it makes are none of an aglet's.
  findKeysOfViewsBy(trackKeysOfViews());
  trackProxies();
  useWasmEngine(ports.wasm);
  useBase64(ports.base64);
  shareProxiesInRealm(() => running);
  setJourneyHost({
    reportGivingUp: (error) => running.report({ op: 'uncaught', source: 'journey', error: toErrorRecord(error) }),
    answerSender: () => running.report({ op: 'answer', task: running.task, answer: { reply: serialize(null) } }),
  });

  function begin(instance: Instance, task: Extract<Command, Task>): void {
    const { link } = instance;
    link.task = task.task;
    const end = (outcome: Outcome): void =>
      void ends.push(() => {
        instance.guest?.closeReplies(task.task, outcome);
        link.report({ op: 'done', task: task.task, outcome });
      });
    // Whatever a callback returns is none of the host's business, and might not be fit for JSON.
    const done = (value: unknown): void => end(task.op === 'callback' ? {} : { value });
    const failed = (error: unknown): void =>
      end({ error: (task.op === 'message' ? toThrownRecord : toErrorRecord)(error) });
    if (task.op === 'message' || task.op === 'callback' || task.op === 'contextEvent')
      link.keeper?.beginTurn(task.task, task.isInner ?? false);
    try {
      if (task.op === 'message') (instance.guest as Guest).handleMessage(task.task, task, done, failed);
      else whenDone(() => perform(instance, task), done, failed);
    } catch (error) {
      failed(error);
    }
  }

  function perform(instance: Instance, task: Exclude<Task, MessageTask>): unknown {
    if (task.op === 'findClass') return classes.find(task.name).name;
    if (task.op === 'start') {
      instance.link.notesEveryCall = task.notesEveryCall ?? false;
      instance.guest = new Guest(
        classes.find(task.facts.className).type,
        instance.link,
        task.facts,
        task.state,
        task.isUpgrade,
      );
      if (task.isUpgrade) return false;
      const { machine } = instance.guest;
      // New or arrived, a machine that is wrong fails here, before any of its callbacks.
      machine?.getDefinition();
      if (machine) observers.set(machine, (note) => instance.link.report({ op: 'machine', note }));
      if (instance.guest.isDurable) instance.link.keeper = new StateKeeper(instance.guest, instance.link, task);
      return instance.guest.isDurable;
    }
    if (task.op === 'waits') return instance.link.awaited.callsOf(task.tasks, task.isClosed, isAwaited);
    const guest = instance.guest as Guest;
    if (task.op === 'upgrade') return guest.upgrade(task.alarms);
    if (task.op === 'capture') return guest.capture();
    if (task.op === 'sketch') return guest.machine?.getSketch() ?? null;
    const { keeper } = instance.link;
    if (task.op === 'checkpoint') return keeper ? keeper.keep(task.mode) : void guest.giveState(false);
    return task.op === 'callback' ? guest.runCallback(task.callback) : guest.announce(task.event);
  }

  function linkFor({ op, instance }: Command): GuestLink {
    const link = (op === 'start' && topLevel) || new GuestLink(instance, ports);
    if (link === topLevel) {
      topLevel = undefined;
      link.passTo(instance);
    } else if (op === 'findClass' && !running) {
      topLevel = link;
      link.keepForFirstAglet();
    }
    return link;
  }

  function deliver(command: Command): void {
    if (command.now !== undefined) setVirtualTime(command.now);
    if (command.seed !== undefined) setSeed(command.seed);
    const isNew = command.op === 'start' || command.op === 'findClass';
    const instance: Instance | undefined = isNew ? { link: linkFor(command) } : instances.get(command.instance);
    if (!instance) return;
    if (command.op === 'start') instances.set(command.instance, instance);
    const { link } = instance;
    running = link;
    link.awaited.wake(command.op === 'timer' ? command.timer : undefined);
    if (command.now !== undefined) holdRecentProxies(link);
    if (link.keeper) unfinished.add(link);
    if (command.op !== 'drop') link.keeper?.wake();

    if (command.op === 'settle') link.settle(command.call, command.outcome);
    else if (command.op === 'timer') link.fireTimer(command.timer);
    else if (command.op === 'drop') {
      link.revoke();
      instances.delete(command.instance);
    } else begin(instance, command);
  }

  return {
    load(bundle) {
      classes = new AgletClasses(bundle as BundleFunction);
    },
    deliver,
    callImport,
    finish() {
      if (watchLoose()) return false;
      rejections.report();
      while (ends.length > 0) ends.shift()?.();
      if (unfinished.size > 0) {
        for (const link of unfinished) if (!link.isRevoked) link.keeper?.finish();
        unfinished.clear();
      }
      if (running?.isRevoked) closeUnusedInstances();
      return true;
    },
  };
}

function installGlobals(ports: KernelPorts, running: () => GuestLink): void {
  const timerSetter =
    (repeats: boolean) =>
    (callback: (...args: unknown[]) => unknown, delay?: number, ...args: unknown[]): number => {
      if (typeof callback !== 'function') throw new TypeError('A timer needs a function to call.');
      return running().setTimer(() => callback(...args), Math.min(Math.max(Number(delay) || 0, 0), 2 ** 52), repeats);
    };
  const clearTimer = (timer: number): void => running().clearTimer(timer);

  installStandardGlobals(computeThrough(ports));
  Object.assign(globalThis, {
    console: consoleWritingTo(running),
    setTimeout: timerSetter(false),
    setInterval: timerSetter(true),
    clearTimeout: clearTimer,
    clearInterval: clearTimer,
    queueMicrotask: (callback: () => unknown) => void Promise.resolve().then(() => running().guard(callback)),
    structuredClone: (value: unknown) => deserialize(serialize(value), { link: running() }),
  });
}

/** Note each `Proxy` that is made from now on, so that one can be refused and does not arrive as a bare copy. */
function trackProxies(): void {
  const made = new WeakSet<object>();
  const isProxy = made.has.bind(made);
  const note = (proxy: object): object => {
    made.add(proxy);
    recogniseProxiesBy(isProxy);
    return proxy;
  };
  const { revocable } = Proxy;
  Proxy.revocable = (target, handler) => {
    const pair = revocable(target, handler);
    note(pair.proxy);
    return pair;
  };
  globalThis.Proxy = new Proxy(Proxy, { construct: (type, args) => note(Reflect.construct(type, args)) });
}
