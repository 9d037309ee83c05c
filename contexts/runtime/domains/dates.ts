const LOCAL_METHOD = /^([gs]et(FullYear|Month|Date|Day|Hours|Minutes|Seconds|Milliseconds)|to(Date|Time)?String)$/;

const numbersIn = (texts: string[]): number[] => texts.slice(0, 7).map(Number);

/** The host's local time, for the sandbox's `Date`. Numbers come as text, and NaN goes back as null. */
export const dateNatives = {
  parseDate: (text: string): number | null => Date.parse(String(text)),
  makeDate: (fields: string[]): number | null => new Date(...(numbersIn(fields) as [number, number])).getTime(),
  callDate(time: number | null, method: string, args: string[]): unknown {
    if (!LOCAL_METHOD.test(method)) throw new TypeError('Date has no such method.');
    const date = new Date(Number(time ?? Number.NaN));
    return Reflect.apply(Reflect.get(date, method), date, numbersIn(args));
  },
  /** In tenths of a millisecond, as browsers have it: a finer clock would help a visitor to time the processor's caches. */
  steadyTime: (): number => Math.floor((performance.timeOrigin + performance.now()) * 10) / 10,
};
