import { registerBuiltInClass } from './class-registry.ts';
import { Printable } from './printable.ts';

/**
 * Wishes for the quality of a transfer, kept in a `Ticket`. No transport acts on them: every transfer is
 * authenticated and encrypted, and has its host's time limit.
 */
export class QoC extends Printable {
  static readonly NOINTEGRITY = 'NONE';
  static readonly NORMALINTEGRITY = 'DIGEST';
  static readonly STRONGINTEGRITY = 'SIGNATURE';
  static readonly NOCONFIDENTIALITY = 'NONE';
  static readonly NORMALCONFIDENTIALITY = 'SHORTSECRETKEY';
  static readonly STRONGCONFIDENTIALITY = 'LONGSECRETKEY';

  private integrity: string;
  private confidentiality: string;
  /** The timeout and the due date are two views of this, as in Java. */
  private time = 0;

  constructor(integrity: string = QoC.NORMALINTEGRITY, confidentiality: string = QoC.NORMALCONFIDENTIALITY) {
    super();
    this.integrity = integrity;
    this.confidentiality = confidentiality;
  }

  getIntegrity(): string {
    return this.integrity;
  }

  setIntegrity(integrity: string): void {
    this.integrity = integrity;
  }

  getConfidentiality(): string {
    return this.confidentiality;
  }

  setConfidentiality(confidentiality: string): void {
    this.confidentiality = confidentiality;
  }

  getTimeout(): number {
    return this.time;
  }

  setTimeout(milliseconds: number): void {
    this.time = milliseconds;
  }

  getDueDate(): Date {
    return new Date(this.time);
  }

  setDueDate(date: Date): void {
    this.time = date.getTime();
  }
}
registerBuiltInClass(QoC, 'QoC');
