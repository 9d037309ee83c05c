import cron from 'node-cron';

/** Returns what is wrong with a cron expression, if anything. */
export function checkCron(expression: string): string | undefined {
  const fault = cronFault(expression);
  return fault && `"${expression}" is not a cron schedule such as "*/5 * * * *": ${fault}`;
}

function cronFault(expression: string): string | undefined {
  // node-cron writes a range out in full before it checks it, so a long one would take all the server's memory.
  if (/\d{3}/.test(expression)) return 'its numbers have one or two digits';
  const [fault] = cron.validateDetailed(expression).errors;
  if (fault) return fault.message;
  const trial = cron.createTask(expression, () => {});
  try {
    trial.getNextRuns(1);
    return undefined;
  } catch {
    return 'no date fits it';
  } finally {
    void trial.destroy();
  }
}
