import type { Crossings } from '../protocol.ts';
import { textOfQuery } from '../query-text.ts';
import { boot } from './kernel.ts';

/** Anything deeper may be a cycle. */
const MAX_DEPTH = 32;

/** The ways to start a kernel, by how what it says and hears gets across. */
export const crossings: Crossings = {
  byText(ports) {
    const kernel = boot({
      ...ports,
      report(report) {
        // The last line before a hang is the one that explains it.
        const refusal = (report.op === 'log' ? ports.reportAtOnce : ports.report)(JSON.stringify(report));
        return refusal && JSON.parse(refusal).error;
      },
      query: (query) => JSON.parse(ports.query(textOfQuery(query))),
    });
    return { ...kernel, deliver: (text) => kernel.deliver(JSON.parse(text)) };
  },

  // Only what an aglet gives or can get hold of is copied. The rest is made anew for each crossing.
  byCopy(ports) {
    const kernel = boot({
      ...ports,
      report(report) {
        if (report.op === 'call') report.args = copyAsJson(report.args);
        else if (report.op === 'machine') report.note = copyAsJson(report.note);
        else if (report.op === 'done') report.outcome = copyAsJson(report.outcome);
        return ports.report(report);
      },
      query: (query) => copyAsJson(ports.query(copyAsJson(query))),
    });
    return {
      ...kernel,
      deliver(command) {
        if (command.op === 'settle') command.outcome = copyAsJson(command.outcome);
        kernel.deliver(command.op === 'settle' || command.op === 'message' ? command : copyAsJson(command));
      },
    };
  },
};

/** What writing it as JSON and reading that would give, in this realm's objects. Its strings are not gone through. */
function copyAsJson<Value>(value: Value, depth?: number): Value;
function copyAsJson(value: unknown, depth = 0): unknown {
  if (typeof value === 'string' || typeof value === 'boolean' || value === null || value === undefined) return value;
  if (typeof value === 'number') return Number.isFinite(value) ? value + 0 : null;
  if (typeof value !== 'object' || depth > MAX_DEPTH || (value as Date).toJSON) return throughText(value);
  if (Array.isArray(value)) return Array.from(value, (item) => copyAsJson(item, depth + 1) ?? null);
  // JSON reads some others, such as a boxed string, by more than their keys.
  if (Object.prototype.toString.call(value) !== '[object Object]') return throughText(value);
  const copy: Record<string, unknown> = {};
  for (const key in value) {
    if (!Object.hasOwn(value, key)) continue;
    if (key === '__proto__') return throughText(value);
    const item = copyAsJson((value as typeof copy)[key], depth + 1);
    if (item !== undefined) copy[key] = item;
  }
  return copy;
}

function throughText(value: unknown): unknown {
  return JSON.parse(JSON.stringify({ value })).value;
}
