import fs from 'node:fs';
import { build } from 'esbuild';
import { packageFile } from '../../../common/package-files.ts';
import { STYLE_FILE } from './look.ts';

const DARK_THEME = /:root\[data-theme="?dark"?\](\{[^}]*\})/;

/** A step of the build: the search page's style, made from the console's. */
export async function buildSearchStyle(): Promise<void> {
  const { outputFiles } = await build({
    entryPoints: [packageFile('contexts/indexer/search/page/search-page.css')],
    bundle: true,
    minify: true,
    write: false,
    target: ['chrome111', 'firefox115', 'safari16.4'],
    logLevel: 'warning',
  });
  const style = outputFiles[0]?.text ?? '';
  if (!DARK_THEME.test(style)) throw new Error("The console's theme has no rule with its dark colours.");
  // The console chooses its theme by script, and this page has none.
  fs.writeFileSync(STYLE_FILE, style.replace(DARK_THEME, '@media (prefers-color-scheme:dark){:root$1}'));
}
