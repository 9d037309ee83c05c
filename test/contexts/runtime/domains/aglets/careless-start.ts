import { Aglet } from 'aglets';

void Promise.reject(new Error('top'));
setTimeout(() => Promise.reject(new Error('timer at the top')), 10);

export default class CarelessStart extends Aglet {
  size = [Promise.reject(new Error('field'))].length;

  constructor() {
    super();
    void Promise.reject(new Error('constructor'));
  }
}
