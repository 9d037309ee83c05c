export function table(headings: string[], rows: string[][]): string {
  const line = (cells: string[]): string => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
  return [headings, headings.map(() => '---'), ...rows].map(line).join('\n');
}

export const code = (text: string): string => `\`${text}\``;

export const link = (text: string, heading: string): string =>
  `[${code(text)}](#${heading.toLowerCase().replaceAll(' ', '-')})`;

/** Help texts begin in lower case, and are not Markdown. */
export const fromHelp = (text: string): string =>
  text.replace(/^[a-z]+\b(?!\()/, (word) => word[0].toUpperCase() + word.slice(1)).replaceAll('*', '\\*');

export const count = (value: number): string => Number(value).toLocaleString('en');

/** In the largest of these units that gives a whole number. */
export function inUnits(units: Record<string, number>): (value: number) => string {
  return (value) => {
    const [name, unit] = Object.entries(units).findLast(([, each]) => value % each === 0) ?? ['', Number.NaN];
    return `${count(value / unit)} ${name}`;
  };
}
