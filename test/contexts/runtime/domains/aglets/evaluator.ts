import { Aglet, type Message } from 'aglets';
import { evaluateAll } from './expressions.ts';

export default class Evaluator extends Aglet {
  override handleMessage(message: Message): boolean {
    message.sendReply(evaluateAll());
    return true;
  }
}
