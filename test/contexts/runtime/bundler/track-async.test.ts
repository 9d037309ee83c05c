import { expect } from 'chai';
import { trackAsyncFunctions } from '../../../../contexts/runtime/bundler/track-async.ts';

/** Each is the body of a function, whose result must be the same with and without the wrappers. */
const PROGRAMS = {
  'parameters and lengths':
    'async function f(a,{b},c=a+b,...d){var a;return[a,b,c,d,arguments.length]}const g=async(a,b=2,...c)=>[a,b,c],h=async a=>a;' +
    'return Promise.all([f(1,{b:2}),f(1,{b:2},3,4),g(1),g(1,3,4),h(5),f.length,g.length,h.length,f.name,g.name])',
  'a parameter that fails': 'async function f({a}){}return f().catch(e=>e.name)',
  'this, super and private methods':
    'class A{async m(){return 1}}class B extends A{n=2;f=async()=>this.n;async m(){await 0;return await super.m()+await this.#p()}' +
    'async#p(){return this.n}static async["s"+"async"](){return this.name}async async(){return 3}}' +
    'const b=new B,{f}=b;return Promise.all([b.m(),f(),B.sasync(),b.async()])',
  'names that must not be hidden':
    'const m=()=>1,o={async m(){return m()},async:async function(){return 2},async __proto__(){return 3}};' +
    'return Promise.all([o.m(),o.async(),o.__proto__(),(async function r(n){return n?r(n-1):"done"})(2)])',
  'throws of what is no Error':
    'async function f(n){if(n)throw"a"+await n;else throw{n}}return Promise.allSettled([f(0),f(1)])',
  "the script's own variables":
    'const __rest=1,__0=2,$_=3,$_0=4,$__=5;return(async a=>{try{throw[__rest,__0,$_,$_0,$__]}catch(e){return e}})(0)',
  'functions that touch':
    'async function a(){return 1}async function b(f=async()=>async()=>({x:2})){return(await f())()}return Promise.all([a(),b()])',
};

describe('Wrapping async functions', () => {
  for (const [what, body] of Object.entries(PROGRAMS)) {
    it(`keeps the meaning of ${what}`, async () => {
      const code = `(function(){"use strict";${body}})`;
      const run = (script: string) => new Function(`return ${script}()`)();
      const wrapped = trackAsyncFunctions(code).code;
      expect(wrapped).to.include('.then()');
      expect(await run(wrapped)).to.eql(await run(code));
    });
  }
});
