/** Prints a Markdown table under a heading, ready for docs/internals/performance.md. The first row is the header. */
export function printTable(title: string, [header = [], ...rows]: string[][]): void {
  const lines = [header, header.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`);
  console.log(`\n### ${title}\n\n${lines.join('\n')}`);
}

export const verdict = (isMet: boolean): string => (isMet ? 'met' : 'MISSED');

/** With thousands separators and a fixed number of decimals. */
export const figure = (value: number, decimals = 0): string =>
  value.toLocaleString('en-US', { minimumFractionDigits: decimals, maximumFractionDigits: decimals });
