import { type AnyClass, registerClass, registeredClass, registeredNameOf } from '../../../../lib/class-registry.ts';
import * as api from '../../../../lib/index.ts';
import { asFirstReleased } from '../../../../lib/values/as-first-released.ts';
import { simplifyObjectsBy } from '../../../../lib/values/writer.ts';

type AgletClass = new () => api.Aglet;
/** Code that 0.1.0 compiled does not set `keepsValuesWhole`. */
type Module = { exports: Record<string, unknown>; keepsValuesWhole?: boolean };
export type BundleFunction = (module: Module, exports: object, require: (name: string) => unknown) => void;

// Bundling renames some classes. esbuild's `keepNames` would undo that, but it slows the making of every closure.
for (const [name, value] of Object.entries(api)) {
  if (typeof value === 'function') Object.defineProperty(value, 'name', { value: name });
}

/** The aglet classes in a bundle. Its top-level code runs when the first is asked for. */
export class AgletClasses {
  readonly #bundle: BundleFunction;
  #exports?: Module['exports'];

  constructor(bundle: BundleFunction) {
    this.#bundle = bundle;
  }

  /** The class of this name, or for an empty name the default export. */
  find(name: string): { type: AgletClass; name: string } {
    this.#exports ??= this.#evaluate();
    const type = name ? registeredClass(name) : this.#exports.default;
    if (typeof type === 'function' && type.prototype instanceof api.Aglet) {
      return { type: type as AgletClass, name: registeredNameOf(type.prototype) as string };
    }
    throw new api.AgletNotFoundException(
      name
        ? `This code has no subclass of Aglet named "${name}". Export the class from the aglet's main file.`
        : 'The default export is not a subclass of Aglet. Write: export default class MyAglet extends Aglet { … }',
    );
  }

  #evaluate(): Module['exports'] {
    const module: Module = { exports: {} };
    this.#bundle(module, module.exports, (name) => {
      if (name !== 'aglets') throw new api.AgletNotFoundException(`An aglet cannot load "${name}" as it runs.`);
      return api;
    });
    if (!module.keepsValuesWhole) simplifyObjectsBy(asFirstReleased);
    for (const [exportName, value] of Object.entries(module.exports)) {
      const isClass = typeof value === 'function' && value.prototype !== undefined;
      if (!isClass || registeredNameOf(value.prototype)) continue;
      registerClass(value as AnyClass, exportName === 'default' ? value.name || exportName : exportName);
    }
    return module.exports;
  }
}
