import { cut, type Fault, storable } from '#libs/contracts';

const FAULTS_PER_DOCUMENT = 100;

/** A field of the document that is being checked. The places of one document share its faults. */
export class Place {
  constructor(
    readonly file: string | null,
    /** Where the document's relative paths start. */
    readonly folder?: string,
    readonly field: string = '',
    readonly faults: Fault[] = [],
  ) {}

  at(key: string | number): Place {
    return new Place(this.file, this.folder, fieldAt(this.field, key), this.faults);
  }

  /** Neither text may quote a value, which could be a secret. The field and the line point at it. */
  refuse(message: string, fix: string): void {
    if (this.faults.length >= FAULTS_PER_DOCUMENT) return;
    this.faults.push({ file: this.file, line: null, field: this.field, message, fix });
  }
}

/** Extends a dotted path. A mistyped `NAME=value` or `key:value` is read as a key, so that is shown without its value. */
export function fieldAt(parent: string, key: string | number): string {
  const shown = storable(cut(String(key), 100))
    .replace(/([=:]).+/s, '$1…')
    .replace(/\p{Cc}/gu, '\uFFFD');
  return parent === '' ? shown : `${parent}.${shown}`;
}
