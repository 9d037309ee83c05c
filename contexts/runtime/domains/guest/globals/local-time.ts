import type { Compute } from '../outcome.ts';
import { define } from './define.ts';

/** Since then every zone is a whole number of minutes from UTC, which is all that QuickJS can tell. */
const WHOLE_MINUTES_SINCE = Date.UTC(1973, 0);
/** Both engines read this alike. Other forms are each engine's own affair. */
const ISO_INSTANT = /^\d{4}-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|30)T([01]\d|2[0-3]):[0-5]\d:[0-5]\d\.\d{3}Z$/;

let virtualTime: number | undefined;
/** Present where the engine's own idea of local time is not to be used. */
let host: Compute | undefined;
let isReplaced = false;

const EngineDate = Date;
const { now: realNow, parse: engineParse } = Date;
const { getTime, setTime } = Date.prototype;

/** From the first call on, `Date` and `performance` tell this time and not the real one. */
export function setVirtualTime(now: number): void {
  virtualTime = now;
  replaceDate();
}

/** It counts from 1970, so that a difference still means something after a move or a restart. */
export function performanceOver(compute: Compute): object {
  return { timeOrigin: 0, now: () => virtualTime ?? compute('steadyTime') };
}

/** QuickJS reads fewer forms of dates than V8, names no zones, and is an hour out near a change of the clocks. */
export function useHostsLocalTime(compute: Compute): void {
  host = compute;
  replaceDate();
  const ask = (date: Date, method: string, args: unknown[] = []): unknown =>
    compute('callDate', getTime.call(date), method, args.map(numberText)) ?? Number.NaN;
  const prototype = Date.prototype as unknown as Record<string, (this: Date, ...args: unknown[]) => unknown>;
  for (const unit of ['FullYear', 'Month', 'Date', 'Day', 'Hours', 'Minutes', 'Seconds', 'Milliseconds']) {
    const [getter, setter] = [`get${unit}`, `set${unit}`];
    const engineGet = prototype[getter] as () => number;
    prototype[getter] = function () {
      return getTime.call(this) < WHOLE_MINUTES_SINCE ? ask(this, getter) : engineGet.call(this);
    };
    if (unit === 'Day') continue;
    prototype[setter] = function (...args) {
      return setTime.call(this, ask(this, setter, args) as number);
    };
  }
  for (const method of ['toString', 'toDateString', 'toTimeString']) {
    prototype[method] = function () {
      return ask(this, method);
    };
  }
}

/** JSON has no NaN. */
const numberText = (value: unknown): string => String(+(value as number));

const now = (): number => virtualTime ?? realNow();

function parse(value: unknown): number {
  const text = `${value}`;
  return !host || ISO_INSTANT.test(text) ? engineParse(text) : (host('parseDate', text) ?? Number.NaN);
}

function argumentsFor(args: unknown[]): unknown[] {
  if (args.length === 0) return [now()];
  if (args.length > 1) return host ? [host('makeDate', args.map(numberText)) ?? Number.NaN] : args;
  return typeof args[0] === 'string' || args[0] instanceof String ? [parse(args[0])] : args;
}

function replaceDate(): void {
  if (isReplaced) return;
  isReplaced = true;
  const Replaced: DateConstructor = new Proxy(EngineDate, {
    construct: (target, args, newTarget) =>
      Reflect.construct(target, argumentsFor(args), newTarget === Replaced ? target : newTarget),
    apply: () => new EngineDate(now()).toString(),
  });
  define(EngineDate, { now, parse });
  define(EngineDate.prototype, { constructor: Replaced });
  define(globalThis, { Date: Replaced });
}
