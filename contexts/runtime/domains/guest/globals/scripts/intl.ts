import type { ScriptNeeds } from '../install.ts';
import { intlOver } from './intl-classes.ts';
import { localeMethodsOver } from './locale-methods.ts';

export default ({ compute, engineIntl }: ScriptNeeds) => ({
  Intl: intlOver(compute, engineIntl),
  methods: localeMethodsOver(compute),
});
