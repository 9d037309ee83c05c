import path from 'node:path';
import { TestNetwork } from '../../../../contexts/tools/testing/index.ts';
import { evaluateAll } from './aglets/expressions.ts';

// Prints what the expressions give in Node and in each domain. A program of its own, since LANG is read at the start.

const results: Record<string, unknown> = { node: evaluateAll() };
for (const domain of ['sandbox', 'trusted'] as const) {
  const network = await TestNetwork.start({ hosts: ['home'], domain });
  const aglet = await network.host('home').create(path.join(import.meta.dirname, 'aglets/evaluator.ts'));
  results[domain] = await aglet.sendMessage('evaluate');
  await network.stop();
}
console.log(JSON.stringify(results));
