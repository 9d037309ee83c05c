import { expect } from 'chai';
import { Message } from '../../../../lib/index.ts';
import { UNRULY } from '../../../support/wasm.ts';
import { describeInBothDomains, expectFailure, play, witness } from '../../../support/witness.ts';
import { witnessWith } from './support.ts';

const create = witnessWith({
  counter: `(import "env" "note" (func $note (param i32))) (memory 1) (data (i32.const 8) "hello")
    (global $hidden (mut i64) (i64.const 0)) (global (export "rate") (mut f64) (f64.const 1.5))
    (func $start (call $note (i32.const 1))) (start $start)
    (func (export "_initialize") (call $note (i32.const 2)))
    (func (export "count") (result i32 i64)
      (i32.store (i32.const 0) (i32.add (i32.load (i32.const 0)) (i32.const 1)))
      (global.set $hidden (i64.add (global.get $hidden) (i64.const 10)))
      (i32.load (i32.const 0)) (global.get $hidden))
    (func (export "tell") (param i32) (call $note (local.get 0)))
    (func (export "grow") (param i32) (result i32) (memory.grow (local.get 0)))`,
  relay: `(import "env" "ask" (func $ask (param f64 i64) (result f64)))
    (func (export "pass") (param f64 i64) (result f64) (call $ask (local.get 0) (local.get 1)))
    (func $divide (param i32) (result i32) (i32.div_u (i32.const 1) (local.get 0)))
    (func $outer (export "divide") (param i32) (result i32) (call $divide (local.get 0)))`,
  leaver: '(import "env" "dispose" (func)) (import "env" "toString" (func)) (import "wasi" "exit" (func))',
  bounded: `(memory 1 2) (table 1 funcref)
    (func (export "grow") (result i32) (memory.grow (i32.const 60000)))
    (func (export "growTable") (result i32) (table.grow 0 (ref.null func) (i32.const 9000000)))`,
  tabled: '(table 1 funcref) (func (export "go") (table.set 0 (i32.const 0) (ref.null func)))',
  stacked: `(import "env" "work" (func $work)) (global $calls (mut i32) (i32.const 0))
    (global $__stack_pointer (mut i32) (i32.const 4096))
    (func (export "look") (result i32 i32) (global.get $__stack_pointer) (global.get $calls))
    (func (export "enter") (param $traps i32)
      (global.set $calls (i32.add (global.get $calls) (i32.const 1)))
      (global.set $__stack_pointer (i32.sub (global.get $__stack_pointer) (i32.const 16)))
      (if (local.get $traps) (then unreachable))
      (call $work)
      (global.set $__stack_pointer (i32.add (global.get $__stack_pointer) (i32.const 16))))`,
  recurses: UNRULY.recurses,
});
const KEEP = `this.basket = new Basket();
  Basket.prototype.note = function (n) { this.items.push(n) };
  this.basket.counter = this.counter = wasm.counter.instantiate({ env: this.basket });`;
const TEACH = 'Basket.prototype.note = function (n) { this.items.push(n) };';

describeInBothDomains('A WebAssembly instance', (hosts) => {
  it('takes and gives every kind of number, through imports too', async () => {
    const script = `const seen = [];
      const { pass } = wasm.relay.instantiate({ env: { ask: (x, big) => (seen.push(big), x) } }).exports;
      return [[NaN, -0, -Infinity, 0.1, true].map((x) => pass(x, -(2n ** 63n))), seen[0]]`;
    expect(await play(await create(hosts.home), script)).to.eql([[Number.NaN, -0, -Infinity, 0.1, 1], -(2n ** 63n)]);
  });

  it('moves and is cloned with its memory, its globals and its imports, and starts only once', async () => {
    const aglet = await create(hosts.home);
    await play(
      aglet,
      `${KEEP} const { count, grow, rate } = this.counter.exports; count(); grow(40); rate.value = -0;
      this.counter.write(8, new Uint8Array(2)); this.counter.write(65536, new Uint8Array(2_500_000).fill(7))`,
    );
    await aglet.dispatch(hosts.away.url);
    const look = `${TEACH} const { count, tell, rate } = this.counter.exports; tell(3);
      const big = this.counter.read(65536, 2_500_001);
      return [count(), rate.value, [...this.counter.read(8, 5)], this.counter.getMemorySize() / 65536,
        big[0], big.indexOf(0, 2_490_000), this.basket.items, this.basket.counter === this.counter]`;
    const copy = await aglet.clone();
    for (const each of [aglet, copy])
      expect(await play(each, look)).to.eql([[2, 20n], -0, [0, 0, 108, 108, 111], 41, 7, 2_500_000, [1, 2, 3], true]);
  });

  it('is remembered when only its memory has changed, and is put back when a turn is undone', async () => {
    const server = await hosts.start();
    const aglet = await create(server);
    await play(aglet, `${KEEP} this.counter.exports.count()`);
    await play(aglet, 'this.counter.exports.count()');
    await expectFailure(
      play(aglet, 'this.counter.exports.count(); this.bad = () => {}'),
      'MessageException',
      'this.bad',
    );
    expect(await play(aglet, 'return this.counter.exports.count()')).to.eql([3, 30n]);
    await aglet.deactivate(0);
    await aglet.activate();
    expect(await play(aglet, `${TEACH} return this.counter.exports.count()`)).to.eql([4, 40n]);
  });

  it('is copied in a message, and can be passed on by an aglet that lacks its module', async () => {
    const [aglet, stranger] = [await create(hosts.home), await witness(hosts.away)];
    await play(aglet, 'this.w = wasm.bounded.instantiate(); this.w.write(5, Uint8Array.of(9))');
    const pass = async (to: typeof aglet, from: typeof aglet) => {
      await play(to, 'this.scripts.take = "this.got = m.getArg()"');
      await to.sendMessage(new Message('take', await play(from, 'return this.got ?? this.w')));
    };
    await pass(stranger, aglet);
    await expectFailure(play(stranger, 'this.got.read(5, 1)'), 'MessageException', 'build of bounded.wasm');
    await pass(aglet, stranger);
    expect(await play(aglet, 'this.w.write(5, Uint8Array.of(1)); return this.got.read(5, 1)[0]')).to.equal(9);
  });

  it('passes on what an import throws, and can be entered again from one', async () => {
    const script = `const thrown = new Basket();
      const { pass } = wasm.relay.instantiate({ env: { ask(x) { if (x < 0) throw thrown; return x && pass(x - 1, 0n) + 1 } } }).exports;
      try { pass(-1, 0n) } catch (error) { return [error === thrown, pass(20, 0n)] }`;
    expect(await play(await create(hosts.home), script)).to.eql([true, 20]);
  });

  it('gets back the stack of a call that a trap or an import cuts short, and of no call around it', async () => {
    const script = `const seen = [];
      const attempt = (traps) => { try { enter(traps) } catch { seen.push(look()) } };
      const { enter, look } = wasm.stacked.instantiate({ env: { work() { attempt(1); throw new Error('no') } } }).exports;
      attempt(1); attempt(0); return seen`;
    expect(await play(await create(hosts.home), script)).to.eql([
      [4096, 1],
      [4080, 3],
      [4096, 3],
    ]);
  });

  it("is refused growth past its own maximum, and a table's, as the standard says", async () => {
    const script = 'const { grow, growTable } = wasm.bounded.instantiate().exports; return [grow(), growTable()]';
    expect(await play(await create(hosts.home), script)).to.eql([-1, -1]);
  });

  const RELAY = 'wasm.relay.instantiate({ env: { async ask() {} } }).exports';
  for (const [what, script, message] of [
    ['a trap', `${RELAY}.divide(0)`, 'RuntimeError: divide by zero, in divide, called by outer'],
    ['endless recursion', 'wasm.recurses.instantiate().exports.go()', 'Maximum call stack size exceeded, in down'],
    ['text for a number', `${RELAY}.divide('1')`, 'Argument 1 of divide is of type string'],
    ['a missing argument', `${RELAY}.divide()`, 'divide takes 1 argument, not 0'],
    ['an import that waits', `${RELAY}.pass(1, 1n)`, 'env.ask is a promise'],
    ['an address past the end', 'wasm.bounded.instantiate().read(65535, 2)', 'has 65536 bytes of memory'],
    [
      'imports that it was not given, as those of Aglet are not',
      'wasm.leaver.instantiate({ env: this }).getMemorySize()',
      'not given: env.dispose, env.toString, wasi.exit. Give the aglet methods',
    ],
    ['a function in the state', 'this.w = wasm.relay.instantiate({ env: { ask() {} } })', 'this.w.imports.env.ask'],
    ['a table in the state', 'this.w = wasm.tabled.instantiate(); this.w.exports.go()', 'changes its tables'],
  ] as const) {
    it(`explains ${what}, and the aglet goes on`, async () => {
      const aglet = await create(hosts.home);
      await expectFailure(play(aglet, script), 'MessageException', message);
      expect(await aglet.sendMessage('count')).to.equal(1);
    });
  }
});
