import { apiPage } from './api.ts';
import { commandsPage } from './commands.ts';
import { limitsPage } from './limits.ts';
import { settingsPage } from './settings.ts';

const NOTICE = '<!-- `npm run reference` makes this page from the code. Do not edit it. -->';

const PAGES = { commands: commandsPage, settings: settingsPage, limits: limitsPage, api: apiPage };

/** Each generated page's path, and the function that makes its text. */
export const REFERENCE = Object.entries(PAGES).map(([name, make]) => ({
  file: `docs/reference/${name}.md`,
  text: async (): Promise<string> => `${NOTICE}\n\n${await make()}\n`,
}));
