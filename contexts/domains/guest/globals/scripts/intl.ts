import type { ScriptNeeds } from '../install.ts';
import { intlOver } from './intl-classes.ts';
import { localeMethodsOver } from './locale-methods.ts';

export default ({ compute, EngineLocale }: ScriptNeeds) => ({
  Intl: intlOver(compute, EngineLocale),
  methods: localeMethodsOver(compute),
});
