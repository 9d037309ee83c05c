import type { ReadingRules } from '../../../../lib/services/site.ts';
import { SiteError } from '../../basics/site-error.ts';
import { compileSelectors, type ElementTest } from './selectors.ts';

/** A visitor's rules, ready to apply. */
export interface PageView {
  isIgnored: ElementTest;
  /** Undefined when the whole page counts. */
  isContent?: ElementTest;
  patterns: RegExp[];
  keepHtml: boolean;
}

/** Throws, naming it, on a selector or pattern that is not valid. */
export function compileRules({ ignore = [], content, ignorePatterns = [], keepHtml = false }: ReadingRules): PageView {
  return {
    isIgnored: compileSelectors(ignore),
    isContent: content === undefined ? undefined : compileSelectors([content]),
    patterns: ignorePatterns.map(compilePattern),
    keepHtml,
  };
}

function compilePattern(pattern: string): RegExp {
  try {
    return new RegExp(pattern, 'gu');
  } catch {
    // Unicode mode refuses harmless habits, such as `\-`.
  }
  try {
    return new RegExp(pattern, 'g');
  } catch (error) {
    const fault = (error as Error).message.split(': ').at(-1);
    throw new SiteError(`"${pattern}" is not a usable regular expression: ${fault}. Give one such as "Visits: \\d+".`);
  }
}
