import { type Crossings, MAX_GATHERED_REPORTS, type Report, SMALL_STATE } from '../protocol.ts';
import { textOfQuery } from '../query-text.ts';
import { boot } from './kernel.ts';

/** Anything deeper may be a cycle. */
const MAX_DEPTH = 32;

/** The ways to start a kernel, by how what it says and hears gets across. */
export const crossings: Crossings = {
  byText(ports) {
    const gathered: string[] = [];
    let isGathering = false;
    const sendGathered = (): void => {
      while (gathered.length > 0) ports.report(gathered.shift() as string);
    };
    const kernel = boot({
      ...ports,
      report(report) {
        const text = JSON.stringify(report);
        if (isGathering && gathered.length < MAX_GATHERED_REPORTS && isNeverRefused(report, text)) {
          gathered.push(text);
          return undefined;
        }
        sendGathered();
        // The last line before a hang is the one that explains it.
        const refusal = (report.op === 'log' ? ports.reportAtOnce : ports.report)(text);
        return refusal && JSON.parse(refusal).error;
      },
      query(query) {
        sendGathered();
        return JSON.parse(ports.query(textOfQuery(query)));
      },
    });
    return {
      ...kernel,
      deliver(text, gathersAll) {
        // Any that are left are those of a command that was stopped.
        gathered.length = 0;
        isGathering = gathersAll;
        kernel.deliver(JSON.parse(text));
      },
      finish() {
        const wasGathering = isGathering;
        isGathering = true;
        const isOver = kernel.finish();
        isGathering = wasGathering;
        return isOver && gathered.join('\n');
      },
    };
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

/** It is small and shallow, and nothing is timed from it. */
function isNeverRefused(report: Report, text: string): boolean {
  const { op } = report;
  const isFlat = op === 'call' ? report.name === 'request' : op === 'done' || op === 'answer' || op === 'state';
  return isFlat && text.length <= 2 * SMALL_STATE;
}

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
