/** A `WeakRef` that lets go only when told to. A proxy knows more while it lives, so the collector must not decide. */
export function steadyWeakRefs(): { WeakRef: WeakRefConstructor; collect(): void } {
  let targets = new Map<object, WeakKey>();
  class SteadyRef {
    constructor(target: WeakKey) {
      targets.set(this, target);
    }

    deref(): WeakKey | undefined {
      return targets.get(this);
    }
  }
  return {
    WeakRef: SteadyRef as unknown as WeakRefConstructor,
    collect: () => {
      targets = new Map();
    },
  };
}
