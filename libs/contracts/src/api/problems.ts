/** RFC 9457 problem details. */
export interface Problem {
  type: string;
  title: string;
  status: number;
  detail: string;
  /** For a refused definition: each fault. */
  errors?: Fault[];
}

/** One thing wrong with a definition. */
export interface Fault {
  file: string | null;
  line: number | null;
  /** A dotted path, such as `alerts.page`. Empty for the document as a whole. */
  field: string;
  message: string;
  fix: string;
}
