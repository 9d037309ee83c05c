import path from 'node:path';
import { unzipSync } from 'fflate';
import { UNZIPPED_SIZE_LIMIT } from '../../basics/limits.ts';
import { SiteError } from '../../basics/site-error.ts';
import { decodeXml } from '../encoding.ts';
import { type Converted, damaged, NoPage } from './simple-html.ts';
import { parseXml, type XmlElement } from './xml.ts';

/** The container of Office's old formats, in which it also wraps the new ones to encrypt them. */
const COMPOUND_FILE = Buffer.from('d0cf11e0', 'hex');

export interface Relation {
  /** The last word of its type, such as `styles`. */
  type: string;
  /** A part's name, or an address. */
  target: string;
  isExternal: boolean;
}

/** The zip archive that an office file is. A part is unzipped only when it is asked for. */
export class OfficeFile {
  readonly #bytes: Buffer;
  readonly #ready = new Map<string, Uint8Array | undefined>();
  #unzipped = 0;

  constructor(bytes: Uint8Array) {
    this.#bytes = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
    if (!this.#bytes.subarray(0, COMPOUND_FILE.length).equals(COMPOUND_FILE)) return;
    if (this.#bytes.includes('EncryptedPackage', 0, 'utf16le')) throw new NoPage('encrypted');
    throw new SiteError('it is in the format of Office 2003, whatever its name says');
  }

  /** For parts that are about to be asked for. Each look into the archive goes through all its names. */
  unzip(parts: string[]): void {
    const wanted = new Set(parts.map(usualName));
    // The library keeps no more of a part than the size that the archive states.
    const found = unzipSync(this.#bytes, {
      filter: ({ name, size, originalSize }) => {
        if (!wanted.has(usualName(name))) return false;
        this.#unzipped += Math.max(size, originalSize);
        if (this.#unzipped <= UNZIPPED_SIZE_LIMIT) return true;
        throw new SiteError(`it unzips to more than ${UNZIPPED_SIZE_LIMIT / 1e6} MB, pictures aside`);
      },
    });
    for (const name of wanted) this.#ready.set(name, undefined);
    for (const [name, bytes] of Object.entries(found).reverse()) this.#ready.set(usualName(name), bytes);
  }

  /** Undefined if there is no such part. */
  source(part?: string): string | undefined {
    if (part === undefined) return undefined;
    const name = usualName(part);
    if (!this.#ready.has(name)) this.unzip([name]);
    const bytes = this.#ready.get(name);
    // A part that is read again counts again towards the limit.
    this.#ready.delete(name);
    return bytes && decodeXml(bytes);
  }

  optional(part?: string, take?: (element: XmlElement) => boolean): XmlElement | undefined {
    const source = this.source(part);
    return source === undefined ? undefined : parseXml(source, take);
  }

  required(part?: string, take?: (element: XmlElement) => boolean): XmlElement {
    const root = this.optional(part, take);
    if (!root) throw damaged();
    return root;
  }

  /** What a part of an Office Open XML file refers to, by id. The empty name stands for the file itself. */
  relationsOf(part: string): Map<string | undefined, Relation> {
    const listed = this.optional(relationsPartOf(part))?.elements ?? [];
    return new Map(
      listed.map(({ attributes: { Id, Type = '', Target = '', TargetMode } }) => {
        const isExternal = TargetMode === 'External';
        const target = isExternal ? Target : path.posix.resolve('/', path.posix.dirname(part), Target).slice(1);
        return [Id, { type: path.posix.basename(Type), target, isExternal }];
      }),
    );
  }

  /** The part that holds the document, the workbook or the presentation. */
  mainPart(): string {
    return targetOf(this.relationsOf(''), 'officeDocument') ?? '';
  }

  properties(): Omit<Converted, 'body'> {
    return propertiesIn(this.optional(targetOf(this.relationsOf(''), 'core-properties')));
  }
}

export function relationsPartOf(part: string): string {
  return path.posix.join(path.posix.dirname(part), '_rels', `${path.posix.basename(part)}.rels`);
}

export function targetOf(relations: Map<unknown, Relation>, type: string): string | undefined {
  return [...relations.values()].find((relation) => relation.type === type)?.target;
}

/** The address that a hyperlink leads to, unless that is a place in the file. */
export function addressOf(hyperlink: XmlElement | undefined, relations: Map<unknown, Relation>): string | undefined {
  const relation = relations.get(hyperlink?.attribute('id'));
  return relation?.isExternal ? relation.target : undefined;
}

/** The property named `description` is left out: Word and Writer call it Comments, and authors use it so. */
export function propertiesIn(metadata?: XmlElement): Omit<Converted, 'body'> {
  const [title, description, language] = ['title', 'subject', 'language'].map((name) => metadata?.child(name)?.text);
  return { title, description, language };
}

function usualName(part: string): string {
  return part.replaceAll('\\', '/').toLowerCase();
}
